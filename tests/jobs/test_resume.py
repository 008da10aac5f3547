"""Whatever stops a run, the same call carries on from the last checkpoint and ends with the same files."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from jobs import chores
from jobs.chores import job

from teamplay.core.errors import TeamplayError
from teamplay.jobs.graph import finished, run_jobs
from teamplay.jobs.lock import claim

RUN = """
import signal, sys
from pathlib import Path
from jobs import chores
from teamplay.jobs.graph import run_jobs
from teamplay.jobs.lock import claim

signal.signal(signal.SIGINT, signal.default_int_handler)  # As in a terminal, even if the tests run in the background.
diary, folder = map(Path, sys.argv[1:])
try:
    with claim(folder):
        run_jobs(chores.pipeline(diary), folder / "jobs", workers=2)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def stalled_run(tmp_path, diary):
    """A run in a process group of its own, halfway through its second job."""
    (diary / "mishap").write_text("stall")
    command = [sys.executable, "-c", RUN, diary, tmp_path]
    tests = Path(chores.__file__).parents[1]
    with subprocess.Popen(command, cwd=tests, start_new_session=True, stderr=subprocess.PIPE, text=True) as run:
        try:
            chores.stalled(diary)
            yield run
        finally:
            run.kill()


@pytest.fixture
def carry_on(tmp_path, diary, untroubled):
    def check():
        with claim(tmp_path):
            assert {each.name for each in finished(chores.pipeline(diary), tmp_path / "jobs")} == {"start"}
            run_jobs(chores.pipeline(diary), tmp_path / "jobs", workers=1)
        assert chores.notes(diary) == chores.EACH_STEP_ONCE
        assert chores.contents(tmp_path / "jobs") == untroubled[1]

    return check


def test_ctrl_c_stops_quietly(stalled_run, diary, carry_on):
    os.killpg(stalled_run.pid, signal.SIGINT)
    assert (stalled_run.communicate()[1], stalled_run.returncode) == ("", 130)
    assert chores.has_ended(chores.stalled(diary))
    carry_on()


def test_kill_9_frees_the_busy_folder_and_leaves_no_orphan(stalled_run, tmp_path, diary, carry_on):
    with pytest.raises(TeamplayError, match="another run is using this folder"), claim(tmp_path):
        pass
    children = [child.pid for child in psutil.Process(stalled_run.pid).children(recursive=True)]
    assert chores.stalled(diary) in children
    stalled_run.kill()
    chores.wait_for(lambda: all(map(chores.has_ended, children)))
    carry_on()


@pytest.mark.parametrize(
    ("mishap", "error", "message"),
    [
        ("kill", TeamplayError, r"^job train: its worker was killed, perhaps for lack of memory; run again"),
        ("full", TeamplayError, r"^job train: the disk is full; make room, then run again to carry on$"),
        ("refuse", TeamplayError, r"^job train: the loss is NaN"),
        ("bug", ZeroDivisionError, "in job train"),
    ],
)
def test_a_job_that_fails_is_named(tmp_path, diary, carry_on, mishap, error, message):
    (diary / "mishap").write_text(mishap)
    with pytest.raises(error, match=message):
        run_jobs(chores.pipeline(diary), tmp_path / "jobs", workers=1)
    carry_on()


def test_a_disk_that_fills_while_results_are_flushed(tmp_path, diary, carry_on, monkeypatch):
    def flush(file):
        if (diary / "notes").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(TeamplayError, match=r"^job train: the disk is full"):
        patch.setattr(os, "fsync", flush)
        run_jobs(chores.pipeline(diary), tmp_path / "jobs", workers=1)
    carry_on()


def test_a_checkpoint_is_not_used_under_other_settings(tmp_path, diary):
    def trained(text):
        return job("train", chores.train, diary=str(diary), start=job("start", chores.write, text=text).output("out"))

    (diary / "mishap").write_text("full")
    with pytest.raises(TeamplayError, match="the disk is full"):
        run_jobs([trained("old")], tmp_path, workers=1)
    run_jobs([trained("new")], tmp_path, workers=1)
    assert chores.notes(diary) == ["1", "2", *chores.EACH_STEP_ONCE]


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TeamplayError, match=r"cannot write a run there \(File exists\)"), claim(tmp_path / "file"):
        pass
