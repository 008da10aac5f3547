"""Methods against each other on the same partners, and each method's matched pool against its others."""

import itertools
from collections.abc import Iterator

from teamplay.reports.crossplay import Crossplay
from teamplay.reports.figures import GREY, PALETTE, intervals
from teamplay.reports.page import Part
from teamplay.reports.tables import Cell, Table
from teamplay.stats.bootstrap import Estimate
from teamplay.stats.crossed import probability_of_improvement

MOST_METHODS_IN_ALL_PAIRS = 6


def _bar(name: str, difference: Estimate) -> tuple[str, Estimate, str]:
    return name, difference, PALETTE[0] if difference.sign else GREY


def matched_pools(play: Crossplay) -> Iterator[Part]:
    rows: list[dict[str, Cell]] = []
    for method in play.methods:
        matched = play.matched_pool(method)
        others = [pool for pool in play.test_pools(method) if pool != matched]
        if matched and others:
            rows.append(
                {
                    "method": method,
                    "matched_pool": play.score(method, [matched]),
                    "other_pools": play.score(method, others),
                    "other_minus_matched": play.pools_minus(method, others, matched),
                }
            )
    if rows:
        yield (
            "A method's matched pool holds unseen partners that were made as its training partners were. "
            "Pools differ in difficulty, so a gain away from a hard pool is no sign of a better method."
        )
        yield Table("matched", "Other pools against the matched pool, paired by replicate.", rows)


def contrasts(play: Crossplay) -> Iterator[Part]:
    pairs = list(itertools.combinations(play.methods, 2))
    if len(play.methods) > MOST_METHODS_IN_ALL_PAIRS:
        pairs = pairs[: len(play.methods) - 1]
    if not pairs:
        return
    kinds = {"all": play}
    if play.episodes["constrained"].nunique() > 1:
        kinds |= {"unconstrained": play.with_limits(False), "constrained": play.with_limits(True)}

    rows: list[dict[str, Cell]] = []
    bars = []
    for first, second in pairs:
        differences = {kind: part.contrast(first, second) for kind, part in kinds.items()}
        if (whole := differences["all"]) is not None:
            pools = play.common_pools(first, second)
            chance = probability_of_improvement(play.tables(first, pools), play.tables(second, pools))
            by_kind = {f"{kind}_partners": difference for kind, difference in differences.items()}
            rows.append({"first": first, "second": second, **by_kind, "probability_of_improvement": chance})
            bars.append(_bar(f"{first} minus {second}", whole))
    if not rows:
        yield "No two methods met the same partners, so none are compared. Evaluate them with one pool to compare them."
        return
    yield (
        "Two methods are compared only on partners that both met. The probability of improvement is how often a "
        "replicate of the first outscores one of the second with the same partner. "
        "No interval is widened for the number of comparisons."
    )
    yield intervals(
        "Differences on all shared partners; blue where the interval leaves out zero.", "difference in score", bars
    )
    yield Table("contrasts", "The first method minus the second.", rows)
