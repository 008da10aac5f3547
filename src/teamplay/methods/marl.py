"""Multi-agent reinforcement learning: a pair learns together in turns, each seeing the other's last input."""

from collections.abc import Callable, Sequence

from teamplay.agents.provenance import Purpose
from teamplay.jobs.job import Job
from teamplay.methods.lesson import Learner
from teamplay.methods.plan import SPLIT_CONTROLS, AgentFile, Method, Plan
from teamplay.methods.teach import learner_file


def pair(plan: Plan, purpose: Purpose, index: int, judges: Sequence[AgentFile] = ()) -> Job:
    game = plan.game
    seen = game.default_fields(1) if game.senses is None else (*plan.state_fields(), game.senses.inputs[0])
    return plan.job(
        "marl",
        purpose,
        index,
        judges=judges,
        kind="teammate" if purpose == "teammate" else "partner",
        learners=(Learner(seats=(0,), fields=game.default_fields(0)), Learner(seats=(1,), fields=seen)),
        steps=plan.steps.teammate + plan.steps.partner,
        turn_steps=plan.steps.turn,
        calibrate=purpose == "teammate" and index == 0,
    )


def partner(plan: Plan, purpose: Purpose, index: int) -> AgentFile:
    return pair(plan, purpose, index).output(learner_file(1))


def teammate(plan: Plan, replicate: int, pool: Callable[[Purpose], list[AgentFile]]) -> AgentFile:
    return pair(plan, "teammate", replicate, pool("validation")).output(learner_file(0))


METHOD = Method("A pair that learns together, in turns", (SPLIT_CONTROLS,), partner, teammate)
