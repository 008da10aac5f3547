import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay import TeamplayError
from teamplay.experiments.documents import PRESETS, parse_changes
from teamplay.experiments.resolve import resolve

OWN = 'seed = 3\nreplicates = 2\n\n[game]\nname = "lander"\n\n[ppo]\nepochs = 3\n'


def from_file(tmp_path, content, *arguments):
    (path := tmp_path / "mine.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return resolve(path, *arguments)


def test_later_layers_win(tmp_path):
    plan = from_file(
        tmp_path, OWN + "[budgets.standard]\nseed = 4\nepisodes = 5", "standard", {"episodes": 6}
    ).experiment
    assert (plan.ppo.gae_lambda, plan.pools.training) == (0.97, 45)
    assert (plan.replicates, plan.ppo.epochs, plan.seed, plan.episodes) == (2, 3, 4, 6)


@pytest.mark.parametrize(("preset", "budget"), [*((name, "quick") for name in PRESETS), ("lander", "paper")])
def test_the_resolved_file_gives_the_same_experiment(tmp_path, preset, budget):
    resolved = resolve(preset, budget)
    assert from_file(tmp_path, resolved.as_toml())[1:] == resolved[1:]
    assert from_file(tmp_path, PRESETS[preset].read_text(), budget)[1:] == resolved[1:]
    with pytest.raises(TeamplayError, match="unknown budget"):
        from_file(tmp_path, resolved.as_toml(), "standard")


@pytest.mark.parametrize("saved", [OWN.replace("\n", "\r\n"), "\ufeff" + OWN, OWN.upper(), f"\n\n{OWN}\n \n"])
def test_files_as_users_save_them(tmp_path, saved):
    assert from_file(tmp_path, saved) == from_file(tmp_path, OWN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OWN.encode("utf-16"), "not UTF-8"),
        ("My experiment\n" + OWN, "not valid TOML.*line 1"),
        ("", "game.name is missing"),
        ('[gmae]\nname = "lander"', "did you mean 'game'"),
        ('game = "lander"', "must be a table"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 2_000_000, "limit"),
    ],
    ids=range(7),
)
def test_bad_files_get_one_line(tmp_path, content, cause):
    with pytest.raises(TeamplayError, match=cause) as caught:
        from_file(tmp_path, content)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ppo.learning_rat=1", "did you mean 'ppo.learning_rate'?"),
        ("game.spwan=centre", "did you mean 'game.spawn'?"),
        ("methods=cpp", "did you mean 'ccp'?"),
        ("methods=ccp,CCP", "named twice"),
        ("ppo.discount=1.5", "ppo.discount = 1.5: input should be less than or equal to 1"),
        ("ppo.learning_rate=nan", "finite"),
        ("ppo.sequence=7", "must divide horizon"),
        ("limits.processing_ms=[9,1]", "lower end must come first"),
        ("replicates=1000000", "less than or equal to 1000"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_bad_settings_get_one_line(change, cause):
    with pytest.raises(TeamplayError, match=re.escape(cause)):
        resolve("lander", settings=parse_changes([change]))


def test_a_method_is_refused_where_the_game_lacks_what_it_needs():
    with pytest.raises(TeamplayError, match=r"ccp needs two seats with different controls.*overcooked"):
        resolve("overcooked", settings={"methods": "ccp"})


@given(
    st.sampled_from(["seed", "methods", "game", "game.name", "ppo", "pools.test_from", "limits.angle_fraction"]),
    st.text(),
)
def test_any_change_is_taken_or_refused_plainly(key, text):
    try:
        assert resolve("lander", settings=parse_changes([f"{key}={text}"])).title == "lander"
    except TeamplayError as error:
        assert str(error)


def test_paths_count_from_the_file(tmp_path):
    (tmp_path / "partners").mkdir()
    plan = from_file(tmp_path, OWN + '[pools]\ntest_from = ["partners", "lander/test"]').experiment
    assert plan.pools.test_from == (str(tmp_path / "partners"), "lander/test")
