"""Agents that learn nothing: a game's scripted player, a random one, and a seat played from outside JAX."""

from typing import Any, ClassVar

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from teamplay.agents.protocol import Agent, Decision, Memory, action_mask
from teamplay.games.protocol import STYLE_SIZE, Game, Seat, State


class Scripted(Agent):
    """The game's own script. It reads the whole state, whatever the view."""

    game: Game = eqx.field(static=True)
    seats: tuple[int, ...] = eqx.field(static=True)
    style: Float[np.ndarray, " style"] = eqx.field(default_factory=lambda: np.zeros(STYLE_SIZE, np.float32))
    fields: ClassVar[tuple[str, ...]] = ()

    def sense(self, game: Game, state: State, seat: Seat) -> Any:
        return game, state, (seat,) if game.interchangeable_seats else self.seats

    def perceive(self, memory: Memory, sensed: Any) -> tuple[Memory, Array]:
        game, state, seats = sensed
        return memory, jnp.stack([game.script(state, seat, jnp.asarray(self.style)) for seat in seats])

    def decide(self, memory: Memory, percept: Array) -> tuple[Memory, Decision]:
        return memory, Decision(percept + action_mask(self.game, self.seats))


class Random(Agent):
    game: Game = eqx.field(static=True)
    seats: tuple[int, ...] = eqx.field(static=True)
    fields: ClassVar[tuple[str, ...]] = ()

    def decide(self, memory: Memory, percept: Any) -> tuple[Memory, Decision]:
        return memory, Decision(jnp.asarray(action_mask(self.game, self.seats)))


class Outside(Random):
    """Stands in for a player outside JAX, whose action the host passes in as this agent's noise."""

    def actuation_noise(self, key: PRNGKeyArray) -> Array:
        return jnp.full(len(self.seats), self.game.idle_action, jnp.int32)

    def actuate(self, memory: Memory, request: Array, noise: Array) -> tuple[Memory, Array, Array]:
        return super().actuate(memory, noise, ())
