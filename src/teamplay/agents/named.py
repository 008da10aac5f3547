"""An agent with its name and provenance: what users load, save and play."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np

from teamplay.agents.limits import Limited, Profile
from teamplay.agents.network import Network
from teamplay.agents.player import Player
from teamplay.agents.protocol import Agent
from teamplay.agents.provenance import Provenance
from teamplay.agents.trained import map_network
from teamplay.core.files import checksum


def _fingerprint(arrays: object) -> str:
    return checksum({}, {str(index): np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(arrays))})


def lineage_mark(name: str) -> str:
    return f"lineage:{name}"


def profile_mark(profile: Profile) -> str:
    return f"profile:{_fingerprint(np.float32(profile))}"  # type: ignore[arg-type]


def kinds_of(marks: Iterable[str]) -> str:
    """What some marks stand for: any of lineage, profile and weights."""
    return ", ".join(sorted({mark.partition(":")[0] for mark in marks}))


@dataclass(frozen=True, eq=False)
class NamedAgent:
    name: str
    agent: Agent
    provenance: Provenance

    def __repr__(self) -> str:
        return f"<{type(self.agent).__name__} agent {self.name!r} for {type(self.agent.game).__name__}>"

    def player(self, seed: int = 0) -> Player:
        """An object with `reset()` and `act(observation)`, for use in a loop of your own."""
        return Player(self.agent, seed)

    @cached_property
    def actor(self) -> Agent:
        """The agent without its critic."""
        return map_network(Network.actor_only, self.agent)

    @cached_property
    def fingerprint(self) -> str:
        """The same for two agents that play alike because they are copies."""
        return _fingerprint(self.actor) if jax.tree.leaves(self.actor) else self.name

    @cached_property
    def marks(self) -> frozenset[str]:
        """What a stranger must not share with it, each as `kind:fingerprint`."""
        marks = set(map(lineage_mark, self.provenance.lineage))
        agent = self.actor
        if isinstance(agent, Limited):
            marks.add(profile_mark(agent.profile))
            agent = agent.inner
        if weights := jax.tree.leaves(agent):
            marks.add(f"weights:{_fingerprint(weights)}")
        return frozenset(marks)

    def overlap(self, partner: "NamedAgent") -> str:
        """What keeps `partner` from being a stranger to this agent; nothing if it is one."""
        mine, theirs = self.marks, partner.marks
        return kinds_of(mine & theirs | theirs & set(self.provenance.met) | mine & set(partner.provenance.met))
