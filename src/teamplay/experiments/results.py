"""Gathers what the jobs of an experiment wrote into the files of its folder."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from teamplay.agents.files import SUFFIX, agent_bytes, load_agent
from teamplay.agents.limits import Limited, Profile
from teamplay.experiments.design import Design
from teamplay.experiments.trials import EPISODES_FILE, RECORDING_FILE, SCALE_FILE, SOLO_FILE, Entry
from teamplay.jobs.job import Job, Output
from teamplay.learning.curves import EVENTS_FILE
from teamplay.methods.lesson import Lesson
from teamplay.methods.plan import AgentFile
from teamplay.methods.teach import CALIBRATION_FILE, CURVE_FILE
from teamplay.recordings.files import SUFFIX as RECORDING_SUFFIX

Folders = Mapping[Job, Path]


def _path(file: AgentFile, folders: Folders) -> Path:
    return folders[file.job] / file.file if isinstance(file, Output) else file


def agent_files(entries: Iterable[Entry], folders: Folders, under: str = "") -> dict[str, bytes]:
    """Actors only: critics are of no use outside training."""
    files = {}
    for entry in entries:
        named = load_agent(_path(entry.file, folders))
        # A solo pilot is trained for no method in particular, but it is published as a member of one's pool.
        named = dataclasses.replace(named, provenance=named.provenance.replace(method=entry.group))
        files[f"{under}{entry.name}{SUFFIX}"] = agent_bytes(named)
    return files


def result_files(design: Design, folders: Folders) -> dict[str, bytes]:
    """By their path within the run's folder."""
    # Jobs end in any order, and the files must not show it.
    lessons: dict[Job, Lesson] = {
        job: job.arguments["lesson"] for job in sorted(folders, key=lambda job: job.name) if "lesson" in job.arguments
    }
    meetings, flights = design.meetings.values(), design.solo_flights.values()
    tables = {
        EPISODES_FILE: [pd.read_parquet(folders[job] / EPISODES_FILE) for job in meetings],
        SCALE_FILE: [pd.read_parquet(folders[job] / SCALE_FILE) for job in (*meetings, design.scale)],
        SOLO_FILE: [pd.read_parquet(folders[job] / SOLO_FILE) for job in flights],
        "curves.parquet": [_curve(job.name, lesson, folders[job]) for job, lesson in lessons.items()],
        "partners.parquet": [_partners(design, lessons, folders)],
        "calibration.parquet": [
            pd.read_parquet(folders[job] / CALIBRATION_FILE).assign(agent=job.name)
            for job, lesson in lessons.items()
            if lesson.calibrate
        ],
    }
    filled = {name: [part for part in parts if len(part)] for name, parts in tables.items()}
    copies = {
        **{f"tensorboard/{job.name}/{EVENTS_FILE}": folders[job] / EVENTS_FILE for job in lessons},
        **{
            f"recordings/{kind}-{name}{RECORDING_SUFFIX}": folders[job] / RECORDING_FILE
            for kind, jobs in (("crossplay", design.meetings), ("solo", design.solo_flights))
            for name, job in jobs.items()
        },
    }
    return {
        **{name: pd.concat(parts, ignore_index=True).to_parquet() for name, parts in filled.items() if parts},
        **{name: path.read_bytes() for name, path in copies.items() if path.exists()},
        **agent_files(design.teammates, folders, "agents/"),
        **agent_files(design.test_partners, folders, "agents/test/"),
    }


def _curve(name: str, lesson: Lesson, folder: Path) -> pd.DataFrame:
    origin = lesson.provenance
    curve = pd.DataFrame(json.loads((folder / CURVE_FILE).read_text())).astype({"training": float})
    return curve.assign(agent=name, method=origin.method, purpose=origin.purpose, kind=lesson.kind, index=origin.index)


def _partners(design: Design, lessons: Mapping[Job, Lesson], folders: Folders) -> pd.DataFrame:
    members: dict[tuple[str, str], list[AgentFile]] = {}
    for entry in design.test_partners:
        members.setdefault((entry.group, "test"), []).append(entry.file)
    for job, lesson in lessons.items():
        for purpose, argument in (("training", "partners"), ("validation", "judges")):
            if lesson.kind == "teammate":
                members.setdefault((lesson.provenance.method, purpose), []).extend(job.arguments[argument])
    rows = []
    for (pool, purpose), files in members.items():
        for index, file in enumerate(dict.fromkeys(files)):
            partner = load_agent(_path(file, folders))
            profile = partner.agent.profile if isinstance(partner.agent, Limited) else Profile(*[float("nan")] * 4)
            name = f"{pool}-{'partner' if purpose == 'test' else purpose}-{index}"
            row = {"partner": name, "pool": pool, "purpose": purpose, "steps": partner.provenance.steps}
            rows.append(row | {trait: float(value) for trait, value in profile._asdict().items()})
    return pd.DataFrame(rows)
