"""Whether pilots play like people."""

import itertools
import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from teamplay.evaluation.likeness import (
    Similarity,
    behaviour_features,
    distance,
    nearer_by,
    similarity,
    standardised_controllers,
    variation,
)
from teamplay.games.protocol import Behaviour, Published
from teamplay.reports.crossplay import mean_over
from teamplay.reports.figures import PALETTE, WIDTH, picture
from teamplay.reports.joined import Results, labelled
from teamplay.reports.page import Part
from teamplay.reports.tables import Cell, Table
from teamplay.stats.bootstrap import Estimate, one_way

PEOPLE, SIMULATED, CONSTRAINED, UNCONSTRAINED = "people", "simulated people", "constrained", "unconstrained"
PILOTS = (CONSTRAINED, UNCONSTRAINED)
INKS = {PEOPLE: PALETTE[2], SIMULATED: PALETTE[3], CONSTRAINED: PALETTE[0], UNCONSTRAINED: PALETTE[1]}
PANELS_ACROSS = 4

Groups = Mapping[str, pd.DataFrame]
Labels = Mapping[str, str]


def likeness(results: Results, behaviour: Behaviour, published: Published | None) -> Iterator[Part]:
    groups, labels = _read_groups(results), behaviour.labels
    if not groups:
        return
    reference = next((name for name in (PEOPLE, SIMULATED) if name in groups), None)
    if PEOPLE not in groups:
        stand_in = " The only figures of people here are the paper's means." if published else ""
        yield f"No people have been recorded for this report.{stand_in}"
    if SIMULATED in groups:
        yield "Simulated people are programs. Likeness to them says nothing of likeness to people."
    if published:
        yield Table(
            "paper_people", "Our pilots against the paper's human means.", _beside_paper(groups, behaviour, published)
        )
    yield _distributions(groups, labels, published)
    means: list[dict[str, Cell]] = [
        {
            "feature": text,
            **{name.replace(" ", "_"): _mean(group, feature, behaviour) for name, group in groups.items()},
        }
        for feature, text in labels.items()
    ]
    yield Table("features", "Each feature's mean, with an interval over controllers.", means, folded=True)
    yield from _measures(groups, labels, reference)
    yield from _distances(groups, reference)
    if published:
        yield published.likeness


def _read_groups(results: Results) -> dict[str, pd.DataFrame]:
    tables = []
    for label, run in results.runs.items():
        for group, path in run.recordings("solo-").items():
            if group in INKS:
                table = behaviour_features(path)
                # The recording says who was a person, whatever its file is called.
                names = np.where(table["person"], PEOPLE, SIMULATED if group == PEOPLE else group)
                tables.append(table.assign(group=names, run=label))
    if not tables:
        return {}
    # Runs with one seed hold the same pilots, and people's recordings get copied from run to run.
    joined = pd.concat(tables, ignore_index=True)
    joined = joined[
        joined["run"] == joined.groupby(list(joined.columns.drop("run")), dropna=False)["run"].transform("first")
    ]
    joined["controller"] = list(map(labelled, joined["controller"], joined["run"]))
    found = {name: joined[joined["group"] == name].drop(columns=["group", "run"]) for name in INKS}
    return {name: rows for name, rows in found.items() if len(rows)}


def _mean(group: pd.DataFrame, feature: str, behaviour: Behaviour) -> Estimate:
    return mean_over(group, "controller", feature).within(-math.inf if feature in behaviour.signed else 0)


def _beside_paper(groups: Groups, behaviour: Behaviour, published: Published) -> list[dict[str, Cell]]:
    rows = []
    for feature, theirs in published.feature_means.items():
        row: dict[str, Cell] = {"feature": behaviour.labels[feature], "paper_people": theirs[PEOPLE]}
        if PEOPLE in groups:
            row["our_people"] = _mean(groups[PEOPLE], feature, behaviour)
        for name in filter(groups.__contains__, PILOTS):
            row |= {f"paper_{name}": theirs[name], f"our_{name}": _mean(groups[name], feature, behaviour)}
        if all(name in groups for name in PILOTS):
            row["closer_to_paper_people"] = _closer(groups, feature, theirs[PEOPLE])
        rows.append(row)
    return rows


def _closer(groups: Groups, feature: str, goal: float) -> str | None:
    samples = [groups[name].groupby("controller")[feature].mean().dropna().to_numpy() for name in PILOTS]
    if not all(map(len, samples)):
        return None
    lead = one_way(lambda first, second: np.abs(second - goal) - np.abs(first - goal), *samples)
    name = CONSTRAINED if lead.value > 0 else UNCONSTRAINED
    return f"{name} (no interval)" if math.isnan(lead.low) else name if lead.sign else f"{name} (within noise)"


