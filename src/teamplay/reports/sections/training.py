"""How training went: solo pilots, learning curves, and what a validation can tell."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from teamplay.reports.crossplay import Crossplay, mean_over
from teamplay.reports.figures import SHADE, WIDTH, colours, label, picture
from teamplay.reports.joined import Results, labelled
from teamplay.reports.page import Part
from teamplay.reports.tables import Cell, Table, as_text
from teamplay.stats.calibration import POWER, detectable_gain, detection_rates

KINDS = {"pilot": "solo pilots", "partner": "partners", "teammate": "teammates"}
MOST_PLAIN_CURVES = 8
SEED_COUNTS = (5, 10, 20, 30, 50, 75)


def training(results: Results, play: Crossplay) -> Iterator[Part]:
    curves = results.curves[results.curves["kind"].isin(KINDS)]
    if len(curves):
        yield _curves(curves, colours([*play.methods, *curves["method"]]))
        yield Table(
            "training", "Validation scores. They chose the agents, so they flatter them.", _ends(curves), folded=True
        )
    yield Table("solo", "Mean return of pilots that hold every control.", _solo(results.solo))


def _solo(solo: pd.DataFrame) -> list[dict[str, Cell]]:
    return [
        {
            "group": labelled(str(group), str(run)),
            "pilots": rows["pilot"].nunique(),
            "episodes": len(rows),
            "return": mean_over(rows, "pilot", "score"),
        }
        for (run, group), rows in solo.groupby(["run", "group"], sort=False)
    ]


def _ends(curves: pd.DataFrame) -> list[dict[str, Cell]]:
    rows: list[dict[str, Cell]] = []
    for (kind, method), points in curves.groupby(["kind", "method"], sort=False):
        agents = points.sort_values("steps", kind="stable").groupby(["run", "agent"])
        best = points[~points["guided"]].groupby(["run", "agent"])["validation"].max()
        rows.append(
            {
                "kind": str(kind),
                "method": str(method),
                "agents": agents.ngroups,
                "median_steps": int(agents["steps"].max().median()),
                "mean_first": float(agents["validation"].first().mean()),
                "mean_last": float(agents["validation"].last().mean()),
                "mean_best": float(best.mean()),
            }
        )
    return rows


@picture
def _curves(figure: Figure, curves: pd.DataFrame, palette: dict[str, str]) -> str:
    kinds = [kind for kind in KINDS if (curves["kind"] == kind).any()]
    figure.set_size_inches(WIDTH, 3.3)
    panels = figure.subplots(1, len(kinds), sharey=True, squeeze=False)[0]
    curves = curves.sort_values("steps", kind="stable").assign(millions=lambda table: table["steps"] / 1e6)
    for axes, kind in zip(panels, kinds, strict=True):
        points = curves[curves["kind"] == kind]
        agents = points.groupby(["run", "agent"]).ngroups
        for method, rows in points.groupby("method", sort=False):
            _draw_curves(axes, rows, palette[str(method)], crowded=agents > MOST_PLAIN_CURVES)
        if points["guided"].any():
            axes.axvspan(0, points["millions"][points["guided"]].max(), color=SHADE, zorder=0)
        axes.autoscale_view()
        axes.set(title=f"{KINDS[kind]} ({agents})", xlabel="steps (millions)")
        axes.grid(axis="y")
    panels[0].set_ylabel("validation score")
    shown = [method for method in palette if (curves["method"] == method).any()]
    keys = [Line2D([], [], color=palette[method]) for method in shown]
    figure.legend(keys, map(label, shown), loc="outside upper center", ncols=5)
    shaded = " Training still had guidance in the shaded part." if curves["guided"].any() else ""
    crowded = (curves.drop_duplicates(["run", "agent"])["kind"].value_counts() > MOST_PLAIN_CURVES).any()
    medians = " Bold lines are medians, in which an agent that has stopped keeps its last score." if crowded else ""
    return f"Learning curves, a line for each agent.{medians}{shaded}"


def _draw_curves(axes: Axes, points: pd.DataFrame, colour: str, crowded: bool) -> None:
    values = points[["millions", "validation"]].to_numpy()
    lines = [values[rows] for rows in points.groupby(["run", "agent"]).indices.values()]
    axes.add_collection(LineCollection(lines, colors=colour, alpha=0.15 if crowded else 0.9, linewidth=1.2))
    if crowded:
        steps = np.unique(values[:, 0])
        median = np.median([np.interp(steps, *line.T) for line in lines], axis=0)
        axes.plot(steps, median, color=colour, linewidth=2, zorder=3)


def calibration(results: Results) -> Iterator[Part]:
    snapshots = [
        rows.pivot_table("score", "steps", "seed").dropna(axis=1).to_numpy()
        for _, rows in results.calibration.groupby(["run", "agent"])
    ]
    seeds = min((table.shape[1] for table in snapshots), default=0)
    if seeds < 2:
        return
    gains = np.vstack([np.diff(table[:, :seeds], axis=0) for table in snapshots])
    gains = gains[gains.mean(1) > 0]
    if not len(gains):
        return
    noise = float(np.median(gains.std(1, ddof=1)))
    yield (
        f"Snapshots of teammates were played on {seeds} validation seeds. Improvements from one snapshot to the next: "
        f"{len(gains)}, with a median of {as_text(float(np.median(gains.mean(1))))} and a typical seed-to-seed "
        f"deviation of {as_text(noise)}. A gain is detectable if a one-tailed paired t-test at 5% finds it "
        f"{POWER:.0%} of the time."
    )
    rows: list[dict[str, Cell]] = [
        {
            "seeds": size,
            "smallest_detectable_gain": detectable_gain(noise, size),
            "share_of_improvements_found": float(detection_rates(gains, size).mean()),
        }
        for size in [*(size for size in SEED_COUNTS if size < seeds), seeds]
    ]
    yield Table("calibration", "How many validation seeds tell an improvement from noise.", rows)
