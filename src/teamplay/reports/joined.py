"""Several runs as one set of tables.

A method that is in more than one run stays apart, as `METHOD (RUN)`, since its settings may differ. So does a pool,
unless its partners and the game's settings are the same in all of them.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from teamplay.core.errors import TeamplayError
from teamplay.reports.run_folder import ALONE, COLUMNS, SELF, Run, read_run


@dataclass(frozen=True)
class Results:
    runs: dict[str, Run]
    """By label. A single run has the label "", so that its report does not depend on where it lies."""
    episodes: pd.DataFrame
    """With `run`, and with the names that the run itself used as `base_method` and `base_pool`. So is `scale`."""
    scale: pd.DataFrame
    curves: pd.DataFrame
    partners: pd.DataFrame
    solo: pd.DataFrame
    calibration: pd.DataFrame

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))


def labelled(name: str, run: str) -> str:
    return f"{name} ({run})" if run else name


def read_runs(folders: Sequence[Path]) -> Results:
    if not folders:
        raise TeamplayError("a report needs at least one run folder")
    distinct = {Path(folder).resolve(): Path(folder) for folder in folders}
    runs = dict(zip(_labels(list(distinct)), map(read_run, distinct.values()), strict=True))
    _check_one_game(list(runs.values()))
    tables = {name: _stacked(runs, name) for name in COLUMNS}
    for name in ("episodes", "scale"):
        tables[name] = _with_partner_keys(tables[name])

    episodes = tables["episodes"]
    methods = Counter(episodes.drop_duplicates(["run", "method"])["method"])
    repeated = [method for method, count in methods.items() if count > 1]
    pools = _pool_labels(runs, episodes)
    for name in ("episodes", "scale", "partners"):
        table = tables[name]
        table["pool"] = [pools.get(key, key[1]) for key in zip(table["run"], table["pool"], strict=True)]
    for name in ("episodes", "scale", "curves"):
        table = tables[name]
        apart = table["method"].isin(repeated)
        table.loc[apart, "method"] = list(map(labelled, table["method"][apart], table["run"][apart]))
    scale = tables["scale"]
    tables["scale"] = scale[scale["run"] == scale.groupby(["method", "pool"])["run"].transform("first")]
    return Results(runs, **tables)


def _labels(folders: list[Path]) -> list[str]:
    if len(folders) == 1:
        return [""]
    for names in ([each.name for each in folders], [f"{each.parent.name}/{each.name}" for each in folders]):
        if len(set(names)) == len(names):
            return names
    return [f"run {number}" for number in range(1, len(folders) + 1)]


def _check_one_game(runs: list[Run]) -> None:
    def game_of(run: Run) -> str:
        return f"{run.description.game.name} (rules version {run.description.game.rules_version})"

    for run in runs[1:]:
        if game_of(run) != game_of(runs[0]):
            raise TeamplayError(
                f"one report cannot hold different games: {runs[0].folder} is for {game_of(runs[0])}, "
                f"and {run.folder} for {game_of(run)}"
            )


def _stacked(runs: dict[str, Run], name: str) -> pd.DataFrame:
    tables = [run.tables[name].assign(run=label) for label, run in runs.items()]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def _with_partner_keys(table: pd.DataFrame) -> pd.DataFrame:
    # Each replicate's own copy stands in one column, since no other replicate meets it.
    known = table["partner_id"].where(table["partner_id"] != "", table["partner"])
    keys = known.mask(table["pool"].isin([SELF, ALONE]), table["pool"])
    return table.assign(partner_id=keys, base_method=table["method"], base_pool=table["pool"])


def _pool_labels(runs: dict[str, Run], episodes: pd.DataFrame) -> dict[tuple[str, str], str]:
    """By run and pool. Each version of a pool is named after the first run that has it."""
    versions: dict[str, dict[tuple[str, frozenset[str]], list[str]]] = defaultdict(lambda: defaultdict(list))
    for (run, pool), rows in episodes.groupby(["run", "pool"], sort=False):
        game = runs[str(run)].description.game.model_dump_json()
        versions[str(pool)][game, frozenset(rows["partner_id"])].append(str(run))
    return {
        (run, pool): labelled(pool, holders[0])
        for pool, found in versions.items()
        if len(found) > 1
        for holders in found.values()
        for run in holders
    }
