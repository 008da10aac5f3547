"""A pool of frozen partners, as one agent that is somebody else in each episode."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, PRNGKeyArray

from teamplay.agents.protocol import Agent, Decision, Memory, Move
from teamplay.core.errors import TeamplayError
from teamplay.games.protocol import Game, Seat, State


def stack(members: Sequence[Agent]) -> Agent:
    if len({jax.tree.structure(member) for member in members}) != 1:
        raise TeamplayError("the partners in a training pool must have the same network, fields, seats and game")
    return jax.tree.map(lambda *arrays: np.stack(arrays), *members)


class PoolMemory(NamedTuple):
    member: Int[Array, ""]
    inner: Memory


class Pool(Agent):
    stacked: Agent
    """The members' arrays, along a new first axis."""

    @staticmethod
    def of(members: Sequence[Agent]) -> "Pool":
        return Pool(stack(members))

    @property
    def size(self) -> int:
        return len(jax.tree.leaves(self.stacked)[0])

    @property
    def game(self) -> Game:
        return self.stacked.game

    @property
    def seats(self) -> tuple[int, ...]:
        return self.stacked.seats

    @property
    def fields(self) -> tuple[str, ...]:
        return self.stacked.fields

    def member(self, index: Any) -> Agent:
        return jax.tree.map(lambda arrays: jnp.asarray(arrays).at[index].get(mode="promise_in_bounds"), self.stacked)

    def initial_memory(self, key: PRNGKeyArray) -> PoolMemory:
        draw_key, member_key = jax.random.split(key)
        index = jax.random.randint(draw_key, (), 0, self.size)
        return PoolMemory(index, self.member(index).initial_memory(member_key))

    def noise(self, key: PRNGKeyArray) -> Any:
        return self.stacked.noise(key)

    def sense(self, game: Game, state: State, seat: Seat) -> Any:
        return self.stacked.sense(game, state, seat)

    def decide(self, memory: PoolMemory, percept: Any) -> tuple[PoolMemory, Decision]:
        raise NotImplementedError("a pool hands whole moves to its members")

    def move(self, memory: PoolMemory, sensed: Any, noise: Any) -> tuple[PoolMemory, Move]:
        inner, move = self.member(memory.member).move(memory.inner, sensed, noise)
        return memory._replace(inner=inner), move
