"""Whole episodes, each a function of its seed and its players alone."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.grid import GridGame
from teamplay.games.protocol import Game, Noise, State
from teamplay.learning.compiled import compiled
from teamplay.learning.rollout import Arena, open_arena, rollout
from teamplay.learning.table import Lineup, Table, TableNoise, draw_noise, open_table

STRETCH = 50
"""Steps that are played between looks at whether every episode has ended."""


class Trace(NamedTuple):
    """Episodes as [time, games, ...], padded to the longest."""

    played: Bool[np.ndarray, "time games"]
    score: Float[np.ndarray, "time games seats"]
    events: Bool[np.ndarray, "time games seats events"]
    actions: Int[np.ndarray, "time games seats"]
    reward: Float[np.ndarray, "time games seats"]
    noise: Noise
    """The game's; None unless asked for, as are the states."""
    states: State
    """Before each step. One step past an episode's end holds its last state."""

    @property
    def lengths(self) -> Int[np.ndarray, " games"]:
        return self.played.sum(0)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each episode's sum of `score`, `events` or `reward`."""
        played = self.played.reshape(self.played.shape + (1,) * (values.ndim - 2))
        return np.where(played, values, 0).sum(0, dtype=np.float64)


def seeded_table(game: Game, lineup: Lineup, seed: Array, shift: Array, alone: Array) -> Table:
    table = open_table(game, lineup, jax.random.fold_in(jax.random.key(seed), 0), shift)
    if not isinstance(game, GridGame):
        return table
    lonely = game.alone(table.state, table.seat_of(game, lineup[0]))
    return table._replace(state=jax.tree.map(lambda one, two: jnp.where(alone, one, two), lonely, table.state))


def seeded_noise(game: Game, lineup: Lineup, seed: Array, step: Array) -> TableNoise:
    return draw_noise(game, lineup, jax.random.fold_in(jax.random.key(seed), 1 + step))


@compiled("game")
def start_arena(game: Game, lineup: Lineup, seeds: Array, shifts: Array, alone: Array) -> Arena:
    return open_arena(jax.vmap(lambda seed, shift: seeded_table(game, lineup, seed, shift, alone))(seeds, shifts))


@compiled("game", "record")
def _advance(game: Game, record: bool, lineup: Lineup, arena: Arena, seeds: Array, first: Array) -> tuple[Arena, Any]:
    def noise_at(step: Array) -> TableNoise:
        return jax.vmap(lambda seed: seeded_noise(game, lineup, seed, step))(seeds)

    noise = jax.vmap(noise_at)(first + jnp.arange(STRETCH))
    arena, steps = rollout(game, lineup, arena, noise, None)
    outcome, kept = steps.turn.outcome, (noise.game, steps.state) if record else (None, None)
    return arena, (~steps.over, outcome.score, outcome.events, steps.turn.actions, outcome.reward, *kept)


def play(
    game: Game,
    lineup: Lineup,
    seeds: Sequence[int],
    shifts: Sequence[int] | None = None,
    *,
    alone: bool = False,
    record: bool = False,
) -> Trace:
    """One episode for each seed. With `alone`, a grid game takes the first role's partner off the map."""
    numbers = np.array(seeds, np.uint32)
    turned = np.zeros(len(seeds), np.int32) if shifts is None else np.array(shifts, np.int32)
    lineup = jax.device_put(lineup)

    def stretches(arena: Arena) -> Iterator[Any]:
        for first in range(0, game.max_steps + record, STRETCH):
            arena, stretch = _advance(game, record, lineup, arena, numbers, np.int32(first))
            yield jax.device_get(stretch)
            # A recording goes on until it has seen a step past every end.
            if not (np.asarray(stretch[0][-1]) if record else ~np.asarray(arena.over)).any():
                return

    parts = stretches(start_arena(game, lineup, numbers, turned, np.bool_(alone)))
    return Trace(*jax.tree.map(lambda *pieces: np.concatenate(pieces), *parts))
