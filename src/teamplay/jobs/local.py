"""Workers on this machine: long-lived processes, in which compiled functions stay cached from job to job."""

import functools
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import loky

from teamplay.core.errors import TeamplayError
from teamplay.jobs.sources import Source, read_source
from teamplay.jobs.task import WORKER_ENVIRONMENT, Task, Worker

# loky replaces a worker that has grown by this many bytes. Its default is less than a few compiled functions take.
ENVIRONMENT = WORKER_ENVIRONMENT | {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}

_to_parent: Connection


@contextmanager
def local_workers(count: int | None, modules: Mapping[str, Source]) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        yield [stack.enter_context(closing(LocalWorker(modules))) for _ in range(count or loky.cpu_count())]


class LocalWorker:
    """A pool of one, so that the graph chooses which process gets a job. The process starts with its first task."""

    def __init__(self, modules: Mapping[str, Source]) -> None:
        self._modules = tuple(modules.items())
        self._ours, self._theirs = Pipe()
        self._share: float | None = None
        self._pool = loky.ProcessPoolExecutor(1, initializer=_settle, initargs=(self._theirs,), env=ENVIRONMENT)

    def start(self, task: Task) -> Future[None]:
        self.share()  # Drops what the last task left in the pipe.
        self._share = None
        return self._pool.submit(_perform, task, self._modules)

    def share(self) -> float | None:
        while self._ours.poll():
            self._share = self._ours.recv()
        return self._share

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._ours.close()
        self._theirs.close()


def _settle(to_parent: Connection) -> None:
    global _to_parent
    _to_parent = to_parent
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.path.append(str(Path.cwd()))
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    # The parent never writes, so the pipe stirs only when its end closes.
    _to_parent.poll(None)
    os._exit(1)


def _perform(task: Task, modules: tuple[tuple[str, Source], ...]) -> None:
    _refuse_edits(modules)
    task.perform(_to_parent.send)


@functools.cache
def _refuse_edits(modules: tuple[tuple[str, Source], ...]) -> None:
    """A worker that starts late may import newer code than the keys were made from."""
    for module, source in modules:
        if read_source(module, source.file) != source:
            raise TeamplayError(f"{source.file} was edited during the run; run again to use the new code")
