"""Self-play: one network holds every seat."""

from collections.abc import Callable

from teamplay.agents.provenance import Purpose
from teamplay.methods.lesson import Learner
from teamplay.methods.plan import AgentFile, Method, Plan
from teamplay.methods.teach import learner_file


def partner(plan: Plan, purpose: Purpose, index: int) -> AgentFile:
    """Where seats differ it is a solo pilot, which lends a stranger the control that the stranger lacks."""
    game = plan.game
    if game.interchangeable_seats:
        learner = Learner(seats=(0,), fields=game.default_fields(0))
    else:
        learner = Learner(seats=tuple(range(game.seats)), fields=plan.state_fields())
    kind = "teammate" if purpose == "teammate" else "partner"
    job = plan.job("selfplay", purpose, index, kind=kind, learners=(learner,), steps=plan.steps.teammate)
    return job.output(learner_file())


def teammate(plan: Plan, replicate: int, pool: Callable[[Purpose], list[AgentFile]]) -> AgentFile:
    return partner(plan, "teammate", replicate)


METHOD = Method("Self-play: learns with a copy of itself", (), partner, teammate)
