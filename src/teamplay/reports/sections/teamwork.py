"""Whether a team's score takes two: the same agent alone, and who did the work."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from teamplay.reports.crossplay import FOR_SCALE, Crossplay, mean_over
from teamplay.reports.figures import GREY, colours, intervals
from teamplay.reports.joined import Results
from teamplay.reports.page import Part
from teamplay.reports.run_folder import ALONE
from teamplay.reports.tables import Cell, Table


def teamwork(results: Results, play: Crossplay, scale: Crossplay) -> Iterator[Part]:
    yield from _alone(results, play, scale)
    rows = [row for method in play.methods for row in _shares(play, method)]
    if rows:
        yield (
            "A share counts work events, in episodes that had any. Shares can average a half while one player does "
            "everything in each episode; the busier player's share shows that."
        )
        yield Table("work", "The agent's share of the work, by the seat that it held.", rows)


def _alone(results: Results, play: Crossplay, scale: Crossplay) -> Iterator[Part]:
    palette = colours(play.methods)
    rows: list[dict[str, Cell]] = []
    bars = []
    solitary = results.scale[results.scale["pool"] == ALONE]
    for method in dict.fromkeys([*play.methods, *scale.methods]):
        source, name = (play, method) if method in play.methods else (scale, method + FOR_SCALE)
        lone = solitary[solitary["method"] == method]
        if lone.empty:
            continue
        both = Crossplay(pd.concat([source.episodes[source.episodes["method"] == method], lone]))
        pools = source.test_pools(method)
        team, alone = both.score(method, pools), both.score(method, [ALONE])
        gain = both.pools_minus(method, pools, ALONE)
        rows.append({"method": name, "team": team, "alone": alone, "team_minus_alone": gain})
        bars += [(f"{name}, in a team", team, palette.get(method, GREY)), (f"{name}, alone", alone, GREY)]
    if not rows:
        return
    yield "Alone is the same agent with its partner taken off the map. A good team scores more than that."
    yield intervals("The team beside the same agent alone.", "score", bars)
    yield Table("alone", "Team and alone, paired by replicate.", rows)


def _shares(play: Crossplay, method: str) -> Iterator[dict[str, Cell]]:
    episodes = pd.concat([play.rows[method, pool] for pool in play.test_pools(method)]).dropna(subset=["work_share"])
    episodes = episodes.assign(busier=np.maximum(episodes["work_share"], 1 - episodes["work_share"]))
    for seat in sorted(episodes["seat"].unique()):
        rows = episodes[episodes["seat"] == seat]
        yield {
            "method": method,
            "seat": int(seat),
            "share": mean_over(rows, "replicate", "work_share").within(0, 1),
            "share_of_the_busier_player": mean_over(rows, "replicate", "busier").within(0.5, 1),
        }
