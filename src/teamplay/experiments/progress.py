"""Shows how far a run has come: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import jax
from rich import progress as bars
from rich.console import Console

from teamplay.experiments.resolve import Resolved
from teamplay.jobs.graph import Progress

LOG_SECONDS = 15.0


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"


def _in_words(progress: Progress) -> str:
    left = "" if not progress.seconds_left else f", about {duration(progress.seconds_left)} left"
    running = ", ".join(progress.running[:2]) + (", ..." if len(progress.running) > 2 else "")
    return f"{progress.share:4.0%}  {progress.done}/{progress.total} jobs{left}  {running}".rstrip()


@contextmanager
def progress_bar(resolved: Resolved, shown: bool, ray: str | None) -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
    device = f"Ray at {ray}" if ray else jax.devices()[0].device_kind
    console.print(f"{resolved.title}, budget {resolved.budget}, seed {resolved.experiment.seed}; device: {device}")
    columns = bars.BarColumn(20), bars.TimeElapsedColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, due = bar.add_task("", total=1.0), 0.0

        def tell(progress: Progress) -> None:
            nonlocal due
            bar.update(task, completed=progress.share, description=_in_words(progress))
            if not console.is_terminal and (time.monotonic() >= due or progress.done == progress.total):
                due = time.monotonic() + LOG_SECONDS
                console.print(_in_words(progress), soft_wrap=True)

        yield tell
