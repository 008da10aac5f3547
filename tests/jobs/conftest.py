import importlib
import shutil
import sys

import pytest
from jobs import chores

from teamplay.jobs.graph import run_jobs


@pytest.fixture(scope="module")
def untroubled(tmp_path_factory):
    """A diary, and the files that `chores.pipeline` makes with it on one local worker when nothing goes wrong."""
    diary, folder = tmp_path_factory.mktemp("diary"), tmp_path_factory.mktemp("run")
    run_jobs(chores.pipeline(diary), folder, workers=1)
    return diary, chores.contents(folder)


@pytest.fixture
def diary(untroubled):
    diary, _ = untroubled
    shutil.rmtree(diary)
    diary.mkdir()
    return diary


@pytest.fixture
def own_modules(tmp_path, monkeypatch):
    """Writes a user's files into a working folder. Their modules' names start with `own`."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)

    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        importlib.invalidate_caches()

    yield write
    for module in [module for module in sys.modules if module.startswith("own")]:
        del sys.modules[module]
