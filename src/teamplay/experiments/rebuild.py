"""Reports on runs that exist already."""

from collections.abc import Sequence
from pathlib import Path

from teamplay.experiments.folder import occupy
from teamplay.experiments.run import Result
from teamplay.reports.report import write_report


def rebuild_report(runs: Sequence[Path], out: Path | None) -> Result:
    folder = out or (runs[0] if len(runs) == 1 else Path("runs/report"))
    if len(runs) == 1 and folder.resolve() == runs[0].resolve():
        return Result(folder, write_report(runs, folder))
    with occupy(folder, "report"):
        return Result(folder, write_report(runs, folder))
