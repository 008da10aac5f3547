"""Finds the original engines' traces, which are not part of the project."""

import gzip
import json
import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("TEAMPLAY_REFERENCE", Path(__file__).parents[3] / "shared" / "reference"))


def traces(*folders):
    """Parameters for a test that replays every trace in `folders`, or one skipped parameter if there is none."""
    paths = [path for folder in folders for path in sorted((ROOT / folder).rglob("*.jsonl.gz"))]
    if not paths:
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"no traces in $TEAMPLAY_REFERENCE/{folders[0]}"))]
    return [pytest.param(path, id=path.name.removesuffix(".jsonl.gz")) for path in paths]


def read_trace(path):
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]
