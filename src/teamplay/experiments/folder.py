"""The folder that results go to. It never mixes two sets of results, and never loses one."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from teamplay.core.errors import TeamplayError
from teamplay.core.files import write_whole
from teamplay.games.protocol import Game
from teamplay.games.registry import describe
from teamplay.jobs.lock import claim
from teamplay.reports.report import write_report
from teamplay.reports.run_folder import FORMAT_VERSION

JOBS, EARLIER, DESCRIPTION, MARKER = "jobs", "earlier", "run.json", ".teamplay"
TABLES = ("episodes", "scale", "solo", "curves", "partners", "calibration")
# The description moves last, so a move that was cut short is taken up again.
RESULTS = (
    *("agents", "tensorboard", "tables", "report.html", "summary.json", "experiment.toml"),
    *(f"{name}.parquet" for name in TABLES),
    # Recordings of people, which users add, stay where they are.
    *("recordings/crossplay-*.recording", "recordings/solo-*constrained.recording"),
    DESCRIPTION,
)


@contextmanager
def occupy(folder: Path, command: str) -> Iterator[None]:
    """Hold `folder` for `command`, unless that would displace files that it did not write."""
    if (folder / MARKER).is_file():
        if (owner := (folder / MARKER).read_text().strip()) != command:
            raise TeamplayError(f"{folder}: holds the results of `teamplay {owner}`; choose another folder")
    elif taken := _found(folder, JOBS, EARLIER, *RESULTS):
        raise TeamplayError(f"{folder}: already holds {taken[0]}, which teamplay did not write; choose another folder")
    with claim(folder):
        try:
            write_whole(folder / MARKER, command)
            yield
        except OSError as error:
            raise TeamplayError(f"{error.filename or folder}: {error.strerror}") from error


def publish(folder: Path, files: Mapping[str, bytes], game: Game, **about: Any) -> dict[str, Any]:
    """Write `files` and their report, and return its summary. Other results that were there move to `earlier/N`."""
    contents = hashlib.sha256()
    for name in sorted(files):
        contents.update(name.encode() + files[name])
    versions = {package: version(package) for package in ("teamplay", "jax", "numpy")}
    facts = {**about, "game": describe(game), "versions": versions, "contents": contents.hexdigest()[:16]}
    description = json.dumps({"format_version": FORMAT_VERSION, **facts}, indent=1).encode()
    if not (folder / DESCRIPTION).exists() or (folder / DESCRIPTION).read_bytes() != description:
        _set_aside(folder)
    for name, content in {DESCRIPTION: description, **files}.items():
        write_whole(folder / name, content)
    return write_report([folder], folder)


def _found(folder: Path, *patterns: str) -> list[Path]:
    return [path.relative_to(folder) for pattern in patterns for path in folder.glob(pattern)]


def _set_aside(folder: Path) -> None:
    moving = folder / EARLIER / ".moving"
    for name in _found(folder, *RESULTS):
        (moving / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).replace(moving / name)
    if moving.exists():
        moving.rename(next(path for n in itertools.count(1) if not (path := moving.with_name(str(n))).exists()))
