"""What a job's key follows, and what it ignores."""

import os
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import chores
from jobs.chores import job
from pydantic import BaseModel

from teamplay.core.errors import TeamplayError
from teamplay.core.imports import import_object
from teamplay.jobs.keys import Keys
from teamplay.jobs.sources import sources_of


def key(function=chores.write, seconds=1, folder="run", **arguments):
    return Keys(Path(folder)).task(job("job", function, seconds, **arguments), {}).result.name


class Rate(BaseModel):
    value: Any = 0.1


class OtherRate(Rate):
    pass


class Holder(BaseModel):
    rate: Rate


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.floats() | st.sampled_from(["", "1", "dict"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "dict"]), inner),
    max_leaves=4,
)


@given(st.lists(VALUES, min_size=2, max_size=4))
def test_keys_are_equal_just_when_settings_are(values):
    assert len({key(text=Rate(value=value)) for value in values}) == len({repr(value) for value in values})


def test_a_key_follows_function_names_classes_and_jax(monkeypatch):
    keys = [key(a=1), key(b=1), key(a=1.0), key(chores.join, a=1), key(a=float("inf")), key(a=None)]
    keys += [key(a=Holder(rate=rate)) for rate in (Rate(), OtherRate(), Rate(value=0.2))]
    monkeypatch.setattr("teamplay.jobs.keys.version", lambda package: "0.0")
    keys.append(key(a=1))
    assert len(set(keys)) == len(keys)


def test_a_key_ignores_cost_folder_and_the_order_of_arguments():
    assert key(a=1, b=2) == key(seconds=9, folder="elsewhere", b=2, a=1)


def test_an_input_counts_by_its_contents_alone(tmp_path):
    (pool := tmp_path / "pool").mkdir()
    (file := pool / "agent").write_text("one")
    (tmp_path / "copy").write_text("one")
    before, stamp = (key(given=file), key(given=[pool])), file.stat()
    assert key(given=tmp_path / "copy") == before[0]
    file.write_text("two")
    os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert key(given=file) != before[0]
    assert key(given=[pool]) != before[1]


PROJECT = {
    "own_game/__init__.py": "",
    "own_game/game.py": "from pydantic import BaseModel\nfrom .rules import speed\nclass Game(BaseModel): pass",
    "own_game/rules.py": "def speed():\n    import own_constants\n    return own_constants.SPEED\n",
    "own_game/unused.py": "",
    "own_constants.py": "SPEED = 1\n",
}


@pytest.mark.parametrize(
    ("file", "text", "counts"),
    [
        ("own_game/game.py", PROJECT["own_game/game.py"] + "\nLIMIT = 1", True),
        ("own_game/rules.py", PROJECT["own_game/rules.py"].replace("return", "return 2 *"), True),
        ("own_game/__init__.py", "LIMIT = 1", True),
        ("own_constants.py", "SPEED = 2\n", True),
        ("own_constants.py", '\ufeff"""Speeds."""\r\n\r\nSPEED = (1)  # In cells.\r\n', False),
        ("own_game/unused.py", "LIMIT = 1", False),
    ],
)
def test_a_key_follows_the_users_code_that_a_job_can_reach(own_modules, file, text, counts):
    own_modules(PROJECT)
    game = import_object("own_game.game:Game")()
    before = key(settings=Rate(value=game))
    own_modules({file: text})
    assert (key(settings=Rate(value=game)) != before) == counts


def test_our_own_code_counts_and_libraries_do_not():
    assert set(sources_of(["teamplay.jobs.lock"])) == {"teamplay.jobs.lock", "teamplay.core.errors"}


def test_code_that_cannot_be_read_is_refused(own_modules):
    own_modules(PROJECT | {"own_constants.py": "\nSPEED = = 1"})
    with pytest.raises(TeamplayError, match=r"own_constants\.py, line 2: invalid syntax"):
        key(game=import_object("own_game.game:Game")())
    with pytest.raises(TeamplayError, match=r"Typed has no source file; move it to a \.py file"):
        key(game=type("Typed", (Rate,), {"__module__": "own_notebook"})())
