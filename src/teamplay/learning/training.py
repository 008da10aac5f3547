"""Training from start to finish: turns, validation, early stopping and checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import jax
import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from teamplay.agents.network import Network
from teamplay.agents.trained import map_network, trained_part
from teamplay.core.errors import TeamplayError
from teamplay.core.files import array_file, read_arrays, write_whole
from teamplay.core.seeds import derive_seed
from teamplay.core.settings import Settings
from teamplay.games.protocol import STYLE_SIZE, Game
from teamplay.learning.episodes import play, start_arena
from teamplay.learning.improve import GuidanceSettings, Tally, improve
from teamplay.learning.ppo import PPOSettings, initial_optimiser_state
from teamplay.learning.rollout import Arena
from teamplay.learning.table import Lineup, Role

CHECKPOINT_SECONDS = 10.0
CHECKPOINT_VERSION = 1


class ValidationSettings(Settings):
    every: PositiveInt = 200_000
    """Steps between validations."""
    episodes: Annotated[int, Field(ge=1, le=10_000)] = 50
    patience: NonNegativeInt = 5000
    """Training stops after this many episodes without a better validation; 0 never stops early."""


@dataclass(frozen=True)
class Course:
    """Everything that decides a training's result."""

    game: Game
    lineup: Lineup
    steps: int
    seed: int
    ppo: PPOSettings = field(default_factory=PPOSettings)
    guidance: GuidanceSettings = field(default_factory=GuidanceSettings)
    validation: ValidationSettings = field(default_factory=ValidationSettings)
    validation_seed: int = 0
    validation_partner: Role | None = None
    """Takes the last role's place in validation."""
    learners: tuple[tuple[int, ...], ...] = ((0,),)
    """For each network that learns, the roles that it plays. Several take turns."""
    turn_steps: int = 20_000
    keep_snapshots: bool = False
    """Whether to keep the networks of every validation, not only the best."""

    @property
    def updates(self) -> int:
        return math.ceil(self.steps / self.ppo.steps_per_update)

    def in_updates(self, steps: int) -> int:
        return max(round(steps / self.ppo.steps_per_update), 1)

    def networks(self, lineup: Lineup) -> tuple[Network, ...]:
        return tuple(trained_part(lineup[roles[0]].agent).network for roles in self.learners)

    def seated(self, networks: tuple[Network, ...]) -> Lineup:
        """The line-up with its learners' networks replaced."""
        lineup = list(self.lineup)
        for roles, network in zip(self.learners, networks, strict=True):
            for index in roles:
                lineup[index] = map_network(lambda _, network=network: network, lineup[index])  # type: ignore[misc]
        return tuple(lineup)

    def validation_seeds(self, block: int) -> list[int]:
        """Training is judged on block 0."""
        episodes = self.validation.episodes
        return [derive_seed(self.validation_seed, "validation", block * episodes + index) for index in range(episodes)]

    def validate(self, networks: tuple[Network, ...], block: int = 0) -> np.ndarray:
        """The score on each of a block of validation seeds."""
        lineup, episodes = self.seated(networks), self.validation.episodes
        if self.validation_partner is not None:
            lineup = (*lineup[:-1], self.validation_partner)
        seats = np.arange(episodes) % self.game.seats * self.game.interchangeable_seats
        trace = play(self.game, lineup, self.validation_seeds(block), seats.tolist())
        return trace.total(trace.score)[np.arange(episodes), seats + lineup[0].seats[0]]


class Training(NamedTuple):
    """Where a training stands, which is all that a checkpoint needs to hold."""

    networks: tuple[Network, ...]
    optimisers: tuple[Any, ...]
    arena: Arena
    snapshots: dict[int, tuple[Network, ...]]
    """By their row in `curve`."""
    curve: list[dict[str, Any]]
    """A row for each validation."""

    @property
    def best(self) -> int:
        """The row of the best validation. One that still had guidance counts only while there is no other."""
        return max(
            range(len(self.curve)), key=lambda row: (not self.curve[row]["guided"], self.curve[row]["validation"])
        )

    def row_at(self, share: float) -> int:
        """The first row whose validation had come `share` of the way from the first score to the best."""
        scores = np.array([row["validation"] for row in self.curve])
        return int(np.argmax(scores >= (1 - share) * scores[0] + share * scores[self.best]))


class DivergedError(TeamplayError):
    def __init__(self, steps: int, last_good: Training) -> None:
        super().__init__(f"training turned to NaN within {steps:,} steps; try a lower ppo.learning_rate")
        self.last_good = last_good


