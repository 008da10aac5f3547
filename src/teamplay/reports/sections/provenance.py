"""Where the figures come from, and what a reader must know before trusting them."""

import json
from collections.abc import Iterator

from teamplay.reports.crossplay import Crossplay
from teamplay.reports.joined import Results
from teamplay.reports.page import Part
from teamplay.reports.run_folder import SELF
from teamplay.reports.tables import Cell, Table

FEW = 5
"""With fewer replicates or partners, intervals are wide and rest on the scores being roughly normal."""


def cautions(results: Results, play: Crossplay) -> Iterator[str]:
    shapes = {
        method: (len(tables[0]), max(table.shape[1] for table in tables))
        for method in play.methods
        for tables in [play.tables(method, play.test_pools(method))]
    }
    if single := [method for method, (replicates, partners) in shapes.items() if replicates == 1 < partners]:
        yield (
            f"One replicate of {', '.join(single)}: its intervals cover the choice of partners only. They leave out "
            "how another training run would differ, so they describe this agent and not its method."
        )
    if single := [method for method, shape in shapes.items() if shape == (1, 1)]:
        yield (
            f"One replicate of {', '.join(single)}, with one partner: its intervals cover the test seeds only. They "
            "leave out how another training run or another partner would differ."
        )
    if any(1 < size < FEW for shape in shapes.values() for size in shape):
        yield f"Some intervals rest on fewer than {FEW} replicates or partners, and are rough."
    shared = [label for label, run in results.runs.items() if run.description.shared_pools]
    if any(
        shapes[method][0] > 1 for method in results.episodes["method"][results.episodes["run"].isin(shared)].unique()
    ):
        yield "A method's replicates share its training pool, so intervals leave out the luck of that pool."
    if (results.episodes["base_pool"] == SELF).any():
        yield "The pool 'self' is an agent with its own copy. That score says nothing of play with a stranger."
    if any(play.familiar(*key) for key in play.rows):
        yield "Some partners, listed below, share something with an agent's training. Those scores are not zero-shot."
    yield from _between_runs(results, play)


def _between_runs(results: Results, play: Crossplay) -> Iterator[str]:
    settings = [run.description.game.settings for run in results.runs.values()]
    names = dict.fromkeys(name for each in settings for name in each)
    if differing := [name for name in names if any(each.get(name) != settings[0].get(name) for each in settings)]:
        yield f"The runs differ in the game's {', '.join(differing)}, so their scores are not on one scale."
    if len({tuple(play.test_pools(method)) for method in play.methods}) > 1:
        yield "The methods did not all meet the same pools, so their overall scores cannot be ranked."
    seeds = results.episodes.groupby(["pool", "run"])["seed"].agg(frozenset)
    if (seeds.groupby("pool").nunique() > 1).any():
        yield "The runs met the same partners on different seeds, which adds noise to contrasts between them."


def sources(results: Results) -> Iterator[Part]:
    rows: list[dict[str, Cell]] = [
        {
            "run": label or None,
            "command": about.command,
            "budget": about.budget,
            "seed": str(about.seed),
            "game_settings": ", ".join(f"{name} = {json.dumps(value)}" for name, value in about.game.settings.items()),
            "versions": ", ".join(f"{package} {version}" for package, version in about.versions.items()),
        }
        for label, run in results.runs.items()
        for about in [run.description]
    ]
    yield Table("runs", "What this report was made from.", rows)
    yield "Every table is also in summary.json, and in the folder tables as CSV and as LaTeX."
