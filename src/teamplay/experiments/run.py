"""Running an experiment from start to report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from teamplay.core.errors import TeamplayError
from teamplay.core.files import write_whole
from teamplay.experiments.design import Design
from teamplay.experiments.folder import JOBS, occupy, publish
from teamplay.experiments.progress import progress_bar
from teamplay.experiments.resolve import DEFAULT_BUDGET, Resolved, resolve
from teamplay.experiments.results import agent_files, result_files
from teamplay.experiments.trials import EPISODES_FILE
from teamplay.jobs.graph import run_jobs
from teamplay.jobs.job import Output, leaves


@dataclass(frozen=True)
class Result:
    folder: Path
    summary: dict[str, Any] = field(repr=False)
    """What `summary.json` holds."""

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def episodes(self) -> pd.DataFrame:
        return pd.read_parquet(self.folder / EPISODES_FILE)


def folder_for(resolved: Resolved, out: str | Path | None) -> Path:
    name = resolved.title if resolved.budget == DEFAULT_BUDGET else f"{resolved.title}-{resolved.budget}"
    return Path("runs", name) if out is None else Path(out).expanduser()


def run(
    experiment: str | Path,
    budget: str | None = None,
    out: str | Path | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Result:
    """Train and test what a preset or TOML file describes. The same call carries on after an interruption.

    `settings` changes single values, as in `{"seed": 1, "ppo.epochs": 4}`.
    """
    resolved = resolve(experiment, budget, settings)
    plan, folder = resolved.experiment, folder_for(resolved, out)
    design = Design(plan)
    targets = design.targets
    with occupy(folder, "run"):
        with progress_bar(resolved, progress, ray) as tell:
            folders = run_jobs(targets, folder / JOBS, workers=workers, ray_address=ray, tell=tell)
        files = result_files(design, folders) | {"experiment.toml": resolved.as_toml().encode()}
        shared = plan.replicates > 1 and any(entry.file.job.arguments["partners"] for entry in design.teammates)
        about = {"title": resolved.title, "budget": resolved.budget, "seed": plan.seed, "shared_pools": shared}
        return Result(folder, publish(folder, files, plan.game, command="run", **about))


def make_partners(
    experiment: str | Path,
    budget: str | None,
    out: Path,
    *,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> list[Path]:
    """Train an experiment's test partners alone, and put their files in `out`."""
    resolved = resolve(experiment, budget, settings)
    partners = Design(resolved.experiment).test_partners
    if not partners:
        raise TeamplayError("this experiment has no test partners; set pools.test")
    with occupy(out, "partners"):
        with progress_bar(resolved, True, None) as tell:
            folders = run_jobs([each.job for each in leaves(partners, Output)], out / JOBS, workers=workers, tell=tell)
        files = agent_files(partners, folders)
        for path in out.glob("*.safetensors"):
            if files.get(path.name) != path.read_bytes():
                raise TeamplayError(
                    f"{out}: holds other partners, such as {path.name}; remove them or choose another folder"
                )
        for name, content in files.items():
            write_whole(out / name, content)
    return [out / name for name in files]
