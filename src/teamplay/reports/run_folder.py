"""The files of a run that a report reads, checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow
from pydantic import BaseModel, ValidationError

from teamplay.core.errors import TeamplayError
from teamplay.core.files import read_text
from teamplay.recordings.files import SUFFIX

FORMAT_VERSION = 1
SELF, ALONE = "self", "alone"
"""The pools of an agent with its own copy, and with nobody."""

_EPISODES = {
    **dict.fromkeys(["method", "pool", "partner", "partner_id", "overlap"], str),
    **dict.fromkeys(["replicate", "seat", "seed"], int),
    **dict.fromkeys(["score", "length", "work_share"], float),
    "constrained": bool,
}
TRAITS = ["processing_ms", "mechanical_ms", "velocity_fraction", "angle_fraction"]
COLUMNS: dict[str, dict[str, type]] = {
    "episodes": _EPISODES,
    "scale": _EPISODES,
    "curves": {"agent": str, "method": str, "kind": str, "steps": int, "validation": float, "guided": bool},
    "partners": {"partner": str, "pool": str, "purpose": str, **dict.fromkeys(TRAITS, float)},
    "solo": {"group": str, "pilot": str, "seed": int, "score": float},
    "calibration": {"agent": str, "steps": int, "seed": int, "score": float},
}
"""By table, what a report needs of it. Only `episodes` has to exist."""


class Stamp(BaseModel):
    format_version: int


class GameDescription(BaseModel):
    name: str
    rules_version: int
    settings: dict[str, Any]


class Description(Stamp):
    """The contents of `run.json`."""

    command: Literal["run", "evaluate"]
    title: str
    budget: str | None
    seed: int
    game: GameDescription
    shared_pools: bool
    """Whether a method's replicates were trained with one pool of partners."""
    versions: dict[str, str]


@dataclass(frozen=True)
class Run:
    folder: Path
    description: Description
    tables: dict[str, pd.DataFrame]
    """All those of `COLUMNS`; one that the run lacks is empty."""

    def recordings(self, prefix: str) -> dict[str, Path]:
        """The recordings whose names start with `prefix`, by the rest of the name."""
        paths = sorted((self.folder / "recordings").glob(f"{prefix}*{SUFFIX}"))
        return {path.stem.removeprefix(prefix): path for path in paths}


def read_run(folder: Path) -> Run:
    if not folder.is_dir():
        raise TeamplayError(f"{folder}: no such folder")
    if not (folder / "run.json").is_file():
        raise TeamplayError(f"{folder}: not the folder of a finished run (it has no run.json)")
    description = _read_description(folder / "run.json")
    tables = {name: _read_table(folder / f"{name}.parquet", columns) for name, columns in COLUMNS.items()}
    if tables["episodes"].empty:
        raise TeamplayError(f"{folder / 'episodes.parquet'}: missing, or it holds no episodes")
    return Run(folder, description, tables)


def _read_description(path: Path) -> Description:
    text = read_text(path)
    try:
        if (version := Stamp.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise TeamplayError(f"{path}: format version {version} needs a newer teamplay")
        return Description.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise TeamplayError(f"{path}: damaged ({cause})") from None


def _read_table(path: Path, columns: dict[str, type]) -> pd.DataFrame:
    try:
        table = pd.read_parquet(path) if path.exists() else pd.DataFrame()
    except (pyarrow.ArrowException, OSError):
        raise TeamplayError(f"{path}: damaged, or not a Parquet file") from None
    if table.empty:
        table = pd.DataFrame(columns=list(columns))
    for name, kind in columns.items():
        if name not in table:
            raise TeamplayError(f"{path}: it has no column {name!r}")
        try:
            table[name] = table[name].astype(object).fillna("").astype(str) if kind is str else table[name].astype(kind)
        except (ValueError, TypeError):
            raise TeamplayError(
                f"{path}: the column {name!r} holds a value that is not of type {kind.__name__}"
            ) from None
    if "score" in columns and not np.isfinite(table["score"]).all():
        raise TeamplayError(f"{path}: a score is missing or infinite")
    return table
