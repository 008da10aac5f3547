import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from support.probes import Probe
from support.tiny import PROBE, files_under
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import teamplay
from teamplay import TeamplayError
from teamplay.experiments import folder as folders
from teamplay.experiments.estimate import estimate
from teamplay.experiments.run import make_partners


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    (path := tmp_path_factory.mktemp("experiment") / "probe.toml").write_text(PROBE)
    return path


@pytest.fixture(scope="module")
def done(experiment):
    return teamplay.run(experiment, out=experiment.parent / "run", workers=1)


@pytest.fixture
def copy(done, tmp_path):
    return Path(shutil.copytree(done.folder, tmp_path / "run"))


def test_a_users_own_game_is_learnt_tested_and_reported(done):
    teamplay.check_game(Probe())
    episodes = done.episodes
    assert list(episodes)[:8] == ["method", "replicate", "pool", "partner", "seat", "seed", "score", "length"]
    assert episodes.groupby("pool").size().to_dict() == {"self": 2 * 6, "selfplay": 2 * 2 * 6}
    assert episodes.score.mean() > 0.9 and set(episodes.seat) == {0, 1} and not episodes.overlap.any()
    assert set(pd.read_parquet(done.folder / "scale.parquet").method) == {"random"}
    assert "<html" in done.report.read_text()
    assert [each.name for each in teamplay.load_all(done.folder)] == ["selfplay-0", "selfplay-1"]


def test_tensorboard_reads_the_curves(done):
    events = EventAccumulator(str(done.folder / "tensorboard" / "selfplay-0")).Reload().Scalars("score/validation")
    curve = pd.read_parquet(done.folder / "curves.parquet").query("agent == 'selfplay-0'")
    assert [(each.step, each.value) for each in events] == list(zip(curve.steps, curve.validation, strict=True))


def test_a_killed_run_ends_with_the_same_files_on_more_workers(done, experiment, tmp_path):
    command = [sys.executable, "-m", "teamplay", "run", experiment, "--out", tmp_path, "--workers", "2"]
    here = Path(__file__).parents[1]
    process = subprocess.Popen(command, cwd=here, start_new_session=True)
    while process.poll() is None and not list(tmp_path.glob("jobs/*/curve.json")):
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL and not (tmp_path / "report.html").exists()
    again = subprocess.run(command, cwd=here, capture_output=True, text=True, check=True)
    assert "device: " in again.stderr and f"Report: {tmp_path / 'report.html'}" in again.stdout
    assert files_under(tmp_path) == files_under(done.folder)


def test_the_same_run_again_changes_nothing(done, experiment, copy):
    assert set(estimate(str(experiment), None, copy, {}, None)[0].state) == {"done"}
    teamplay.run(experiment, out=copy)
    assert files_under(copy) == files_under(done.folder)


def test_changed_settings_set_the_old_results_aside(done, experiment, copy):
    (mine := copy / "recordings" / "mine.txt").write_text("stays")
    result = teamplay.run(experiment, out=copy, settings={"replicates": 1})
    assert set(result.episodes.replicate) == {0} and not (copy / "agents" / "selfplay-1.safetensors").exists()
    old = {name: content for name, content in files_under(done.folder).items() if not name.startswith(("jobs", "."))}
    assert files_under(copy / "earlier" / "1") == old and mine.exists()


def test_setting_aside_that_was_cut_short_is_taken_up_again(done, experiment, copy):
    (copy / "earlier" / ".moving").mkdir(parents=True)
    (copy / "agents").rename(copy / "earlier" / ".moving" / "agents")
    teamplay.run(experiment, out=copy, settings={"replicates": 1})
    assert files_under(copy / "earlier" / "1" / "agents") == files_under(done.folder / "agents")
    assert [path.name for path in (copy / "earlier").iterdir()] == ["1"]


def test_busy_and_foreign_folders_are_refused(experiment, copy, tmp_path):
    with folders.occupy(copy, "run"), pytest.raises(TeamplayError, match="another run is using"):
        teamplay.run(experiment, out=copy)
    with pytest.raises(TeamplayError, match="results of `teamplay run`"):
        teamplay.evaluate(copy, copy, out=copy)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(TeamplayError, match=r"already holds report\.html"):
        teamplay.run(experiment, out=tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_test_partner_from_training_is_refused_before_any_work(done, experiment, tmp_path):
    with pytest.raises(TeamplayError, match=r"selfplay-0\.safetensors is no stranger: it shares lineage"):
        teamplay.run(experiment, out=tmp_path / "new", settings={"pools.test_from": str(done.folder / "agents")})
    assert not (tmp_path / "new").exists()


def test_evaluate_repeats_the_run_and_marks_acquaintances(done):
    again = teamplay.evaluate(done.folder, done.folder / "agents" / "test", episodes=6)
    pd.testing.assert_frame_equal(again, done.episodes.query("pool != 'self'").reset_index(drop=True))
    marked = teamplay.evaluate(done.folder, done.folder, episodes=1)
    assert marked.overlap.tolist() == ["lineage, weights", "", "", "lineage, weights"]


def test_partners_alone_are_the_runs_test_partners(done, experiment, tmp_path):
    paths = make_partners(experiment, None, tmp_path, workers=1)
    assert {path.name: path.read_bytes() for path in paths} == files_under(done.folder / "agents" / "test")


def test_nan_stops_the_run_and_names_the_last_good_agent(experiment, tmp_path):
    with pytest.raises(TeamplayError, match="turned to NaN") as caught:
        teamplay.run(experiment, out=tmp_path, workers=1, settings={"game.name": "support.probes:Poisoned"})
    assert teamplay.load(str(caught.value).rpartition(" is ")[2]).provenance.method == "selfplay"