def train(
    course: Course, checkpoint: Path | None = None, tell: Callable[[float, Training], None] | None = None
) -> Training:
    """Train, or carry on from `checkpoint`. `tell` hears the share that is done after each validation."""
    saved_at = time.monotonic()
    try:
        for training in rounds(course, checkpoint):
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                _save(checkpoint, training)
                saved_at = time.monotonic()
            if tell:
                tell(training.curve[-1]["updates"] / course.updates, training)
    except DivergedError as error:
        _save(checkpoint, error.last_good)
        raise
    return training


def rounds(course: Course, checkpoint: Path | None = None) -> Iterator[Training]:
    """Where the training stands at its start, and after each validation."""
    training = _start(course)
    training = (
        _restore(checkpoint, training) if checkpoint and checkpoint.exists() else _validated(course, training, 0, [])
    )
    yield training
    while not _finished(course, training):
        training = _round(course, training)
        yield training


def _start(course: Course) -> Training:
    games, networks = course.ppo.games, course.networks(course.lineup)
    seeds = np.array([derive_seed(course.seed, "start", index) for index in range(games)], np.uint32)
    shifts = np.arange(games, dtype=np.int32) % course.game.seats
    arena = start_arena(course.game, course.lineup, seeds, shifts, np.False_)
    return Training(
        networks, tuple(initial_optimiser_state(course.ppo, network) for network in networks), arena, {}, []
    )


def _finished(course: Course, training: Training) -> bool:
    last, best = training.curve[-1], training.curve[training.best]
    stalled = 0 < course.validation.patience <= last["episodes"] - best["episodes"] and not best["guided"]
    return stalled or last["updates"] >= course.updates


def _round(course: Course, training: Training) -> Training:
    """The updates up to the next validation, and that validation."""
    first = training.curve[-1]["updates"]
    end = min(first + course.in_updates(course.validation.every), course.updates)
    lineup, arena = jax.device_put((course.seated(training.networks), training.arena))
    optimisers, tallies = list(jax.device_put(training.optimisers)), []
    style = np.random.default_rng(course.seed).uniform(0, course.guidance.style_spread, STYLE_SIZE).astype(np.float32)
    key = jax.random.key(course.seed)
    for number in range(first, end):
        turn = number // course.in_updates(course.turn_steps) % len(course.learners)
        static = course.game, course.ppo, course.guidance, course.learners[turn]
        moment = np.int32(number), np.float32(number / course.updates)
        lineup, optimisers[turn], arena, tally = improve(*static, lineup, optimisers[turn], arena, key, *moment, style)
        tallies.append(tally)
    networks, tallies = jax.device_get((course.networks(lineup), tallies))
    if not all(np.isfinite(values).all() for values in jax.tree.leaves((networks, tallies))):
        raise DivergedError(end * course.ppo.steps_per_update, training)
    return _validated(
        course, training._replace(networks=networks, optimisers=tuple(optimisers), arena=arena), end, tallies
    )


def _validated(course: Course, training: Training, updates: int, tallies: list[Tally]) -> Training:
    episodes = sum(int(tally.episodes) for tally in tallies)
    row = {
        "updates": updates,
        "steps": updates * course.ppo.steps_per_update,
        "episodes": episodes + (training.curve[-1]["episodes"] if training.curve else 0),
        "guided": updates / course.updates < course.guidance.end,
        "validation": float(course.validate(training.networks).mean()),
        "training": sum(float(tally.score_sum) for tally in tallies) / episodes if episodes else None,
    }
    if tallies:
        row |= jax.tree.map(lambda *values: float(np.mean(values)), *(tally.losses for tally in tallies))._asdict()
    snapshots = {**training.snapshots, len(training.curve): training.networks}
    training = training._replace(snapshots=snapshots, curve=[*training.curve, row])
    return training if course.keep_snapshots else training._replace(snapshots={training.best: snapshots[training.best]})


def _save(path: Path | None, training: Training) -> None:
    if path:
        arrays = {str(index): leaf for index, leaf in enumerate(jax.tree.leaves(training._replace(curve=[])))}
        header = {"curve": training.curve, "snapshots": list(training.snapshots)}
        write_whole(path, array_file("checkpoint", CHECKPOINT_VERSION, header, arrays))


def _restore(path: Path, start: Training) -> Training:
    header, arrays = read_arrays(path, "checkpoint", CHECKPOINT_VERSION)
    structure = jax.tree.structure(start._replace(snapshots=dict.fromkeys(header["snapshots"], start.networks)))
    training = jax.tree.unflatten(structure, [arrays[str(index)] for index in range(len(arrays))])
    return training._replace(curve=header["curve"])
