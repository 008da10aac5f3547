"""Runs jobs in the order of their needs, and never one whose results exist."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from graphlib import TopologicalSorter
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import NamedTuple

from teamplay.core.errors import TeamplayError
from teamplay.jobs.job import Job
from teamplay.jobs.keys import Keys
from teamplay.jobs.local import local_workers
from teamplay.jobs.progress import Meter, Progress
from teamplay.jobs.sources import Source
from teamplay.jobs.task import Task, Worker, files_in, in_one_line, remove

__all__ = ["Progress", "finished", "in_order", "run_jobs"]

TELL_SECONDS = 0.5
# A worker keeps to the function that it has compiled, unless another job heads a chain this many times as long.
LOYALTY = 2


def in_order(targets: Iterable[Job]) -> list[Job]:
    """The targets and all that they need, each once, dependencies first."""
    jobs: dict[str, Job] = {}
    met = list(targets)
    for job in met:
        if job.name not in jobs:
            met += job.needs
        first = jobs.setdefault(job.name, job)
        if (first.function, first.arguments) != (job.function, job.arguments):
            raise ValueError(f"two different jobs are named {job.name}")
    order = TopologicalSorter({job: job.needs for job in jobs.values()}).static_order()
    return [jobs[job.name] for job in order]


def finished(targets: Iterable[Job], folder: Path) -> set[Job]:
    """The jobs that `run_jobs` is sure to reuse. Writes nothing."""
    keys = Keys(folder)
    results: dict[Job, Path] = {}
    for job in in_order(targets):
        with in_one_line(f"job {job.name}"):
            if all(need in results for need in job.needs) and (result := keys.task(job, results).result).is_dir():
                results[job] = result
    return set(results)


def run_jobs(
    targets: Iterable[Job],
    folder: Path,
    *,
    workers: int | None = None,
    ray_address: str | None = None,
    tell: Callable[[Progress], None] | None = None,
) -> dict[Job, Path]:
    """Run what is missing under `folder`, and return the result folder of every job.

    The first failure stops all workers. Finished jobs and checkpoints stay, so the same call carries on.
    """
    if workers is not None and workers < 1:
        raise TeamplayError(f"workers must be at least 1, not {workers}")
    jobs, keys = in_order(targets), Keys(folder)
    # All source is read now, as the workers are about to import it: an edit during the run changes no key.
    modules = {module: source for job in jobs for module, source in keys.sources(job).items()}
    modules.pop("__main__", None)  # Workers never import the script: what it defines travels with each task.
    hired = local_workers(workers, modules) if ray_address is None else _ray_workers(workers, ray_address, modules)
    with hired as team:
        return _Schedule(jobs, keys, team).run(tell or (lambda progress: None))


def _ray_workers(
    count: int | None, address: str, modules: Mapping[str, Source]
) -> AbstractContextManager[list[Worker]]:
    if find_spec("ray") is None:
        raise TeamplayError('Ray is not installed; install teamplay with its extra: pip install ".[ray]"')
    # Under `uv run`, Ray would look for a uv project among the few files that the nodes are sent.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    # Each try waits half a minute, and Ray would make twenty at a port where something else listens.
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")
    from teamplay.jobs.cluster import ray_workers

    return ray_workers(count, address, modules)


class _Running(NamedTuple):
    job: Job
    task: Task
    worker: Worker


class _Schedule:
    def __init__(self, jobs: list[Job], keys: Keys, team: list[Worker]) -> None:
        self.keys = keys
        self.meter = Meter(jobs)
        self.chains = _chain_seconds(jobs)
        self.sorter = TopologicalSorter({job: job.needs for job in jobs})
        self.idle = list(team)
        self.last_function: dict[Worker, Callable[..., None]] = {}
        self.ready: dict[Job, Task] = {}
        self.running: dict[Future[None], _Running] = {}
        self.results: dict[Job, Path] = {}

    def run(self, tell: Callable[[Progress], None]) -> dict[Job, Path]:
        self.sorter.prepare()
        due = 0.0
        while True:
            self.find_ready()
            while self.idle and self.ready:
                self.start(*max(product(self.idle, self.ready), key=self.urgency))
            if time.monotonic() >= due or not self.running:
                due = time.monotonic() + TELL_SECONDS
                tell(self.meter.read(self.results, {job: worker.share() for job, _, worker in self.running.values()}))
            if not self.running:
                return self.results
            ended = wait(self.running, max(due - time.monotonic(), 0), FIRST_COMPLETED).done
            # Successes first, so that a failure beside them does not lose them.
            for future in sorted(ended, key=lambda future: future.exception() is not None):
                self.collect(future)

    def find_ready(self) -> None:
        while jobs := self.sorter.get_ready():
            for job in jobs:
                with in_one_line(f"job {job.name}"):
                    task = self.keys.task(job, self.results)
                if task.result.is_dir():
                    self.finish(job, task)
                else:
                    self.ready[job] = task

    def urgency(self, pair: tuple[Worker, Job]) -> float:
        worker, job = pair
        return self.chains[job] * (LOYALTY if self.last_function.get(worker) is job.function else 1)

    def start(self, worker: Worker, job: Job) -> None:
        task = self.ready.pop(job)
        self.idle.remove(worker)
        self.last_function[worker] = job.function
        with in_one_line(f"job {job.name}"):
            task.prepare()
            self.meter.started(job, resumed=bool(files_in(task.scratch)))
            self.running[worker.start(task)] = _Running(job, task, worker)

    def collect(self, future: Future[None]) -> None:
        job, task, worker = self.running.pop(future)
        with in_one_line(f"job {job.name}"):
            future.result()
            task.publish()
        self.finish(job, task)
        self.idle.insert(0, worker)  # On a tie, a worker that is warm goes before one that has yet to start.

    def finish(self, job: Job, task: Task) -> None:
        remove(task.partial)
        self.results[job] = task.result
        self.sorter.done(job)


def _chain_seconds(jobs: list[Job]) -> Mapping[Job, float]:
    """For each job, the longest chain of work that starts with it."""
    chains = {job: job.cost.seconds for job in jobs}
    for job in reversed(jobs):
        for need in job.needs:
            chains[need] = max(chains[need], need.cost.seconds + chains[job])
    return chains
