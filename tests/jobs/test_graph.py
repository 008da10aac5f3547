"""Order, reuse, workers and progress."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import chores
from jobs.chores import job

from teamplay.core.errors import TeamplayError
from teamplay.core.imports import import_object
from teamplay.jobs.graph import finished, in_order, run_jobs
from teamplay.jobs.progress import Meter


def web(needs):
    """Job n reads the earlier jobs that `needs[n]` picks."""
    jobs = [job("0", chores.write, text="seed")]
    for number, picks in enumerate(needs, 1):
        jobs.append(job(str(number), chores.join, parts=[jobs[pick % number].output("out") for pick in picks]))
    return jobs


@given(st.lists(st.lists(st.integers(0, 20), max_size=3), max_size=12), st.randoms())
def test_each_job_is_listed_once_and_after_its_needs(needs, random):
    jobs = web(needs)
    targets = random.sample(jobs, random.randint(1, len(jobs)))
    order = in_order(targets + targets)
    assert len(order) == len(set(order))
    assert set(order) == {*targets, *(need for each in order for need in each.needs)}
    assert all(order.index(need) < order.index(each) for each in order for need in each.needs)


def test_a_name_stands_for_one_job():
    assert len(in_order([job("a", chores.write, text="x"), job("a", chores.write, text="x")])) == 1
    with pytest.raises(ValueError, match="two different jobs are named a"):
        in_order([job("a", chores.write, text="x"), job("a", chores.write, text="y")])


def test_results_are_the_same_for_any_number_of_workers(tmp_path):
    jobs = web([[0], [0, 0], [1, 2], [0], [3, 4], [2], [5, 6]])
    results = run_jobs(jobs, tmp_path / "one", workers=1)
    run_jobs(jobs[::-1], tmp_path / "three", workers=3)
    assert chores.read(results[jobs[-1]]) == "+".join(["seed"] * 6)
    assert chores.contents(tmp_path / "one") == chores.contents(tmp_path / "three")


def test_only_what_a_change_reaches_runs_again(tmp_path):
    def graph(text):
        start = job("start", chores.write, text=text)
        after = job("after", chores.noted, diary=str(tmp_path), name="after", after=start.output("out"))
        return [after, job("apart", chores.noted, 0, diary=str(tmp_path), name="apart")]

    folder = tmp_path / "run"
    assert finished(graph("a"), folder) == set()
    assert not folder.exists()
    first = run_jobs(graph("a"), folder, workers=1)
    assert finished(graph("a"), folder) == set(first)
    assert {each.name for each in finished(graph("b"), folder)} == {"apart"}
    run_jobs(graph(" a "), folder, workers=1)  # Other settings, but the same output.
    assert chores.notes(tmp_path) == ["after", "apart"]
    run_jobs(graph("b"), folder, workers=1)
    assert run_jobs(graph("a"), folder) == first
    assert chores.notes(tmp_path) == ["after", "apart", "after"]


def test_the_longest_chain_goes_first(tmp_path):
    def noted(name, seconds, after=()):
        return job(name, chores.noted, seconds, diary=str(tmp_path), name=name, after=after)

    jobs = [noted("short", 2), noted("middling", 5), noted("tail", 9, noted("head", 1).output("out"))]
    run_jobs(jobs, tmp_path / "run", workers=1)
    assert chores.notes(tmp_path) == ["head", "tail", "middling", "short"]


def test_workers_run_side_by_side_on_one_thread_and_end_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    pair = [job(f"meet-{number}", chores.meet, 9, diary=str(tmp_path)) for number in (0, 1)]
    results = run_jobs([*pair, job("later", chores.inspect_worker, 0)], tmp_path / "run", workers=2)
    facts = [json.loads(chores.read(folder)) for folder in results.values()]
    assert len({each["pid"] for each in facts}) == 2
    assert all(each["threads"] == "1" and not each["jax"] and chores.has_ended(each["pid"]) for each in facts)


def test_a_script_needs_no_main_guard_and_may_define_jobs(tmp_path):
    (tmp_path / "script.py").write_text(
        "from pathlib import Path\n"
        "from teamplay.jobs.graph import run_jobs\n"
        "from teamplay.jobs.job import Cost, Job\n"
        "def greet(workspace): (workspace.folder / 'out').write_text('hello')\n"
        "print(*run_jobs([Job('greet', greet, {}, Cost(1, 1, 1))], Path('run')).values())\n"
    )
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert chores.read(tmp_path / printed.strip()) == "hello"


def test_code_edited_before_a_worker_starts_is_not_filed_under_the_old_key(tmp_path, own_modules):
    own_modules({"own_edit.py": "def edit(workspace): open(__file__, 'a').write('; 1 + 1')"})
    edit = job("edit", import_object("own_edit:edit"))
    pair = [job(name, chores.noted, diary=str(tmp_path), name=name, after=edit.output("")) for name in "ab"]
    with pytest.raises(TeamplayError, match=r"own_edit\.py was edited during the run"):
        run_jobs(pair, tmp_path / "run", workers=2)


def test_bad_requests_are_refused(tmp_path, monkeypatch):
    with pytest.raises(TeamplayError, match="workers must be at least 1, not 0"):
        run_jobs([], tmp_path, workers=0)
    with pytest.raises(TeamplayError, match=r"^job a: cannot read its input .*absent: No such file"):
        run_jobs([job("a", chores.join, parts=[tmp_path / "absent"])], tmp_path)
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(TeamplayError, match="Ray is not installed"):
        run_jobs([], tmp_path, ray_address="127.0.0.1:1")


def test_time_left_follows_the_work_done_in_this_invocation(monkeypatch):
    monkeypatch.setattr("teamplay.jobs.progress.time", clock := type("Clock", (), {"monotonic": lambda: 0}))
    reused, resumed, waiting = (job(name, chores.write, 100) for name in ("reused", "resumed", "waiting"))
    meter = Meter([reused, resumed, waiting])
    meter.started(resumed, resumed=True)
    assert meter.read([reused], {resumed: 0.5}) == (1, 3, 0.5, None, ("resumed",))
    clock.monotonic = lambda: 10
    assert meter.read([reused], {resumed: 0.75}).seconds_left == pytest.approx(125 * 10 / 25)
    assert meter.read([reused, resumed, waiting], {}) == (3, 3, 1, 0, ())
