"""Who the partners are, and how much the score depends on which one an agent gets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from teamplay.reports.crossplay import Crossplay
from teamplay.reports.figures import PALETTE, SHADE, WIDTH, colours, label, name_rows, picture
from teamplay.reports.joined import Results
from teamplay.reports.page import Part
from teamplay.reports.run_folder import TRAITS
from teamplay.reports.tables import Cell, Table

PURPOSES = {"training": ("o", PALETTE[5]), "validation": ("s", PALETTE[4]), "test": ("D", PALETTE[7])}


def partners(results: Results, play: Crossplay) -> Iterator[Part]:
    pools = [pool for pool in play.pools if len(play.partner_means(pool)) > 1]
    profiles = results.partners.dropna(subset=TRAITS)
    if pools:
        yield _partner_scores(play, pools)
        yield Table(
            "deviation", "How much a pool's partners differ in mean score.", [_spread(play, pool) for pool in pools]
        )
        rows = [row for pool in pools for row in _members(play, pool, profiles)]
        yield Table("test_partners", "Each test partner, over the methods that met it.", rows, folded=len(rows) > 12)
    if len(profiles):
        yield _profiles(profiles)
        listed = profiles[["partner", "pool", "purpose", *TRAITS]].to_dict("records")
        yield Table("profiles", "Every partner that has human limits.", listed, folded=True)  # type: ignore[arg-type]


def _spread(play: Crossplay, pool: str) -> dict[str, Cell]:
    means = play.partner_means(pool)
    return {
        "pool": pool,
        "partners": len(means),
        "lowest": float(means.min()),
        "highest": float(means.max()),
        "standard_deviation": play.deviation(pool),
    }


def _members(play: Crossplay, pool: str, profiles: pd.DataFrame) -> Iterator[dict[str, Cell]]:
    means = play.partner_means(pool)
    tested = profiles[(profiles["pool"] == pool) & (profiles["purpose"] == "test")]
    traits = tested.drop_duplicates("partner").set_index("partner")[TRAITS].to_dict("index")
    members = play.episodes[play.episodes["pool"] == pool].drop_duplicates("partner_id")
    for name, key in zip(members["partner"], members["partner_id"], strict=True):
        profile = {trait: traits.get(name, {}).get(trait) for trait in TRAITS}
        yield {"pool": pool, "partner": name, "score": float(means[key]), **profile}


@picture
def _partner_scores(figure: Figure, play: Crossplay, pools: list[str]) -> str:
    count = len(play.methods)
    figure.set_size_inches(WIDTH, 1 + len(pools) * (0.3 + 0.09 * count))
    axes, dots = figure.subplots(), {}
    offsets = (np.arange(count) - (count - 1) / 2) * 0.7 / count
    for (method, colour), offset in zip(colours(play.methods).items(), offsets, strict=True):
        for pool in filter(pools.__contains__, play.met(method)):
            means = play.blocks[method, pool].mean()
            heights = np.full(len(means), pools.index(pool) + offset)
            (dots[method],) = axes.plot(means, heights, "o", color=colour, markersize=5, alpha=0.7, markeredgewidth=0)
    name_rows(axes, pools)
    for row in range(1, len(pools), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=SHADE, zorder=0)
    axes.set(xlabel="score", ylabel="test pool")
    figure.legend(dots.values(), map(label, dots), loc="outside upper center", ncols=4)
    return "A dot for each test partner: its mean score with the replicates of one method."


@picture
def _profiles(figure: Figure, profiles: pd.DataFrame) -> str:
    figure.set_size_inches(WIDTH, 3.2)
    delays, senses = figure.subplots(1, 2)
    for purpose, (marker, colour) in PURPOSES.items():
        rows = profiles[profiles["purpose"] == purpose]
        if len(rows):
            delays.plot(rows["processing_ms"], rows["mechanical_ms"], marker, color=colour, markersize=5, label=purpose)
            senses.plot(
                100 * rows["velocity_fraction"], 100 * rows["angle_fraction"], marker, color=colour, markersize=5
            )
    delays.set(xlabel="mean processing delay (ms)", ylabel="mean mechanical delay (ms)")
    senses.set(xlabel="velocity threshold (%)", ylabel="angle threshold (%)")
    if delays.lines:
        figure.legend(loc="outside upper center", ncols=3)
    return "The profiles of partners with human limits. One acuity sets both thresholds."
