"""Many games side by side, each starting a new episode when its last has ended."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from teamplay.games.protocol import Game, State
from teamplay.learning.table import Lineup, Table, TableNoise, Turn, draw_noise, open_table, over_games, take_turn


class Arena(NamedTuple):
    tables: Table
    over: Bool[Array, " games"]
    """The episode has ended, and its last state is still to be shown to the agents."""
    fresh: Bool[Array, " games"]
    score: Float[Array, " games"]
    """Of the episode so far, as the first role counts it."""


class Step(NamedTuple):
    """What one step of one game leaves to learn from."""

    state: State
    """Before the step."""
    shift: Int[Array, ""]
    turn: Turn
    fresh: Bool[Array, ""]
    """The first step of an episode."""
    over: Bool[Array, ""]
    """No step at all: the agents only saw an episode's last state, which gives its value after a truncation."""
    score: Float[Array, ""]
    """Of the episode, up to and including this step."""

    @property
    def ends_episode(self) -> Bool[Array, ""]:
        return (self.turn.outcome.terminated | self.turn.outcome.truncated) & ~self.over


def open_tables(game: Game, lineup: Lineup, key: PRNGKeyArray, count: int) -> Table:
    keys, shifts = jax.random.split(key, count), jnp.arange(count) % game.seats
    return jax.vmap(lambda key, shift: open_table(game, lineup, key, shift))(keys, shifts)


def open_arena(tables: Table) -> Arena:
    games = len(tables.shift)
    return Arena(tables, jnp.zeros(games, bool), jnp.ones(games, bool), jnp.zeros(games))


def rollout(game: Game, lineup: Lineup, arena: Arena, noise: TableNoise, starts: Table | None) -> tuple[Arena, Step]:
    """Play as many steps as `noise` [steps, games] holds.

    An episode that begins in game g at step t takes `starts[g + t]`. Without `starts`, ended games stay `over`.
    """
    games = len(arena.over)

    def one_game(lineup: Lineup, arena: Arena, noise: TableNoise, start: Table | None) -> tuple[Arena, Step]:
        table, turn = take_turn(game, lineup, arena.tables, noise)
        score = arena.score + jnp.where(arena.over, 0.0, turn.outcome.score[table.seat_of(game, lineup[0])])
        step = Step(arena.tables.state, table.shift, turn, arena.fresh, arena.over, score)
        if start is None:
            return Arena(table, arena.over | step.ends_episode, jnp.zeros((), bool), score), step
        table = jax.tree.map(lambda new, old: jnp.where(arena.over, new, old), start, table)
        return Arena(table, step.ends_episode, arena.over, jnp.where(arena.over, 0.0, score)), step

    def all_games(carry: tuple[Arena, Array], noise: TableNoise) -> tuple[tuple[Arena, Array], Step]:
        arena, time = carry
        waiting = jax.tree.map(lambda bank: jax.lax.dynamic_slice_in_dim(bank, time, games), starts)
        arena, step = over_games(one_game, lineup, arena, noise, waiting)
        return (arena, time + 1), step

    (arena, _), steps = jax.lax.scan(all_games, (arena, jnp.int32(0)), noise)
    return arena, steps


def collect(game: Game, lineup: Lineup, arena: Arena, key: PRNGKeyArray, steps: int) -> tuple[Arena, Step]:
    """A rollout for training. Noise and starts are drawn in bulk beforehand, which is several times cheaper."""
    games = len(arena.over)
    noise_key, start_key = jax.random.split(key)
    noise = jax.vmap(lambda key: draw_noise(game, lineup, key))(jax.random.split(noise_key, steps * games))
    noise = jax.tree.map(lambda values: values.reshape(steps, games, *values.shape[1:]), noise)
    return rollout(game, lineup, arena, noise, open_tables(game, lineup, start_key, games + steps))
