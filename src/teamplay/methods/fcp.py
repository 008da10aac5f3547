"""Fictitious co-play (Strouse et al., 2021): the partners are snapshots from early, middle and late in learning."""

from collections.abc import Callable

from teamplay.agents.provenance import Purpose
from teamplay.methods.lesson import Learner
from teamplay.methods.plan import SPLIT_CONTROLS, AgentFile, Method, Plan
from teamplay.methods.teach import tier_file

TIERS = (0.33, 0.66, 1.0)
# Most of the learning happens early, so the tiers need closer looks than early stopping does.
LOOKS_PER_VALIDATION = 8


def partner(plan: Plan, purpose: Purpose, index: int) -> AgentFile:
    """Each test partner has a lineage to itself, since the bootstrap takes them to be independent."""
    lineage = index if purpose == "test" else index // len(TIERS)
    validation = plan.validation.replace(every=max(plan.validation.every // LOOKS_PER_VALIDATION, 1))
    learner = Learner(seats=(1,), fields=plan.state_fields())
    job = plan.partner("fcp", purpose, lineage, learner, tiers=TIERS, validation=validation)
    return job.output(tier_file(TIERS[index % len(TIERS)]))


def teammate(plan: Plan, replicate: int, pool: Callable[[Purpose], list[AgentFile]]) -> AgentFile:
    return plan.best_response("fcp", replicate, pool("training"), pool("validation"))


METHOD = Method(
    "Fictitious co-play: learns with partners at three levels of skill", (SPLIT_CONTROLS,), partner, teammate
)
