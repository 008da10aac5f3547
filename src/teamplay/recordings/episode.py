"""A recorded episode, and its states."""

import functools
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jaxtyping import Float, Int

from teamplay.games.protocol import Game, Noise, State


@dataclass(frozen=True, eq=False)
class Episode:
    game: Game
    players: tuple[str, ...]
    """Who held each seat."""
    people: tuple[bool, ...]
    """For each seat, whether a real person held it. Simulated people are not."""
    seed: int | None
    kept_states: State
    """Along a first axis: the start alone if the game replays exactly, else every state up to the last."""
    actions: Int[np.ndarray, "steps seats"]
    """As executed."""
    rewards: Float[np.ndarray, "steps seats"]
    noise: Noise

    def __len__(self) -> int:
        return len(self.actions)

    def states(self) -> State:
        """Every state from the start to the last, along a first axis."""
        if not self.game.replays_exactly:
            return self.kept_states
        start = jax.tree.map(lambda values: values[0], self.kept_states)
        # Padding to one length means one compilation for all episodes.
        spare = self.game.max_steps - len(self)
        inputs = jax.tree.map(
            lambda values: np.pad(values, [(0, spare)] + [(0, 0)] * (values.ndim - 1)), (self.actions, self.noise)
        )
        later = jax.device_get(_simulate(self.game, start, *inputs))
        return jax.tree.map(lambda first, rest: np.concatenate([first, rest[: len(self)]]), self.kept_states, later)


@functools.partial(jax.jit, static_argnums=0)
def _simulate(game: Game, start: State, actions: Any, noise: Noise) -> State:
    def step(state: State, inputs: tuple[Any, Noise]) -> tuple[State, State]:
        state, _ = game.step(state, *inputs)
        return state, state

    return jax.lax.scan(step, start, (actions, noise))[1]
