"""What an experiment would cost, without doing any of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import loky
import pandas as pd

from teamplay.experiments.design import Design
from teamplay.experiments.folder import JOBS
from teamplay.experiments.progress import duration
from teamplay.experiments.resolve import resolve
from teamplay.experiments.run import folder_for
from teamplay.jobs.graph import finished, in_order
from teamplay.jobs.job import Job

COMPILE_SECONDS = 15
"""For each kind of job, in each worker."""
PARENT_MB = 500


def estimate(
    experiment: str, budget: str | None, out: Path | None, settings: Mapping[str, Any], workers: int | None
) -> tuple[pd.DataFrame, str]:
    """A row for each job, and a line of totals for those that are still to do."""
    resolved = resolve(experiment, budget, settings)
    targets = Design(resolved.experiment).targets
    jobs, done = in_order(targets), finished(targets, folder_for(resolved, out) / JOBS)
    table = pd.DataFrame(
        {
            "job": job.name,
            "state": "done" if job in done else "to do",
            "time": duration(job.cost.seconds),
            "memory": f"{job.cost.memory_mb:,.0f} MB",
            "disk": f"{job.cost.disk_mb:,.2f} MB",
        }
        for job in jobs
    )
    left = [job for job in jobs if job not in done]
    count = min(workers or loky.cpu_count(), max(len(left), 1))
    ends: dict[Job, float] = {}
    for job in left:
        ends[job] = job.cost.seconds + max((ends.get(need, 0) for need in job.needs), default=0)
    kinds = {job.name.partition("-")[0] for job in left}
    seconds = max([sum(job.cost.seconds for job in left) / count, *ends.values()]) + COMPILE_SECONDS * len(kinds)
    memory = PARENT_MB + count * max((job.cost.memory_mb for job in left), default=0)
    # Results are copied out of the jobs' folders.
    disk = 2 * sum(job.cost.disk_mb for job in left)
    return table, (
        f"{len(left)} of {len(jobs)} jobs to do. Estimate for {count} CPU worker{'s' * (count > 1)}: "
        f"{duration(seconds)}, {memory / 1000:.1f} GB of memory, {disk:,.0f} MB of disk."
    )
