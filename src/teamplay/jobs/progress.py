"""How far a graph has come, and how long the rest will take."""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from teamplay.jobs.job import Job


class Progress(NamedTuple):
    done: int
    total: int
    share: float
    """Of the estimated seconds of all jobs."""
    seconds_left: float | None
    """At the pace of this invocation; None until it has one."""
    running: tuple[str, ...]


class Meter:
    def __init__(self, jobs: Collection[Job]) -> None:
        self._jobs = jobs
        self._start = time.monotonic()
        # For each job started here, the share that it began from. A resumed job's first report tells that.
        self._began: dict[Job, float | None] = {}

    def started(self, job: Job, resumed: bool) -> None:
        self._began[job] = None if resumed else 0.0

    def read(self, done: Collection[Job], running: Mapping[Job, float | None]) -> Progress:
        for job, share in running.items():
            if self._began[job] is None:
                self._began[job] = share
        shares = {job: 1.0 if job in done else running.get(job) or 0.0 for job in self._jobs}
        total = sum(job.cost.seconds for job in shares)
        left = sum(job.cost.seconds * (1 - share) for job, share in shares.items())
        worked = sum(
            job.cost.seconds * (shares[job] - began) for job, began in self._began.items() if began is not None
        )
        return Progress(
            done=len(done),
            total=len(shares),
            share=1 - left / total if total else float(len(done) == len(shares)),
            seconds_left=left * (time.monotonic() - self._start) / worked if worked > 0 else None if left else 0.0,
            running=tuple(job.name for job in running),
        )
