"""Each method's score with each pool, beside players that learnt nothing."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from teamplay.reports.crossplay import FOR_SCALE, Crossplay
from teamplay.reports.figures import GREY, WIDTH, colours, intervals, label, picture
from teamplay.reports.page import Part
from teamplay.reports.tables import Cell, Table, written
from teamplay.stats.bootstrap import Estimate
from teamplay.stats.crossed import interquartile_mean

Scores = Mapping[tuple[str, str], Estimate]


def scores(play: Crossplay, scale: Crossplay) -> Iterator[Part]:
    cells = _cells(play)
    overall, overall_scale = _overall(play), _overall(scale)
    yield (
        "Brackets and bars are 95% intervals. They come from redrawing replicates and partners with the test seeds "
        "held fixed, or from redrawing seeds where there is one of each. A mean over pools weighs them equally."
    )
    palette = colours(play.methods)
    rows = [(method, estimate, palette[method]) for method, estimate in overall.items()]
    rows += [(method + FOR_SCALE, estimate, GREY) for method, estimate in overall_scale.items()]
    yield intervals("Mean score over the test pools that each method met.", "score", rows)
    means = [_overall_row(play, method, estimate) for method, estimate in overall.items()]
    iqm = " IQM is the mean of the middle half of the replicate-partner pairs."
    yield Table("overall", f"Over all test pools.{iqm if any(row['IQM'] for row in means) else ''}", means)
    replicates = [row for method in play.methods for row in _replicates(play, method)]
    yield Table("replicates", "Each replicate, over all test pools.", replicates, folded=len(replicates) > 6)
    mapped = len(play.pools) > 1
    if mapped:
        yield _heat_map(play, cells)
    yield Table("scores", "Each method with each pool.", _cell_rows(play, cells), folded=mapped or len(cells) == 1)
    yield Table(
        "scale",
        "For scale: a random player, and a scripted one that sees the whole state, in the agent's place.",
        _cell_rows(scale, _cells(scale)),
        folded=mapped,
    )
    yield Table(
        "scale_overall", "The players for scale, over all pools.", _scale_rows(scale, overall_scale), folded=True
    )
    yield Table("overlaps", "Partners that were not strangers to the agent.", _overlaps(play))
    yield Table("events", "Events in the agent's seat, mean count per episode.", _events(play), folded=True)


def _cells(play: Crossplay) -> Scores:
    return {(method, pool): play.score(method, [pool]) for method in play.methods for pool in play.met(method)}


def _overall(play: Crossplay) -> dict[str, Estimate]:
    return {method: play.score(method, play.test_pools(method)) for method in play.methods}


def _overall_row(play: Crossplay, method: str, estimate: Estimate) -> dict[str, Cell]:
    pools = play.test_pools(method)
    tables = play.tables(method, pools)
    return {
        "method": method,
        "pools": ", ".join(pools),
        "replicates": len(tables[0]),
        "partners": sum(table.shape[1] for table in tables),
        "score": estimate,
        "IQM": interquartile_mean(tables) if sum(table.size for table in tables) >= 4 else None,
    }


def _replicates(play: Crossplay, method: str) -> list[dict[str, Cell]]:
    pools = play.test_pools(method)
    numbers = play.blocks[method, pools[0]].index
    means = np.mean([table.mean(1) for table in play.tables(method, pools)], axis=0)
    return [
        {"method": method, "replicate": int(number), "score": float(score)}
        for number, score in zip(numbers, means, strict=True)
        if len(numbers) > 1
    ]


def _scale_rows(scale: Crossplay, overall: Mapping[str, Estimate]) -> list[dict[str, Cell]]:
    return [
        {"method": method, "score": score} for method, score in overall.items() if len(scale.test_pools(method)) > 1
    ]


def _cell_rows(play: Crossplay, cells: Scores) -> list[dict[str, Cell]]:
    return [
        {
            "method": method,
            "pool": pool,
            "replicates": len(play.blocks[method, pool]),
            "partners": play.blocks[method, pool].shape[1],
            "episodes": len(play.rows[method, pool]),
            "score": estimate,
            "mean_length": float(play.rows[method, pool]["length"].mean()),
            "not_strangers": len(play.familiar(method, pool)) or None,
        }
        for (method, pool), estimate in cells.items()
    ]


def _overlaps(play: Crossplay) -> list[dict[str, Cell]]:
    return [
        {"method": method, "pool": pool, "partner": partner, "shares": shares}
        for method, pool in play.rows
        for partner, shares in play.familiar(method, pool).items()
    ]


def _events(play: Crossplay) -> list[dict[str, Cell]]:
    counts = play.episodes.filter(regex="^event_").select_dtypes(["number", "bool"])
    means = counts.groupby(play.episodes["method"], sort=False).mean()
    return [
        {"event": event.removeprefix("event_"), "method": method, "per_episode": float(means[event][method])}
        for event in means.columns
        for method in play.methods
        if means[event].any()
    ]


@picture
def _heat_map(figure: Figure, play: Crossplay, cells: Scores) -> str:
    methods: Sequence[str] = play.methods
    figure.set_size_inches(min(WIDTH, 2.4 + 1.6 * len(play.pools)), 0.9 + 0.62 * len(methods))
    axes = figure.subplots()
    values = np.array([[cells.get((method, pool), [math.nan])[0] for pool in play.pools] for method in methods])
    edges = (np.arange(size + 1) - 0.5 for size in values.shape[::-1])
    axes.pcolormesh(
        *edges,
        values,
        cmap="YlGnBu",
        vmin=np.nanmin(values),
        vmax=np.nanmax(values) + 1e-6,
        edgecolors="white",
        linewidth=2,
    )
    dark = 0.45 * np.nanmin(values) + 0.55 * np.nanmax(values)
    for (method, pool), estimate in cells.items():
        x, y = play.pools.index(pool), methods.index(method)
        ink = "white" if estimate.value > dark else "black"
        value, interval = written(estimate)
        marked = value + (" \N{DAGGER}" if play.familiar(method, pool) else "")
        axes.text(x, y + 0.02, marked, ha="center", va="bottom", color=ink, fontsize=11, fontweight="bold")
        axes.text(x, y + 0.1, interval, ha="center", va="top", color=ink, fontsize=min(8, 50 / len(play.pools)))
        if pool == play.matched_pool(method):
            axes.add_patch(Rectangle((x - 0.475, y - 0.45), 0.95, 0.9, fill=False, edgecolor="#d55e00", linewidth=2))
    axes.set_xticks(range(len(play.pools)), [label(pool, max(80 // len(play.pools), 8)) for pool in play.pools])
    axes.set_yticks(range(len(methods)), [label(method, 22) for method in methods])
    axes.set(xlabel="test pool", ylabel="method", ylim=(len(methods) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    framed = any(play.matched_pool(method) for method in methods)
    daggers = any(play.familiar(*key) for key in cells)
    return (
        "Mean score of each method with each pool; darker is higher."
        + (" A frame marks a method's matched pool." if framed else "")
        + (" A dagger marks a pool with partners that were not strangers." if daggers else "")
    )
