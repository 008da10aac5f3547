"""One game that the host advances a step at a time, for players outside JAX."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from teamplay.agents.observations import pack
from teamplay.agents.untrained import Outside
from teamplay.core.errors import TeamplayError
from teamplay.games.protocol import Game, Noise, Outcome, State
from teamplay.learning.compiled import compiled
from teamplay.learning.episodes import seeded_noise, seeded_table
from teamplay.learning.table import Lineup, Table, take_turn

Joined = tuple[Any, ...]


class Packing:
    """Joins a pytree into one array for each dtype. Every array that crosses to or from JAX costs microseconds."""

    def __init__(self, like: Any) -> None:
        self._structure: Any = jax.tree.structure(like)
        leaves = jax.tree.leaves(like)
        self._dtypes = list(dict.fromkeys(leaf.dtype for leaf in leaves))
        filled, self._places = [0] * len(self._dtypes), []
        for leaf in leaves:
            kind = self._dtypes.index(leaf.dtype)
            start, filled[kind] = filled[kind], filled[kind] + math.prod(leaf.shape)
            self._places.append((kind, slice(start, filled[kind]), leaf.shape))

    def join(self, tree: Any) -> Joined:
        leaves = jax.tree.leaves(tree)
        return tuple(jnp.concatenate([leaf.ravel() for leaf in leaves if leaf.dtype == kind]) for kind in self._dtypes)

    def split(self, joined: Joined) -> Any:
        return self._structure.unflatten([joined[kind][span].reshape(shape) for kind, span, shape in self._places])

    def fetch(self, joined: Joined) -> Any:
        return self.split(tuple(np.asarray(part) for part in joined))


class _Carried(NamedTuple):
    table: Table
    seed: Array
    step: Array
    noise: Noise
    """The game's, in the last step."""


class Sight(NamedTuple):
    """What the host sees after a step."""

    observations: list[dict[str, np.ndarray]]
    actions: Any
    outcome: Outcome


class _Program:
    """The compiled start and step for line-ups of one structure."""

    def __init__(self, game: Game, structure: Any, shapes: tuple[jax.ShapeDtypeStruct, ...]) -> None:
        def observations(state: State) -> list[Any]:
            return [game.observe(state, seat) for seat in range(game.seats)]

        def start(weights: list[Array], seed: Array, shift: Array, alone: Array) -> tuple[_Carried, Any]:
            lineup = structure.unflatten(weights)
            table = seeded_table(game, lineup, seed, shift, alone)
            carried = _Carried(table, seed, jnp.int32(0), seeded_noise(game, lineup, seed, jnp.int32(0)).game)
            return carried, observations(table.state)

        def step(weights: list[Array], carried: _Carried, actions: Array) -> tuple[_Carried, Sight]:
            lineup = structure.unflatten(weights)
            noise = seeded_noise(game, lineup, carried.seed, carried.step)
            agents = tuple(
                (drawn[0], jnp.full(len(role.agent.seats), actions[carried.table.seat_of(game, role)]))
                if isinstance(role.agent, Outside)
                else drawn
                for role, drawn in zip(lineup, noise.agents, strict=True)
            )
            table, turn = take_turn(game, lineup, carried.table, noise._replace(agents=agents))
            sight = Sight(observations(table.state), turn.actions, turn.outcome)
            return _Carried(table, carried.seed, carried.step + 1, noise.game), sight

        carried, _ = jax.eval_shape(start, list(shapes), np.uint32(0), np.int32(0), np.False_)
        _, sight = jax.eval_shape(step, list(shapes), carried, np.zeros(game.seats, np.int32))
        self.carried, self.sight = Packing(carried), Packing(sight)

        def joined_start(weights: list[Array], *numbers: Array) -> tuple[Joined, Any]:
            carried, seen = start(weights, *numbers)
            return self.carried.join(carried), seen

        def joined_step(weights: list[Array], joined: Joined, actions: Array) -> tuple[Joined, Joined]:
            carried, sight = step(weights, self.carried.split(joined), actions)
            return self.carried.join(carried), self.sight.join(sight)

        self.start, self.step = compiled()(joined_start), compiled()(joined_step)


_program = functools.lru_cache(maxsize=64)(_Program)


class Stepper:
    """An episode here equals the one that `play` gives for the same seed and actions, up to rounding."""

    def __init__(self, game: Game, lineup: Lineup) -> None:
        self.game = game
        self._weights, structure = jax.tree.flatten(jax.device_put(lineup))
        shapes = tuple(jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in self._weights)
        self._program = _program(game, structure, shapes)
        self._shown = [game.default_fields(seat) for seat in range(game.seats)]
        self._counts = game.action_counts
        self.over = True

    def reset(self, seed: int, shift: int = 0, alone: bool = False) -> None:
        numbers = np.uint32(seed), np.int32(shift), np.bool_(alone)
        self._carried, observations = self._program.start(self._weights, *numbers)
        self.observations: list[dict[str, np.ndarray]] = jax.device_get(observations)
        self.over = False

    def step(self, actions: Mapping[int, Any]) -> Sight:
        """Advance, given an action for each seat that is played from outside."""
        if self.over:
            raise TeamplayError("no episode is under way; call reset first")
        chosen = np.zeros(len(self._counts), np.int32)
        for seat, action in actions.items():
            chosen[seat] = self._checked(seat, action)
        self._carried, joined = self._program.step(self._weights, self._carried, chosen)
        sight = self._program.sight.fetch(joined)
        self.observations = sight.observations
        self.over = bool(sight.outcome.terminated or sight.outcome.truncated)
        return sight

    def _checked(self, seat: int, action: Any) -> int:
        number = np.asarray(action)
        if number.size != 1 or number.dtype.kind not in "biu" or not 0 <= number.item() < self._counts[seat]:
            last = self._counts[seat] - 1
            raise TeamplayError(
                f"the action for seat {seat} must be a whole number from 0 to {last}, not {action!r:.40}"
            )
        return number.item()

    def shown(self, seat: int) -> Any:
        """The observation as adapters and outside players get it."""
        return pack(self.game, self._shown[seat], self.observations[seat])

    def snapshot(self) -> tuple[State, Noise]:
        """The game's state, and the noise of the step that led to it."""
        carried = self._program.carried.fetch(self._carried)
        return carried.table.state, carried.noise
