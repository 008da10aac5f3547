"""What a method builds its jobs from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import jax
from pydantic import Field

from teamplay.agents.limits import LimitSettings
from teamplay.agents.provenance import Provenance, Purpose
from teamplay.core.seeds import derive_seed
from teamplay.core.settings import Settings
from teamplay.games.protocol import Game
from teamplay.jobs.job import Cost, Job, Output
from teamplay.methods.lesson import Learner, Lesson, Regime
from teamplay.methods.teach import learner_file, teach

AgentFile = Output | Path
StepCount = Annotated[int, Field(ge=1, le=10**10)]
MAX_POOL = 1000

# Fitted to the presets on one core of an AMD EPYC (Zen 5).
SECONDS_PER_STEP = 3.3e-6
SECONDS_PER_WEIGHT_AND_PASS = 1e-10
SECONDS_PER_WEIGHT_AND_BATCH = 3e-10
WORKER_MB = 1700
"""Once a worker has compiled every kind of job. It starts at about half of that."""


class Steps(Settings):
    """The most steps that one agent learns for."""

    pilot: StepCount = 2_500_000
    partner: StepCount = 2_500_000
    teammate: StepCount = 2_500_000
    turn: StepCount = 20_000
    """How long each of a MARL pair learns before the other does. The pair has a partner's steps and a teammate's."""


class PoolSizes(Settings):
    training: Annotated[int, Field(ge=1, le=MAX_POOL)] = 8
    validation: Annotated[int, Field(ge=0, le=MAX_POOL)] = 0
    """With none, a teammate is validated with its training partners."""
    hosts: Annotated[int, Field(ge=1, le=MAX_POOL)] = 1
    """Frozen solo pilots that fill the other seat while a partner learns. Each pool has its own."""


class Plan(Regime):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    limits: LimitSettings = LimitSettings()
    steps: Steps = Steps()
    pools: PoolSizes = PoolSizes()

    def seed_of(self, method: str, purpose: Purpose, index: int) -> int:
        return derive_seed(self.seed, method, purpose, index)

    def job(
        self,
        method: str,
        purpose: Purpose,
        index: int,
        *,
        donor: AgentFile | None = None,
        partners: Sequence[AgentFile] = (),
        judges: Sequence[AgentFile] = (),
        **details: Any,
    ) -> Job:
        """The training of one agent. `details` are the `Lesson`'s."""
        lesson = Lesson(
            provenance=Provenance(method=method, purpose=purpose, index=index),
            seed=self.seed_of(method, purpose, index),
            # Test partners are chosen on seeds of their own, as nothing about them may follow from training's.
            validation_seed=derive_seed(self.seed, purpose == "test"),
            **{name: getattr(self, name) for name in Regime.model_fields} | details,
        )
        name = f"{method}-{index}" if purpose == "teammate" else f"{method}-{purpose}-{index}"
        arguments = {"lesson": lesson, "donor": donor, "partners": tuple(partners), "judges": tuple(judges)}
        return Job(name, teach, arguments, _cost(lesson))

    def state_fields(self) -> tuple[str, ...]:
        """What a player sees of the game itself, without anybody's input."""
        inputs = self.game.senses.inputs if self.game.senses else ()
        return tuple(name for name in self.game.default_fields(0) if name not in inputs)

    def pilot(self, purpose: Purpose, index: int) -> AgentFile:
        """A solo pilot, which holds every seat. All methods share them."""
        learner = Learner(seats=tuple(range(self.game.seats)), fields=self.state_fields())
        job = self.job("pilot", purpose, index, kind="pilot", learners=(learner,), steps=self.steps.pilot)
        return job.output(learner_file())

    def partner(self, method: str, purpose: Purpose, index: int, learner: Learner, **details: Any) -> Job:
        """A partner that learns from scratch beside frozen pilots."""
        hosts = [self.pilot(purpose, host) for host in range(self.pools.hosts)]
        steps = self.steps.partner
        return self.job(
            method, purpose, index, partners=hosts, kind="partner", learners=(learner,), steps=steps, **details
        )

    def best_response(
        self, method: str, replicate: int, partners: Sequence[AgentFile], judges: Sequence[AgentFile]
    ) -> AgentFile:
        """A teammate in seat 0 that starts from a pilot's body and learns beside frozen `partners`."""
        job = self.job(
            method,
            "teammate",
            replicate,
            donor=self.pilot("training", replicate),
            partners=partners,
            judges=judges,
            kind="teammate",
            learners=(Learner(seats=(0,), fields=self.game.default_fields(0)),),
            steps=self.steps.teammate,
            calibrate=replicate == 0,
        )
        return job.output(learner_file())


class Need(NamedTuple):
    """Something that a method needs of a game."""

    what: str
    met_by: Callable[[Game], bool]


SPLIT_CONTROLS = Need(
    "two seats with different controls", lambda game: game.seats == 2 and not game.interchangeable_seats
)
HUMAN_LIMITS = Need("a game that human limits apply to", lambda game: game.senses is not None)


class Method(NamedTuple):
    summary: str
    needs: tuple[Need, ...]
    partner: Callable[[Plan, Purpose, int], AgentFile]
    """One member of the method's training, validation or test pool."""
    teammate: Callable[[Plan, int, Callable[[Purpose], list[AgentFile]]], AgentFile]
    """A replicate, given the method's pools."""


def _cost(lesson: Lesson) -> Cost:
    ppo = lesson.ppo
    weights = sum(leaf.size for leaf in jax.tree.leaves(lesson.skeleton()))
    learners = lesson.game.seats if lesson.game.interchangeable_seats else 1
    batch = ppo.games * ppo.horizon // ppo.sequence // ppo.minibatches
    each_pass = SECONDS_PER_WEIGHT_AND_PASS + SECONDS_PER_WEIGHT_AND_BATCH / batch
    seconds = lesson.steps * (SECONDS_PER_STEP + learners * weights * ppo.epochs * each_pass)
    return Cost(seconds, WORKER_MB, 0.02 + 4e-6 * weights * (len(lesson.learners) + len(lesson.tiers)))
