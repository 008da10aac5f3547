"""Our side of the benchmarks, on the very code that experiments run."""

import itertools
import time
from typing import Any

import jax
import numpy as np

from teamplay.benchmarks.harness import Work
from teamplay.evaluation.entrants import stand_in
from teamplay.experiments.resolve import resolve
from teamplay.games.protocol import Game
from teamplay.learning import training
from teamplay.learning.compiled import compiled
from teamplay.learning.rollout import Arena, collect, open_arena, open_tables
from teamplay.learning.table import Role
from teamplay.methods import selfplay
from teamplay.methods.teach import course_of

STEPS_PER_CALL = 100


def simulate(game: Game, player: str, games: int) -> Work:
    """Steps with resets and every seat's observation, played by a "random" or "scripted" stand-in."""
    agent = stand_in(player, game).named.agent
    lineup = (
        tuple(Role(agent, (seat,)) for seat in range(game.seats))
        if game.interchangeable_seats
        else (Role(agent, agent.seats),)
    )

    @compiled()
    def advance(arena: Arena, number: Any) -> tuple[Arena, Any]:
        arena, steps = collect(game, lineup, arena, jax.random.key(number), STEPS_PER_CALL)
        seen = [jax.vmap(jax.vmap(game.observe, (0, None)), (0, None))(steps.state, seat) for seat in range(game.seats)]
        return arena, (seen, steps.turn.outcome.reward, (~steps.over).sum())

    arena = jax.jit(lambda: open_arena(open_tables(game, lineup, jax.random.key(0), games)))()
    numbers = itertools.count(1)

    def work() -> float:
        nonlocal arena
        arena, (*_, played) = jax.block_until_ready(advance(arena, np.uint32(next(numbers))))
        return int(played)

    return work


def selfplay_course(preset: str, settings: dict[str, Any]) -> training.Course:
    job = selfplay.partner(resolve(preset, settings=settings).experiment, "teammate", 0).job  # type: ignore[union-attr]
    return course_of(job.arguments["lesson"], None, (), ())


def learn(preset: str, settings: dict[str, Any]) -> Work:
    """Self-play from one validation to the next, that validation included."""
    course = selfplay_course(preset, settings | {"steps.teammate": 10**10, "validation.patience": 0})
    rounds = training.rounds(course)
    next(rounds)

    def work() -> float:
        before, after = next(rounds).curve[-2:]
        # The step after an episode's end only shows its last state, and a rollout's last step only lends a value.
        return (after["updates"] - before["updates"]) * course.ppo.games * course.ppo.horizon - (
            after["episodes"] - before["episodes"]
        )

    return work


def seconds_to_score(preset: str, settings: dict[str, Any], score: float, measure: str) -> tuple[float, float, int]:
    """Until the curve's `measure` reaches `score`: all seconds, those up to the first round's end, and the steps."""
    start, times = time.perf_counter(), []
    for state in training.rounds(selfplay_course(preset, settings)):
        times.append(time.perf_counter() - start)
        if (state.curve[-1][measure] or -np.inf) >= score:
            return times[-1], times[:2][-1], state.curve[-1]["steps"]
    return np.inf, times[1], state.curve[-1]["steps"]
