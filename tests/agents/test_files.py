import json

import jax
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import teamplay
from teamplay import TeamplayError
from teamplay.agents.files import agent_bytes, load_agent, save_agent
from teamplay.agents.limits import Limited, LimitSettings
from teamplay.agents.named import NamedAgent
from teamplay.agents.network import NetworkSettings
from teamplay.agents.provenance import Provenance
from teamplay.agents.trained import Trained
from teamplay.core.files import array_file, read_arrays
from teamplay.games.lander.game import Lander

GAME = Lander()


def named(seed=0, settings=NetworkSettings(memory=4, encoder=()), profile=None, **provenance):  # noqa: B008
    agent = Trained.new(GAME, (1,), ("lander", "side_input"), settings, seed)
    agent = agent if profile is None else Limited(agent, LimitSettings().draw(profile))
    return NamedAgent("agent", agent, Provenance(**provenance))


networks = st.builds(
    NetworkSettings,
    encoder=st.lists(st.integers(1, 9), max_size=2).map(tuple),
    cell=st.sampled_from(["gru", "lstm"]),
    memory=st.integers(1, 9),
    head=st.lists(st.integers(1, 9), max_size=2).map(tuple),
    separate_critic=st.booleans(),
)


@given(networks, st.none() | st.integers(0, 9), st.booleans())
def test_a_saved_agent_comes_back_whole(tmp_path_factory, settings, profile, critic):
    path, original = tmp_path_factory.mktemp("agent") / "a.safetensors", named(1, settings, profile, lineage=("x",))
    save_agent(path, original, critic=critic)
    loaded = load_agent(path)
    jax.tree.map(np.testing.assert_array_equal, loaded.agent, original.agent if critic else original.actor)
    assert (loaded.provenance, loaded.marks) == (original.provenance, original.marks)


@given(st.data())
def test_any_damage_is_refused_in_one_line(tmp_path_factory, data):
    content, path = bytearray(agent_bytes(named())), tmp_path_factory.mktemp("agent") / "a.safetensors"
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= 0x11
    path.write_bytes(content[:place] if data.draw(st.booleans()) else content)
    with pytest.raises(TeamplayError, match=r"^[^\n]*a\.safetensors: [^\n]*$"):
        load_agent(path)


def rewritten(tmp_path, change, version=1):
    save_agent(path := tmp_path / "a.safetensors", named())
    header, arrays = read_arrays(path, "agent", 1)
    change(header)
    path.write_bytes(array_file("agent", version, header, arrays))
    return path


@pytest.mark.parametrize(
    ("change", "version", "cause"),
    [
        (lambda header: None, 2, "needs a newer teamplay"),
        (lambda header: header["game"].update(rules_version=0), 1, "version 0 of the rules"),
        (lambda header: header["game"].update(name="this:s"), 1, "import that first"),
        (lambda header: header["network"].update(memory=5), 1, "do not fit"),
    ],
)
def test_misfits_are_refused(tmp_path, change, version, cause):
    with pytest.raises(TeamplayError, match=cause):
        load_agent(rewritten(tmp_path, change, version))


def test_other_safetensors_files_are_refused(tmp_path):
    safetensors.numpy.save_file({"weight": np.zeros(3)}, tmp_path / "model.safetensors", {"about": json.dumps({})})
    with pytest.raises(TeamplayError, match="not a teamplay agent file"):
        teamplay.load(tmp_path / "model.safetensors")


def test_a_folder_lists_its_agents_in_natural_order(tmp_path):
    for index in (10, 2):
        save_agent(tmp_path / f"ccp-{index}.safetensors", named())
    (tmp_path / "._ccp-2.safetensors").write_text("resource fork")
    assert [agent.name for agent in teamplay.load_all(tmp_path)] == ["ccp-2", "ccp-10"]


def test_overlap_names_what_is_shared():
    partner = named(1, profile=1, lineage=("b",))
    assert named(0, lineage=("a",)).overlap(partner) == ""
    assert named(1).overlap(partner) == "weights"
    assert named(0, lineage=("a", "b")).overlap(partner) == "lineage"
    assert named(0, met=tuple(named(2, profile=1).marks)).overlap(partner) == "profile"


def test_a_teammate_takes_a_pilots_body_but_not_its_head():
    pilot = Trained.new(GAME, (0, 1), ("lander",), NetworkSettings(), seed=0)
    fresh = Trained.new(GAME, (0,), ("lander", "side_input"), NetworkSettings(), seed=1)
    heir, readings = fresh.with_body_of(pilot).network, np.linspace(-1, 1, 8, dtype=np.float32)
    hidden, _, value = heir.step(heir.initial_state(), np.append(readings, np.float32(1)))
    expected, _, expected_value = pilot.network.step(heir.initial_state(), readings)
    np.testing.assert_allclose([*hidden[0][0], value], [*expected[0][0], expected_value], atol=1e-5)
    np.testing.assert_array_equal(heir.action_head.weight, fresh.network.action_head.weight)


def test_a_player_repeats_itself_for_a_seed_and_explains_a_wrong_observation():
    def actions(seed):
        player = named().player(seed)
        return [player.act(np.zeros(9)) for _ in range(20)]

    assert actions(0) == actions(0) != actions(1)
    assert {type(action) for action in actions(0)} == {int}
    with pytest.raises(TeamplayError, match=r"lander \(8,\), side_input \(1,\)"):
        named().player().act(np.zeros(5))
