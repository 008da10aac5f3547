"""Small jobs for the tests. A `diary` is a folder, outside the keys' reach, where jobs note what they did."""

import errno
import hashlib
import json
import os
import signal
import sys
import time
from pathlib import Path

import psutil

from teamplay.core.errors import TeamplayError
from teamplay.core.files import write_whole
from teamplay.jobs.job import Cost, Job, leaves

STEPS = 4
EACH_STEP_ONCE = ["1", "2", "3", "4"]
PATIENCE_SECONDS = 180


def job(name, function, seconds=1, /, **arguments):
    return Job(name, function, arguments, Cost(seconds, 1, 1))


def write(workspace, text):
    (workspace.folder / "out").write_text(text.strip())


def read(folder):
    return (folder / "out").read_text()


def join(workspace, parts):
    write(workspace, "+".join(path.read_text() for path in leaves(parts, Path)))


def note(diary, line):
    with Path(diary, "notes").open("a") as file:
        file.write(f"{line}\n")


def notes(diary):
    return Path(diary, "notes").read_text().split()


def noted(workspace, diary, name, after=()):
    note(diary, name)
    write(workspace, name)


def inspect_worker(workspace):
    facts = {"pid": os.getpid(), "parent": os.getppid(), "jax": "jax" in sys.modules}
    write(workspace, json.dumps(facts | {"threads": os.environ.get("OPENBLAS_NUM_THREADS")}))


def wait_for(condition):
    """The limit only turns a hang into a failure."""
    limit = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > limit:
            raise TimeoutError(condition)
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def meet(workspace, diary):
    """Ends only if two of these run at once."""
    note(diary, "here")
    wait_for(lambda: len(notes(diary)) == 2)
    inspect_worker(workspace)


def train(workspace, diary, start):
    """Hashes its input step by step. Halfway, it suffers the mishap that the diary holds, once."""
    checkpoint = workspace.scratch / "state" / "checkpoint"
    done, state = json.loads(checkpoint.read_text()) if checkpoint.exists() else (0, start.read_text())
    for step in range(done + 1, STEPS + 1):
        note(diary, step)
        state = hashlib.sha256(state.encode()).hexdigest()
        write_whole(checkpoint, json.dumps([step, state]))
        if step == STEPS // 2 and (mishap := Path(diary, "mishap")).exists():
            kind = mishap.read_text()
            mishap.unlink()
            (debris := workspace.folder / "debris").touch()
            suffer(workspace, kind, diary)
            debris.unlink()
    workspace.progress(1.0)
    write(workspace, state)
    write_whole(workspace.folder / "deep" / "bytes", bytes(range(256)) * 1000)


def suffer(workspace, kind, diary=None):
    if kind == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if kind == "full":
        raise OSError(errno.ENOSPC, "No space left on device")
    if kind == "refuse":
        raise TeamplayError(f"the loss\nis NaN; see {workspace.scratch / 'state'}")
    if kind == "bug":
        raise ZeroDivisionError
    write_whole(mark := Path(diary, "stalled"), str(os.getpid()))
    workspace.progress(0.5)
    wait_for(lambda: not mark.exists())


def stalled(diary):
    """The process of a job that has stalled. It goes on once it is released."""
    wait_for(Path(diary, "stalled").exists)
    return int(Path(diary, "stalled").read_text())


def release(diary):
    Path(diary, "stalled").unlink()


def pipeline(diary):
    start = job("start", write, text="seed")
    trained = job("train", train, diary=str(diary), start=start.output("out"))
    return [job("end", join, parts={"both": [start.output("out"), trained.output("out")]})]


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
