"""The same graphs on a real Ray cluster. Files reach a node only as bytes; the diaries alone are shared."""

# ruff: noqa: F811 (the fixture is imported)
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from jobs import chores
from jobs.chores import job
from support import tiny
from support.ray_cluster import NODE, ray_cluster  # noqa: F401

import teamplay
from teamplay.core.errors import TeamplayError
from teamplay.core.imports import import_object
from teamplay.jobs.graph import run_jobs
from teamplay.jobs.node import Code, check


def raylet(node):
    """The process that is the parent of a node's workers."""
    return node.all_processes["raylet"][0].process.pid


def when_stalled(act, jobs=1):
    """A `tell` that acts once, when that many jobs have reported half of their work, and so sent a checkpoint."""
    waiting = [act]

    def tell(progress):
        if waiting and progress.share * progress.total - progress.done == pytest.approx(jobs / 2):
            waiting.pop()()

    return tell


def test_both_nodes_work_and_get_the_users_modules_and_files(ray_cluster, tmp_path, diary, own_modules):
    own_modules(
        {
            "own_pack/__init__.py": "",
            "own_pack/work.py": "from own_word import WORD\n"
            "def work(workspace, given):\n"
            "    facts = WORD, given.read_text(), given, __file__, workspace.folder, workspace.scratch\n"
            "    (workspace.folder / 'out').write_text('\\n'.join(map(str, facts)))",
            "own_word.py": "WORD = 'mine'",
            "given.txt": "given",
        }
    )
    own = job("own", import_object("own_pack.work:work"), given=Path("given.txt"))
    pair = [job(f"meet-{number}", chores.meet, diary=str(diary)) for number in (0, 1)]
    results = run_jobs([*pair, own], tmp_path / "run", ray_address=ray_cluster.address)
    facts = [json.loads(chores.read(results[each])) for each in pair]
    nodes = set(map(raylet, ray_cluster.list_all_nodes()))
    assert {each["parent"] for each in facts} == nodes
    assert {each["threads"] for each in facts} == {"1"}
    word, given, *paths = chores.read(results[own]).splitlines()
    assert (word, given, Path(paths[0]).name) == ("mine", "given", "given.txt")
    assert not any(Path(path).is_relative_to(tmp_path) for path in paths)


def test_a_killed_worker_is_retried_from_its_checkpoint(ray_cluster, tmp_path, diary, untroubled):
    (diary / "mishap").write_text("stall")
    tell = when_stalled(lambda: os.kill(chores.stalled(diary), signal.SIGKILL))
    run_jobs(chores.pipeline(diary), tmp_path, ray_address=ray_cluster.address, tell=tell)
    assert chores.notes(diary) == chores.EACH_STEP_ONCE
    assert chores.contents(tmp_path) == untroubled[1]


def test_a_failure_stops_the_cluster_and_the_run_carries_on_locally(ray_cluster, tmp_path, diary, untroubled):
    (diary / "mishap").write_text("refuse")
    (other := tmp_path / "other").mkdir()
    bystander = job("bystander", chores.suffer, 9, kind="stall", diary=str(other))

    def hold_until_it_stalls(progress):
        chores.stalled(other)

    with pytest.raises(TeamplayError, match=r"^job train: the loss is NaN; see ") as caught:
        jobs = [bystander, *chores.pipeline(diary)]
        run_jobs(jobs, tmp_path / "run", ray_address=ray_cluster.address, tell=hold_until_it_stalls)
    assert Path(str(caught.value).partition("; see ")[2], "checkpoint").is_file()
    chores.wait_for(lambda: chores.has_ended(chores.stalled(other)))
    run_jobs(chores.pipeline(diary), tmp_path / "run", workers=1)
    assert chores.notes(diary) == chores.EACH_STEP_ONCE
    assert chores.contents(tmp_path / "run").items() >= untroubled[1].items()


def test_a_job_that_keeps_killing_its_worker_is_given_up(ray_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("teamplay.jobs.cluster.ATTEMPTS", 2)
    with pytest.raises(TeamplayError, match=r"^job fatal: its worker or node was lost 2 times .*carry on$"):
        run_jobs([job("fatal", chores.suffer, kind="kill")], tmp_path, ray_address=ray_cluster.address)


def test_a_dead_node_costs_no_checkpoint(ray_cluster, tmp_path, untroubled):
    """Two jobs stall at once, so one of them is on the node that dies."""
    diaries = [tmp_path / name for name in "ab"]
    for diary in diaries:
        diary.mkdir()
        (diary / "mishap").write_text("stall")
    start = job("start", chores.write, text="seed").output("out")
    pair = [job(diary.name, chores.train, diary=str(diary), start=start) for diary in diaries]

    def kill():
        (node,) = ray_cluster.worker_nodes
        (survivor,) = (each for each in diaries if psutil.Process(chores.stalled(each)).ppid() != raylet(node))
        ray_cluster.remove_node(node, allow_graceful=False)
        chores.release(survivor)

    results = run_jobs(pair, tmp_path / "run", ray_address=ray_cluster.address, tell=when_stalled(kill, jobs=2))
    ray_cluster.add_node(**NODE)
    (expected,) = (content for path, content in untroubled[1].items() if path.match("train-*/out"))
    assert [chores.read(results[each]).encode() for each in pair] == [expected] * 2
    assert [chores.notes(diary) for diary in diaries] == [chores.EACH_STEP_ONCE] * 2


def test_an_experiment_that_loses_a_worker_gives_the_same_files_as_a_local_one(ray_cluster, tmp_path):
    def kill_a_busy_worker():
        for node in ray_cluster.list_all_nodes():
            for worker in psutil.Process(raylet(node)).children():
                with suppress(psutil.NoSuchProcess):
                    if "perform_on_node" in " ".join(worker.cmdline()):
                        worker.kill()
                        return True

    def run(name, **where):
        result = teamplay.run(tmp_path / "probe.toml", out=tmp_path / name, progress=False, **where)
        files = tiny.files_under(result.folder)
        return {name: content for name, content in files.items() if name.endswith((".safetensors", ".parquet"))}

    (tmp_path / "probe.toml").write_text(tiny.PROBE)
    with ThreadPoolExecutor(1) as thread:
        killing = thread.submit(chores.wait_for, kill_a_busy_worker)
        on_ray = run("ray", ray=ray_cluster.address)
        killing.result()
    assert {"agents/selfplay-0.safetensors", "agents/test/selfplay-partner-0.safetensors", "episodes.parquet"} <= set(
        on_ray
    )
    assert on_ray == run("local", workers=1)


def test_a_node_with_other_code_refuses(monkeypatch):
    monkeypatch.setattr("teamplay.jobs.node.version", lambda package: "1.0")
    with pytest.raises(TeamplayError, match=r"has JAX 1\.0; install 2\.0"):
        check(Code("2.0", ()))
    for module in ("teamplay.core.seeds", "own_absent"):
        with pytest.raises(TeamplayError, match=f"lacks this machine's version of {module}"):
            check(Code("1.0", ((module, "other"),)))


def test_a_bad_address_is_refused(ray_cluster, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        with pytest.raises(TeamplayError, match=f"cannot connect to Ray at 127.0.0.1:{port}"):
            run_jobs([], tmp_path, ray_address=f"127.0.0.1:{port}")
        for address in ("", "local", "127.0.0.1", "127.0.0.1:99999", f"ray://127.0.0.1:{port}"):
            with pytest.raises(TeamplayError, match="neither HOST:PORT nor auto"):
                run_jobs([], tmp_path, ray_address=address)
