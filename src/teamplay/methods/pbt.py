"""Population-based training, as arXiv:2610.31726 has it: one of many solo pilots learns to fly with the others."""

from collections.abc import Callable

from teamplay.agents.provenance import Purpose
from teamplay.methods.plan import SPLIT_CONTROLS, AgentFile, Method, Plan


def partner(plan: Plan, purpose: Purpose, index: int) -> AgentFile:
    return plan.pilot(purpose, index)


def teammate(plan: Plan, replicate: int, pool: Callable[[Purpose], list[AgentFile]]) -> AgentFile:
    """The population is one larger than the pool; its last pilot stands in for the one that the learner starts from."""
    own, spare = plan.pilot("training", replicate), plan.pilot("training", plan.pools.training)
    others = [spare if pilot == own else pilot for pilot in pool("training")]
    return plan.best_response("pbt", replicate, others, pool("validation"))


METHOD = Method("Population-based: learns with other solo pilots", (SPLIT_CONTROLS,), partner, teammate)
