"""Agent files: safetensors with a JSON description. Nothing in them is executed or unpickled."""

from pathlib import Path
from typing import Any, Literal

import jax
import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt

from teamplay.agents.limits import Limited, Profile
from teamplay.agents.named import NamedAgent
from teamplay.agents.network import Network, NetworkSettings
from teamplay.agents.protocol import Agent
from teamplay.agents.provenance import Provenance
from teamplay.agents.trained import Trained, map_network
from teamplay.agents.untrained import Random, Scripted
from teamplay.core.errors import TeamplayError
from teamplay.core.files import array_file, read_arrays, write_whole
from teamplay.core.settings import Settings
from teamplay.games.registry import describe, rebuild

FORMAT_VERSION = 1
SUFFIX = ".safetensors"


class Description(Settings):
    game: dict[str, Any]
    kind: Literal["trained", "scripted", "random"]
    seats: tuple[NonNegativeInt, ...]
    fields: tuple[str, ...]
    network: NetworkSettings | None
    critic: bool
    profile: dict[str, NonNegativeFloat] | None
    provenance: Provenance


def _named_arrays(agent: Agent) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(agent)
    return {jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}


def save_agent(path: Path, named: NamedAgent, *, critic: bool = False) -> None:
    write_whole(path, agent_bytes(named, critic=critic))


def agent_bytes(named: NamedAgent, *, critic: bool = False) -> bytes:
    """The critic is only needed to go on learning, so it is left out unless asked for."""
    agent = named.agent if critic else named.actor
    profile = None
    if isinstance(agent, Limited):
        profile = {trait: float(value) for trait, value in agent.profile._asdict().items()}
        agent = agent.inner
    description = {
        "game": describe(agent.game),
        "kind": type(agent).__name__.lower(),
        "seats": agent.seats,
        "fields": agent.fields,
        "network": agent.network.settings if isinstance(agent, Trained) else None,
        "critic": isinstance(agent, Trained) and agent.network.value_head is not None,
        "profile": profile,
        "provenance": named.provenance,
    }
    header = Description.parse(description).model_dump(mode="json")
    return array_file("agent", FORMAT_VERSION, header, _named_arrays(agent))


def load_agent(path: Path, name: str | None = None) -> NamedAgent:
    header, arrays = read_arrays(path, "agent", FORMAT_VERSION)
    try:
        description = Description.parse(header)
        agent = _fill(_skeleton(description), arrays)
        if description.profile is not None:
            agent = Limited(agent, Profile(*(np.float32(description.profile[trait]) for trait in Profile._fields)))
    except TeamplayError as error:
        raise TeamplayError(f"{path}: {error}") from None
    except (KeyError, TypeError):
        raise TeamplayError(f"{path}: damaged (its description is incomplete)") from None
    return NamedAgent(name or path.stem, agent, description.provenance)


def _skeleton(description: Description) -> Agent:
    game, seats = rebuild(description.game), description.seats
    if not seats or len(set(seats)) < len(seats) or max(seats) >= game.seats:
        raise TeamplayError(f"damaged (the game has no seats {list(seats)})")
    if description.kind != "trained":
        return {"scripted": Scripted, "random": Random}[description.kind](game, seats)
    if description.network is None:
        raise TeamplayError("damaged (it describes no network)")
    agent = Trained.new(game, seats, description.fields, description.network, seed=None)
    return agent if description.critic else map_network(Network.actor_only, agent)


def _fill(skeleton: Agent, arrays: dict[str, np.ndarray]) -> Agent:
    expected = {name: (array.shape, array.dtype) for name, array in _named_arrays(skeleton).items()}
    if expected != {name: (array.shape, array.dtype) for name, array in arrays.items()}:
        raise TeamplayError("damaged (its weights do not fit its description)")
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise TeamplayError("damaged (some weights are not finite)")
    return jax.tree.unflatten(jax.tree.structure(skeleton), [arrays[name] for name in expected])
