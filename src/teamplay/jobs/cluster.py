"""Workers on a Ray cluster. Only this machine touches the run's folder."""

import logging
import math
import shutil
import socket
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from teamplay.core.errors import TeamplayError
from teamplay.jobs.job import replace_leaves
from teamplay.jobs.node import Code, Message, Parcel, perform_on_node
from teamplay.jobs.sources import PACKAGE, Source, is_installed, top_package
from teamplay.jobs.task import WORKER_ENVIRONMENT, Task, Worker, remove

ATTEMPTS = 4
CONNECT_SECONDS = 10


@contextmanager
def ray_workers(count: int | None, address: str, modules: Mapping[str, Source]) -> Iterator[list[Worker]]:
    """By default, one worker for each of the cluster's GPUs, or failing those for each of its cores."""
    code = Code(version("jax"), tuple((module, source.fingerprint) for module, source in sorted(modules.items())))
    with ExitStack() as stack:
        stack.enter_context(_connected(address, modules))
        resources = ray.cluster_resources()
        cores, gpus = resources.get("CPU", 0), resources.get("GPU", 0)
        if not (count := count or int(gpus or cores)):
            raise TeamplayError(f"the Ray cluster at {address} has no cores; add nodes, or give a number of workers")
        # Ray does not retry by itself: a new attempt needs the latest checkpoint.
        options = ray.remote(num_cpus=1, num_gpus=gpus and 1 / math.ceil(count / gpus), max_retries=0, max_calls=0)
        remote = options(perform_on_node)
        yield [stack.enter_context(closing(RayWorker(remote, code))) for _ in range(count)]


@contextmanager
def _connected(address: str, modules: Mapping[str, Source]) -> Iterator[None]:
    if ray.is_initialized():
        raise TeamplayError("this process is connected to Ray already; call ray.shutdown() first")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        _copy_own_modules(modules, Path(folder))
        stack.callback(ray.shutdown)
        try:
            _knock(address)
            environment = {"working_dir": folder, "env_vars": WORKER_ENVIRONMENT}
            ray.init(address, runtime_env=environment, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, RayError) as error:
            raise TeamplayError(f"cannot connect to Ray at {address}: {' '.join(str(error).split())}") from None
        yield


def _knock(address: str) -> None:
    """Ray itself keeps trying a dead address for minutes."""
    if address != "auto":
        host, _, port = address.rpartition(":")
        if not (host and "/" not in host and port.isdecimal() and int(port) < 2**16):
            raise TeamplayError(f"the Ray address {address!r} is neither HOST:PORT nor auto")
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()


def _copy_own_modules(modules: Mapping[str, Source], folder: Path) -> None:
    """Gather the user's files for the nodes. What is installed here must be installed there."""
    for module, source in modules.items():
        if top_package(module) != PACKAGE and not is_installed(source.file):
            stem = folder.joinpath(*module.split("."))
            copy = stem / "__init__.py" if source.file.name == "__init__.py" else stem.with_suffix(".py")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.file, copy)


class RayWorker:
    """A thread that sends one task at a time to the cluster, and files what comes back."""

    def __init__(self, remote: Any, code: Code) -> None:
        self._remote, self._code = remote, code
        self._thread = ThreadPoolExecutor(1)
        self._share: float | None = None
        self._stream: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def start(self, task: Task) -> Future[None]:
        self._share = None
        return self._thread.submit(self._perform, task)

    def share(self) -> float | None:
        return self._share

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._stream is not None:
                ray.cancel(self._stream, force=True)
        self._thread.shutdown()

    def _perform(self, task: Task) -> None:
        pickled = ray.cloudpickle.dumps(replace(task, arguments=replace_leaves(task.arguments, Path, Parcel.pack)))
        for _ in range(ATTEMPTS):
            with self._lock:
                if self._closed:
                    return
                self._stream = self._remote.remote(self._code, pickled, Parcel.pack(task.scratch))
            try:
                for reference in self._stream:
                    self._receive(ray.get(reference), task)
                return
            except RayTaskError as error:
                raise error.cause from error
            except RayError as error:
                loss = type(error).__name__
        raise TeamplayError(f"its worker or node was lost {ATTEMPTS} times ({loss}); run again to carry on")

    def _receive(self, message: Message, task: Task) -> None:
        if message.scratch is not None:
            # Swapped in whole: a kill must not leave a mixture of two checkpoints.
            arriving = task.partial / "arriving"
            remove(arriving)
            new = message.scratch.unpack(arriving)
            task.scratch.rename(arriving / "old")
            new.rename(task.scratch)
            remove(arriving)
        if message.results is not None:
            message.results.unpack(task.partial)
        if message.share is not None:
            self._share = message.share
