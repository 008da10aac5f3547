"""A job that is ready to run, and what every kind of worker has in common."""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from loky.process_executor import TerminatedWorkerError

from teamplay.core.errors import TeamplayError
from teamplay.jobs.job import Workspace

REPORT_SECONDS = 0.2

WORKER_ENVIRONMENT = {
    # One thread each: sums differ in their last bits with the number of threads.
    "PJRT_NPROC": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Otherwise the first worker takes most of a GPU's memory.
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}


@dataclass(frozen=True)
class Task:
    function: Callable[..., None]
    arguments: Mapping[str, Any]
    """With a `Path` for each `Output`."""
    result: Path
    """The folder that exists once the job is done, and only then."""

    @property
    def partial(self) -> Path:
        return self.result.with_name(f"{self.result.name}.partial")

    @property
    def draft(self) -> Path:
        return self.partial / "results"

    @property
    def scratch(self) -> Path:
        return self.partial / "scratch"

    def prepare(self) -> None:
        """Keep an earlier attempt's checkpoints, and drop its results."""
        remove(self.draft)
        self.draft.mkdir(parents=True)
        self.scratch.mkdir(exist_ok=True)

    def perform(self, report: Callable[[float], None]) -> None:
        """Call the function. However often it tells its progress, `report` hears it a few times a second."""
        due = 0.0

        def progress(share: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + REPORT_SECONDS
                report(min(max(float(share), 0.0), 1.0))

        self.function(Workspace(self.draft, self.scratch, progress), **self.arguments)

    def publish(self) -> None:
        # Flushed first, so that a power cut cannot leave a finished folder with empty files.
        for path in files_in(self.draft):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        self.draft.rename(self.result)


class Worker(Protocol):
    """Runs one task at a time."""

    def start(self, task: Task) -> Future[None]:
        """Begin to fill `task.draft`."""

    def share(self) -> float | None:
        """The progress that the current task last reported."""


def files_in(path: Path) -> list[Path]:
    """Every file under a folder, or the one file that `path` is."""
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


@contextmanager
def in_one_line(subject: object) -> Iterator[None]:
    """Name `subject` in errors. A killed worker or a full disk is no fault in the code, so it needs no traceback."""
    try:
        yield
    except TeamplayError as error:
        raise TeamplayError(f"{subject}: {' '.join(str(error).splitlines())}") from None
    except TerminatedWorkerError:
        raise TeamplayError(
            f"{subject}: its worker was killed, perhaps for lack of memory; run again to carry on, "
            "with fewer workers if need be"
        ) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise TeamplayError(f"{subject}: the disk is full; make room, then run again to carry on") from None
        error.add_note(f"in {subject}")
        raise
