"""One game with agents in its seats, and the one step that training, evaluation and the adapters all take."""

from collections.abc import Callable
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Int, PRNGKeyArray

from teamplay.agents.protocol import Agent, Memory, Move
from teamplay.games.protocol import Game, Noise, Outcome, Seat, State


class Role(eqx.Module):
    """An agent and the seats that it takes. A solo pilot may take fewer than it has controls for."""

    agent: Agent
    seats: tuple[int, ...] = eqx.field(static=True)
    slotted: bool = eqx.field(static=True, default=False)
    """The agent is a stack, whose members each keep an equal run of a batch's games.

    That is several times faster than a `Pool`, which gathers a member's weights for each game.
    """


Lineup = tuple[Role, ...]
"""Roles that fill every seat once."""


class Table(NamedTuple):
    state: State
    memories: tuple[Memory, ...]
    shift: Int[Array, ""]
    """Where seats are interchangeable, every role sits this many seats further on."""

    def seat_of(self, game: Game, role: Role) -> Seat:
        return (role.seats[0] + self.shift) % game.seats if game.interchangeable_seats else role.seats[0]


class TableNoise(NamedTuple):
    game: Noise
    agents: tuple[Any, ...]


class Turn(NamedTuple):
    moves: tuple[Move, ...]
    actions: Int[Array, " seats"]
    outcome: Outcome


def open_table(game: Game, lineup: Lineup, key: PRNGKeyArray, shift: Int[Array, ""]) -> Table:
    """The start of an episode. The game's own start depends on `key` alone, whoever plays."""
    game_key, *agent_keys = (jax.random.fold_in(key, index) for index in range(1 + len(lineup)))
    memories = tuple(role.agent.initial_memory(key) for role, key in zip(lineup, agent_keys, strict=True))
    return Table(game.reset(game_key), memories, shift)


def draw_noise(game: Game, lineup: Lineup, key: PRNGKeyArray) -> TableNoise:
    game_key, *agent_keys = (jax.random.fold_in(key, index) for index in range(1 + len(lineup)))
    agents = tuple(role.agent.noise(key) for role, key in zip(lineup, agent_keys, strict=True))
    return TableNoise(game.noise(game_key), agents)


def over_games(function: Callable[..., Any], lineup: Lineup, *batches: Any) -> Any:
    """`function(lineup, ...)` for each game in a batch, with every slotted role's member in place."""
    each_game = jax.vmap(function, (None, *(0 for _ in batches)))
    stacks = [role for role in lineup if role.slotted]
    if not stacks:
        return each_game(lineup, *batches)
    members = len(jax.tree.leaves(stacks)[0])
    slots = jax.tree.map(lambda values: values.reshape(members, -1, *values.shape[1:]), batches)
    axes = tuple(0 if role.slotted else None for role in lineup)
    results = jax.vmap(each_game, (axes, *(0 for _ in batches)))(lineup, *slots)
    return jax.tree.map(lambda values: values.reshape(members * values.shape[1], *values.shape[2:]), results)


def take_turn(game: Game, lineup: Lineup, table: Table, noise: TableNoise) -> tuple[Table, Turn]:
    memories, moves, by_seat = [], [], {}
    for role, memory, agent_noise in zip(lineup, table.memories, noise.agents, strict=True):
        agent = role.agent
        memory, move = agent.move(memory, agent.sense(game, table.state, table.seat_of(game, role)), agent_noise)
        memories.append(memory)
        moves.append(move)
        for seat in role.seats:
            by_seat[seat] = move.executed[0 if game.interchangeable_seats else agent.seats.index(seat)]
    actions = jnp.stack([by_seat[seat] for seat in range(game.seats)])
    if game.interchangeable_seats:
        actions = actions[(jnp.arange(game.seats) - table.shift) % game.seats]
    state, outcome = game.step(table.state, actions, noise.game)
    return Table(state, tuple(memories), table.shift), Turn(tuple(moves), actions, outcome)