def _measures(groups: Groups, labels: Labels, reference: str | None) -> Iterator[Part]:
    base = reference or UNCONSTRAINED
    others = [name for name in PILOTS if name in groups and name != base]
    if base not in groups or not others:
        return
    found = {name: [similarity(groups[name], groups[base], feature) for feature in labels] for name in others}
    rows: list[dict[str, Cell]] = [
        {"feature": text, "group": name, "against": base, **found[name][place]._asdict()}
        for place, text in enumerate(labels.values())
        for name in others
    ]
    caption = "The three measures for each feature. The Wasserstein distance is in pooled deviations."
    yield Table("feature_measures", caption, rows, folded=True)
    if len(others) == len(PILOTS):
        first, second = (np.abs(np.array(found[name]) - Similarity(0, 0, 1)) for name in PILOTS)
        counts: list[dict[str, Cell]] = [
            {"measure": measure.replace("_", " "), CONSTRAINED: int(won), UNCONSTRAINED: int(lost)}
            for measure, won, lost in zip(
                Similarity._fields, (first < second).sum(0), (second < first).sum(0), strict=True
            )
        ]
        yield Table("closer", f"On how many of the {len(labels)} features each group is the closer to {base}.", counts)


def _distances(groups: Groups, reference: str | None) -> Iterator[Part]:
    controllers = standardised_controllers(groups)
    rows: list[dict[str, Cell]] = [
        {"from": first, "to": second, "distance": distance(controllers[first], controllers[second])}
        for first, second in itertools.combinations(groups, 2)
    ]
    yield Table("distances", "Between the groups' centres, on standardised features.", rows)
    if reference and all(name in groups for name in PILOTS):
        lead = nearer_by(controllers[CONSTRAINED], controllers[UNCONSTRAINED], controllers[reference])
        yield Table(
            "nearer",
            "How much nearer constrained pilots lie than unconstrained ones.",
            [{"to": reference, "nearer_by": lead}],
        )
    sizes: list[dict[str, Cell]] = [
        {"group": name, "controllers": len(means), "episodes": len(groups[name]), "variation": variation(means)}
        for name, means in controllers.items()
    ]
    yield Table("variation", "Variation between a group's controllers, in the same unit.", sizes)
    if single := [name for name, means in controllers.items() if len(means) == 1]:
        yield f"With one controller ({', '.join(single)}), intervals leave out how another of that group would differ."


@picture
def _distributions(figure: Figure, groups: Groups, labels: Labels, published: Published | None) -> str:
    down = math.ceil(len(labels) / PANELS_ACROSS)
    height = 0.4 + down * (0.62 + 0.17 * len(groups))
    figure.set_size_inches(WIDTH, height)
    # An even grid needs no layout engine, which would take seconds over this many panels.
    figure.set_layout_engine("none")
    grid = figure.add_gridspec(
        down,
        PANELS_ACROSS,
        left=0.02,
        right=0.98,
        bottom=0.3 / height,
        top=1 - 0.65 / height,
        hspace=3.4 / (1 + len(groups)),
        wspace=0.14,
    )
    human_means = published.feature_means if published else {}
    for place, (feature, text) in enumerate(labels.items()):
        axes = figure.add_subplot(grid[place])
        for row, (name, group) in enumerate(groups.items()):
            if len(values := group[feature].dropna()):
                least, low, middle, high, most = np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95])
                axes.plot([least, most], [row, row], color=INKS[name], linewidth=1)
                axes.plot([low, high], [row, row], color=INKS[name], linewidth=6, solid_capstyle="butt")
                axes.plot(middle, row, "o", color="white", markeredgecolor=INKS[name], markersize=4)
        if feature in human_means:
            axes.axvline(human_means[feature][PEOPLE], color="black", linestyle=":")
        axes.set_ylim(len(groups) - 0.4, -0.6)
        axes.set_title(text, y=1, pad=3)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
    keys = {name: Line2D([], [], color=INKS[name], linewidth=6) for name in groups}
    if human_means:
        keys["the paper's human mean"] = Line2D([], [], color="black", linestyle=":")
    figure.legend(keys.values(), keys, loc="upper center", ncols=len(keys))
    return "Each feature over episodes: the median, the middle half and the middle 90%."
