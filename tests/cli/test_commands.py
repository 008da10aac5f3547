import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from teamplay.agents.catalogue import agent_paths
from teamplay.cli import main


@pytest.fixture
def teamplay(monkeypatch, tmp_path, capsys):
    """Runs a command line, and returns its output, or else its error."""
    monkeypatch.chdir(tmp_path)

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["teamplay", *map(str, words)])
        with pytest.raises(SystemExit) as caught:
            main()
        return caught.value.code or capsys.readouterr().out

    return call


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "teamplay", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "evaluate" in shown.stdout and "typer" in imported and not imported & {"jax", "numpy", "pandas"}


@pytest.mark.parametrize(
    ("kind", "name"), [("games", "burrito"), ("methods", "ccp"), ("presets", "lander"), ("agents", "lander/test")]
)
def test_list(teamplay, kind, name):
    assert name in [line.split()[0] for line in teamplay("list", kind).splitlines()]


def test_init_then_a_dry_run_which_writes_nothing(teamplay):
    assert "Wrote lander.toml" in teamplay("init", "lander")
    assert "exists already" in teamplay("init", "lander")
    listing = teamplay("run", "lander.toml", "--dry-run", "--set", "pools.test=9", "--workers", 3)
    assert "ccp-test-8" in listing and "3 CPU workers" in listing and "MB of disk" in listing
    assert [path.name for path in Path().iterdir()] == ["lander.toml"]


def test_evaluate_then_report_and_replay(teamplay):
    ccp, pbt, partners = agent_paths("lander/ccp")[0], agent_paths("lander/pbt")[0], agent_paths("lander/test")[:2]
    assert "Report: one/report.html" in teamplay("evaluate", ccp, "--with", *partners, "--episodes", 2, "--out", "one")
    assert pd.read_parquet("one/episodes.parquet").groupby("partner").size().tolist() == [2, 2]
    teamplay("evaluate", "--episodes=2", pbt, *(f"--with={each}" for each in partners), "--out", "two")

    before = Path("one/report.html").read_bytes()
    Path("one/report.html").unlink()
    teamplay("report", "one")
    assert Path("one/report.html").read_bytes() == before
    joined = teamplay("report", "one", "two", "--out", "both")
    assert "ccp" in joined.lower() and "pbt" in joined.lower() and json.loads(Path("both/summary.json").read_text())

    teamplay("replay", "one/recordings/crossplay-0.recording")
    assert Image.open("crossplay-0.gif").n_frames > 20


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run landr", "did you mean 'lander'"),
        ("run missing.toml", "missing.toml: No such file"),
        ("run lander --budget standrd", "did you mean 'standard'"),
        ("run lander --set sed=1", "did you mean 'seed'"),
        ("evaluate lander/ccp", "--with"),
        ("evaluate lander/ccp --with lander/test --episode 3", "did you mean '--episodes'"),
        ("evaluate lander/ccp --with lander/test --episodes 0", "episodes = 0"),
        ("evaluate lander/ccp --with lander/test --set spawn=centre", "game.spawn"),
        ("replay nothing.recording", "no such file"),
        ("report nowhere", "nowhere"),
        ("bench lander-simm", "did you mean 'lander-sim'"),
        ("list agent", "did you mean 'agents'"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(teamplay, words, cause):
    message = teamplay(*words.split())
    assert message.startswith("teamplay: ") and cause in message and "\n" not in message
    assert not list(Path().iterdir())
