"""An agent with its name and provenance: what users load, save and play."""

from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np

from teamplay.agents.limits import Limited
from teamplay.agents.player import Player
from teamplay.agents.protocol import Agent
from teamplay.agents.provenance import Provenance
from teamplay.agents.trained import map_network
from teamplay.core.files import checksum


def _fingerprint(arrays: object) -> str:
    return checksum({}, {str(index): np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(arrays))})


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
    def marks(self) -> frozenset[str]:
        """What a stranger must not share with it, each as `kind:fingerprint`."""
        marks = {f"lineage:{name}" for name in self.provenance.lineage}
        agent = self.agent
        if isinstance(agent, Limited):
            marks.add(f"profile:{_fingerprint(agent.profile)}")
            agent = agent.inner
        if weights := jax.tree.leaves(map_network(lambda network: network.actor_only(), agent)):
            marks.add(f"weights:{_fingerprint(weights)}")
        return frozenset(marks)

    def overlap(self, partner: "NamedAgent") -> list[str]:
        """What `partner` shares with this agent or its training: any of lineage, profile and weights."""
        shared = partner.marks & (self.marks | set(self.provenance.met))
        return sorted({mark.partition(":")[0] for mark in shared})
