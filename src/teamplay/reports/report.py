"""Writes the report of one run, or of several joined."""

import contextlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from teamplay.core.errors import TeamplayError
from teamplay.core.files import write_whole
from teamplay.games.protocol import Game
from teamplay.games.registry import rebuild
from teamplay.reports.crossplay import FOR_SCALE, Crossplay
from teamplay.reports.joined import Results, read_runs
from teamplay.reports.page import Part, Section, render
from teamplay.reports.run_folder import ALONE, FORMAT_VERSION
from teamplay.reports.sections.contrasts import contrasts, matched_pools
from teamplay.reports.sections.likeness import likeness
from teamplay.reports.sections.paper import beside_the_paper
from teamplay.reports.sections.partners import partners
from teamplay.reports.sections.provenance import cautions, sources
from teamplay.reports.sections.replays import replays
from teamplay.reports.sections.scores import scores
from teamplay.reports.sections.teamwork import teamwork
from teamplay.reports.sections.training import calibration, training
from teamplay.reports.tables import Table, as_text, printable
from teamplay.stats.bootstrap import Estimate


def write_report(runs: Sequence[Path], out: Path) -> dict[str, Any]:
    """Write `report.html`, `summary.json` and `tables/` into `out`, and return the summary."""
    if out.exists() and not out.is_dir():
        raise TeamplayError(f"{out}: not a folder")
    results = read_runs(runs)
    play, about = Crossplay(results.episodes), results.first.description
    warnings = list(cautions(results, play))
    try:
        game = rebuild(about.game.model_dump())
    except TeamplayError as error:
        # Scores stay readable after a change of rules, or without the code of a user's own game.
        game = None
        warnings.append(f"Replays and whatever else needs the game itself are left out, since {error}.")
    sections = _sections(results, play, game)
    tables = [part for section in sections for part in section.parts if isinstance(part, Table)]
    title = ", ".join(dict.fromkeys(run.description.title for run in results.runs.values()))
    summary = {
        "format_version": FORMAT_VERSION,
        "title": title,
        "game": about.game.model_dump(),
        "cautions": warnings,
        "tables": {table.name: table.records() for table in tables},
    }
    page = render(title, _subtitle(results), warnings, sections)
    try:
        _write_tables(out, tables)
        write_whole(out / "report.html", page)
        write_whole(out / "summary.json", json.dumps(summary, indent=1, allow_nan=False) + "\n")
    except OSError as error:
        raise TeamplayError(f"{out}: cannot write the report ({error.strerror})") from None
    return summary


def _sections(results: Results, play: Crossplay, game: Game | None) -> list[Section]:
    published, behaviour = (game.published, game.behaviour) if game else (None, None)
    scale = Crossplay(results.scale[results.scale["pool"] != ALONE])
    contents: dict[str, Iterable[Part]] = {
        "Scores": scores(play, scale),
        "Teamwork": teamwork(results, play, scale),
        "Replays": replays(results) if game else (),
        "Contrasts": contrasts(play),
        "Matched and other pools": matched_pools(play),
        "Beside the paper": beside_the_paper(results, published) if published else (),
        "Partners": partners(results, play),
        "Training": training(results, play),
        "Calibration": calibration(results),
        "Human likeness": likeness(results, behaviour, published) if behaviour else (),
        "Runs": sources(results),
    }
    sections = [
        Section(title, [part for part in parts if not isinstance(part, Table) or part.rows])
        for title, parts in contents.items()
    ]
    return [section for section in sections if section.parts]


def _subtitle(results: Results) -> str:
    descriptions = [run.description for run in results.runs.values()]
    budgets = dict.fromkeys(f"{each.budget} budget" for each in descriptions if each.budget)
    return " \N{MIDDLE DOT} ".join([descriptions[0].game.name, *budgets, f"{len(results.episodes):,} test episodes"])


def _write_tables(out: Path, tables: Sequence[Table]) -> None:
    # An earlier report's tables would pass for this one's. Its summary tells them from files of the user's own.
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        earlier = set(json.loads((out / "summary.json").read_bytes())["tables"])
        for path in (out / "tables").iterdir():
            if path.stem in earlier and path.suffix in (".csv", ".tex"):
                path.unlink()
    for table in tables:
        write_whole(out / "tables" / f"{table.name}.csv", table.csv())
        write_whole(out / "tables" / f"{table.name}.tex", table.latex())


def headline(summary: Mapping[str, Any]) -> pd.DataFrame:
    """The scores as text: a column `method`, then one for each pool, and `all pools` and `alone` where they apply."""
    tables = summary["tables"]
    cells: dict[str, dict[str, str]] = {}

    def enter(method: str, column: str, figure: Mapping[str, float | None]) -> None:
        estimate = Estimate(*(number for number in figure.values() if number is not None))
        cells.setdefault(printable(method), {})[printable(column)] = as_text(estimate)

    for by_pool, overall, note in (("scores", "overall", ""), ("scale", "scale_overall", FOR_SCALE)):
        for row in tables.get(by_pool, ()):
            enter(row["method"] + note, f"with {row['pool']}", row["score"])
        for row in tables.get(overall, ()):
            if len(cells[printable(row["method"] + note)]) > 1:
                enter(row["method"] + note, "all pools", row["score"])
    for row in tables.get("alone", ()):
        enter(row["method"], "alone", row["alone"])
    return pd.DataFrame([{"method": method, **row} for method, row in cells.items()]).fillna("")
