"""Cognitively constrained partners (arXiv:2610.31726): each has a person's delays and perceptual thresholds."""

from collections.abc import Callable

from teamplay.agents.provenance import Purpose
from teamplay.core.seeds import derive_seed
from teamplay.methods.lesson import Learner
from teamplay.methods.plan import HUMAN_LIMITS, SPLIT_CONTROLS, AgentFile, Method, Plan
from teamplay.methods.teach import learner_file


def constrained(plan: Plan, seats: tuple[int, ...], seed: int) -> Learner:
    """A learner with limits of its own, which feels its own inputs and sees nobody else's."""
    assert plan.game.senses is not None
    efference = tuple(plan.game.senses.inputs[seat] for seat in seats)
    profile = tuple(map(float, plan.limits.draw(derive_seed(seed, "profile"))))
    return Learner(seats=seats, fields=plan.state_fields() + efference, profile=profile)


def constrained_pilot(plan: Plan, index: int) -> AgentFile:
    """A solo pilot with limits, to compare with people."""
    learner = constrained(plan, tuple(range(plan.game.seats)), plan.seed_of("constrained", "training", index))
    job = plan.job("constrained", "training", index, kind="pilot", learners=(learner,), steps=plan.steps.pilot)
    return job.output(learner_file())


def partner(plan: Plan, purpose: Purpose, index: int) -> AgentFile:
    learner = constrained(plan, (1,), plan.seed_of("ccp", purpose, index))
    return plan.partner("ccp", purpose, index, learner).output(learner_file())


def teammate(plan: Plan, replicate: int, pool: Callable[[Purpose], list[AgentFile]]) -> AgentFile:
    return plan.best_response("ccp", replicate, pool("training"), pool("validation"))


METHOD = Method("Learns with partners that have human limits", (SPLIT_CONTROLS, HUMAN_LIMITS), partner, teammate)
