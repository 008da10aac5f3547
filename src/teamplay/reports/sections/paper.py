"""A paper's cross-play results beside ours."""

import math
from collections.abc import Iterator

import pandas as pd

from teamplay.games.protocol import Finding, Published
from teamplay.reports.crossplay import Crossplay
from teamplay.reports.joined import Results
from teamplay.reports.page import Part
from teamplay.reports.tables import Cell, Table
from teamplay.stats.bootstrap import Estimate

WORDING = {
    "score": "{} with the {} pool",
    "overall": "{}, mean over the pools",
    "away": "{}, other pools minus matched",
    "hardest": "{}, lowest other pool minus the {} pool",
    "unconstrained": "{} minus {}, unconstrained partners",
    "constrained": "{} minus {}, constrained partners",
    "deviation": "partner deviation in the {} pool",
}
SIGNS = {-1: "below 0", 0: "no clear difference", 1: "above 0"}


def beside_the_paper(results: Results, published: Published) -> Iterator[Part]:
    episodes = results.episodes[results.episodes["base_pool"].isin(published.pools)]
    if episodes.empty:
        return
    episodes = _one_of_each(episodes)
    play = Crossplay(episodes.assign(method=episodes["base_method"], pool=episodes["base_pool"]))
    rows = [
        _row(finding, ours)
        for finding in published.findings
        if (ours := _measure(finding, play, published.pools)) is not None
    ]
    if not rows:
        return
    yield (
        f"The paper is {published.source}. {published.caveat} A claim about a difference held if our interval lies on "
        "the same side of zero, or includes zero where the paper found no clear difference."
    )
    yield Table("paper", "The paper's results and ours.", rows)
    if missing := len(published.findings) - len(rows):
        yield f"{missing} more of its results need methods or pools that are not here."
    if len(results.runs) > 1:
        yield f"Our figures are those of {', '.join(episodes['method'].unique())}."


def _one_of_each(episodes: pd.DataFrame) -> pd.DataFrame:
    """The run with most of the paper's table, and any further methods that met its pools in other runs."""
    fullest = episodes.drop_duplicates(["method", "pool"]).groupby("run", sort=False).size().idxmax()
    own, others = episodes[episodes["run"] == fullest], episodes[episodes["run"] != fullest]
    both = pd.concat([own, others[others["pool"].isin(own["pool"])]])
    return both[both["run"] == both.groupby("base_method")["run"].transform("first")]


def _measure(finding: Finding, play: Crossplay, pools: tuple[str, ...]) -> Estimate | None:
    """Our figure, if we have all that the paper's rests on."""
    first, last = finding.names[0], finding.names[-1]
    if finding.kind == "deviation":
        return play.deviation(first) if first in play.pools and len(play.partner_means(first)) > 1 else None
    if finding.kind == "score":
        return play.score(first, [last]) if last in play.met(first) else None
    if finding.kind == "constrained":
        return play.with_limits(True).contrast(first, last)
    if len(play.met(first)) < len(pools):
        return None
    if finding.kind == "unconstrained":
        return (
            play.with_limits(False).contrast(first, last) if len(play.common_pools(first, last)) == len(pools) else None
        )
    if finding.kind == "overall":
        return play.score(first, pools)
    others = [pool for pool in pools if pool != last]
    if finding.kind == "hardest":
        others = [min(others, key=lambda pool: play.blocks[first, pool].to_numpy().mean())]
    return play.pools_minus(first, others, last)


def _row(finding: Finding, ours: Estimate) -> dict[str, Cell]:
    return {
        "result": WORDING[finding.kind].format(*finding.names),
        "paper": Estimate(*finding.figure) if finding.figure else None,
        "claim": _claim(finding),
        "ours": ours,
        "verdict": verdict(finding, ours),
    }


def _claim(finding: Finding) -> str | None:
    if finding.span:
        least, most = finding.span
        return f"over {least:g}" if math.isinf(most) else f"{least:g} to {most:g}"
    return None if finding.sign is None else SIGNS[finding.sign]


def verdict(finding: Finding, ours: Estimate) -> str:
    if math.isnan(ours.low):
        return "no interval"
    if finding.sign is None:
        least, most = finding.span or (finding.figure[0], finding.figure[0])
        return "ours is higher" if ours.low > most else "ours is lower" if ours.high < least else "consistent"
    if ours.sign == finding.sign:
        return "held"
    return f"did not hold: {SIGNS[ours.sign]}" if ours.sign else "not confirmed"
