"""Benchmarks by name."""

from collections.abc import Iterator, Sequence

from teamplay.benchmarks.harness import Row
from teamplay.core.errors import unknown
from teamplay.core.imports import import_object

BENCHMARKS = {
    "lander-sim": "teamplay.benchmarks.lander:simulation",
    "lander-train": "teamplay.benchmarks.lander:training",
    "grid-sim": "teamplay.benchmarks.grid_sim:simulation",
    "grid-train": "teamplay.benchmarks.grid_train:training",
}


def measure(names: Sequence[str]) -> Iterator[Row]:
    for name in names:
        if name not in BENCHMARKS:
            raise unknown("benchmark", name, BENCHMARKS)
    for name in names or BENCHMARKS:
        yield from import_object(BENCHMARKS[name])()
