"""The job that trains agents: from a lesson and its partners' files to agent files and curves."""

import itertools
import json
import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from teamplay.agents.files import SUFFIX, load_agent, save_agent
from teamplay.agents.named import NamedAgent
from teamplay.agents.pool import Pool, stack
from teamplay.core.errors import TeamplayError
from teamplay.core.files import write_whole
from teamplay.jobs.job import Workspace
from teamplay.learning.curves import EVENTS_FILE, append_events
from teamplay.learning.table import Lineup, Role
from teamplay.learning.training import Course, DivergedError, Training, train
from teamplay.methods.lesson import Lesson

CURVE_FILE, CALIBRATION_FILE = "curve.json", "calibration.parquet"
CALIBRATION_SEEDS = 100


def learner_file(place: int = 0) -> str:
    return f"learner-{place}{SUFFIX}"


def tier_file(share: float) -> str:
    return f"tier-{round(100 * share)}{SUFFIX}"


def teach(
    workspace: Workspace, lesson: Lesson, donor: Path | None, partners: Sequence[Path], judges: Sequence[Path]
) -> None:
    """Train beside `partners`, and keep the weights that did best with `judges`, or else with the same partners."""
    parent = load_agent(donor) if donor else None
    pool, validation_pool = [load_agent(path) for path in partners], [load_agent(path) for path in judges]
    course = course_of(lesson, parent, pool, validation_pool)
    inherited = parent.provenance.lineage if parent else ()
    met = {mark for partner in (*pool, *validation_pool) for mark in partner.marks}

    def save(path: Path, training: Training, row: int, place: int) -> None:
        others = lesson.marks if len(lesson.learners) > 1 else set()
        provenance = lesson.provenance.replace(
            steps=training.curve[row]["steps"],
            lineage=(lesson.lineage(place), *inherited),
            met=tuple(sorted(met | others)),
        )
        agent = course.seated(training.snapshots[row])[place].agent
        save_agent(path, NamedAgent(path.stem, agent, provenance), critic=True)

    logged = 0

    def tell(share: float, training: Training) -> None:
        nonlocal logged
        append_events(workspace.folder / EVENTS_FILE, training.curve[logged:])
        logged = len(training.curve)
        workspace.progress(share)

    try:
        training = train(course, workspace.scratch / "checkpoint.safetensors", tell)
    except DivergedError as error:
        save(rescued := workspace.scratch / f"last-good{SUFFIX}", error.last_good, error.last_good.best, 0)
        raise TeamplayError(f"{error}. The last good agent is {rescued}") from None

    write_whole(workspace.folder / CURVE_FILE, json.dumps(training.curve))
    for place in range(len(lesson.learners)):
        save(workspace.folder / learner_file(place), training, training.best, place)
    for share in lesson.tiers:
        save(workspace.folder / tier_file(share), training, training.row_at(share), 0)
    if lesson.calibrate:
        write_whole(workspace.folder / CALIBRATION_FILE, _calibration(course, training).to_parquet())


def course_of(
    lesson: Lesson, donor: NamedAgent | None, pool: Sequence[NamedAgent], validation_pool: Sequence[NamedAgent]
) -> Course:
    game = lesson.game
    agents = [lesson.newcomer(place, donor) for place in range(len(lesson.learners))]
    lineup: Lineup = tuple(Role(agent, agent.seats) for agent in agents)
    learners: tuple[tuple[int, ...], ...] = tuple((place,) for place in range(len(agents)))
    other_seats = tuple(seat for seat in range(game.seats) if seat not in agents[0].seats)

    actors = [partner.actor for partner in pool]
    if pool and lesson.kind != "teammate" and lesson.ppo.games % len(pool) == 0:
        lineup += (Role(stack(actors), other_seats, slotted=True),)
        validation_pool = validation_pool or pool
    elif pool:
        lineup += (Role(Pool.of(actors), other_seats),)
    elif other_seats and len(agents) == 1:
        lineup += tuple(Role(agents[0], (seat,)) for seat in other_seats)
        learners = (tuple(range(game.seats)),)

    # Each validation seed keeps its own partner throughout, so that two validations differ by the learner alone.
    judges = list(itertools.islice(itertools.cycle(each.actor for each in validation_pool), lesson.validation.episodes))
    return Course(
        game,
        lineup,
        lesson.steps,
        lesson.seed,
        lesson.ppo,
        lesson.guidance,
        lesson.validation,
        lesson.validation_seed,
        validation_partner=Role(stack(judges), other_seats, slotted=True) if judges else None,
        learners=learners,
        turn_steps=lesson.turn_steps,
        keep_snapshots=bool(lesson.tiers) or lesson.calibrate,
    )


def _calibration(course: Course, training: Training) -> pd.DataFrame:
    blocks = range(math.ceil(CALIBRATION_SEEDS / course.validation.episodes))
    rows = [
        {"steps": training.curve[row]["steps"], "seed": seed, "score": score}
        for row, networks in training.snapshots.items()
        for block in blocks
        for seed, score in zip(course.validation_seeds(block), course.validate(networks, block), strict=True)
    ]
    return pd.DataFrame(rows).groupby("steps").head(CALIBRATION_SEEDS)
