"""Our players in the official engine. It takes no seed, so these tests assert only what holds in any episode."""

import sys
from importlib.util import find_spec
from pathlib import Path

import jax
import numpy as np
import pytest

from teamplay.adapters import meltingpot
from teamplay.adapters.meltingpot import INSTALL_LINE, build_engine, load_bot, play_official
from teamplay.adapters.meltingpot_frames import read_frame, read_observation
from teamplay.agents.network import NetworkSettings
from teamplay.agents.player import Player
from teamplay.agents.trained import Trained
from teamplay.core.errors import TeamplayError
from teamplay.games.mining.game import Mining
from teamplay.games.mining.geometry import FORWARD, MINE, STEP_LEFT, STEP_RIGHT, TURN_LEFT, TURN_RIGHT
from teamplay.games.mining.observation import PARTNER, SELF
from teamplay.games.mining.rules import BARE, IRON, LIT, WALL

needs_engine = pytest.mark.skipif(find_spec("meltingpot") is None, reason=f"needs Melting Pot: {INSTALL_LINE}")


class IronHunter:
    """Roams, steps into line with iron, fires, and counts the hits that its observations promise."""

    def __init__(self, seed):
        self.random, self.hits = np.random.default_rng(seed), []

    def reset(self):
        self.hits.append(0)

    def act(self, observation):
        ground = observation["view"][..., 0]
        ahead = [kind for kind in ground[8:5:-1, 5] if kind != BARE]
        if ahead[:1] == [IRON]:
            self.hits[-1] += observation["cooldown"][0] <= 1
            return MINE
        _, columns = np.nonzero(ground[:9] == IRON)
        if len(columns) and 5 not in columns and self.random.random() < 0.8:
            return STEP_LEFT if columns[-1] < 5 else STEP_RIGHT
        turns = ground[8, 5] == WALL or self.random.random() < 0.05
        return self.random.choice([TURN_LEFT, TURN_RIGHT]) if turns else FORWARD


class Constant:
    def __init__(self, action):
        self.action = action

    def reset(self):
        pass

    def act(self, observation):
        return self.action


def network_player(fields, **settings):
    return Player(Trained.new(Mining(**settings), (0,), fields, NetworkSettings(), seed=0))


@pytest.fixture(scope="module")
def engine():
    with build_engine() as engine:
        yield engine


@needs_engine
def test_the_engine_pays_for_just_the_iron_that_players_see_themselves_hit():
    hunters = [IronHunter(0), IronHunter(1)]
    table = play_official(hunters, episodes=2, max_steps=600)
    assert table[["episode", "seat", "length"]].to_numpy().tolist() == [[e, s, 600] for e in (0, 1) for s in (0, 1)]
    assert table.score.tolist() == [hunter.hits[episode] for episode in (0, 1) for hunter in hunters]
    assert table.score.sum() > 0


@needs_engine
def test_frames_read_back_as_our_game_would_show_the_same_world(engine):
    game, random = Mining(), np.random.default_rng(0)
    state, observe, timestep = jax.jit(game.reset)(jax.random.key(0)), jax.jit(game.observe), engine.reset()
    cooldown, compared = np.zeros(2, np.int32), 0
    for actions in random.integers(0, 8, (400, 2)):
        timestep = engine.step(actions.tolist())
        cooldown = np.where((actions == MINE) & (cooldown <= 1), 3, np.maximum(cooldown - 1, 0))
        ground, miner = read_frame(timestep.observation[0]["WORLD.RGB"], seat=0).reshape(-1, 2).T
        assert np.array_equal(ground != WALL, game.walkable.ravel())
        if np.count_nonzero(miner) < 2:  # a beam hides a player
            continue
        cells = np.argsort(miner)[-2:]
        facings = miner[cells] - np.array([SELF, PARTNER])
        state = state._replace(ground=np.append(ground, np.uint8(BARE)), cell=cells, facing=facings, cooldown=cooldown)
        for seat in range(2):
            read, ours = read_observation(timestep.observation[seat], seat), observe(state, seat)
            assert read.keys() == ours.keys()
            for name in read:
                np.testing.assert_array_equal(read[name], ours[name], strict=True)
        compared += LIT in ground
    assert compared > 20


@needs_engine
def test_networks_for_symbols_or_pixels_play_whatever_map_they_were_made_for():
    players = [network_player(("view", "cooldown"), layout="small"), network_player(("rgb",))]
    assert play_official(players, max_steps=20).length.tolist() == [20, 20]


@needs_engine
def test_a_network_for_another_window_is_refused():
    with pytest.raises(TeamplayError, match=r"reads view \(7, 7, 2\), but .* view \(11, 11, 2\)"):
        play_official([network_player(("view",), view=7), Constant(0)])


@needs_engine
def test_a_bot_gets_its_own_part_of_each_step_and_keeps_its_memory(monkeypatch):
    """The bots' weights may be absent, so a policy that counts its steps takes a bot's seat."""
    from meltingpot.utils.policies.fixed_action_policy import FixedActionPolicy

    seen = []

    class Counter(FixedActionPolicy):
        def initial_state(self):
            return 0

        def step(self, timestep, prev_state):
            seen.append((prev_state, np.shape(timestep.reward), round(3 * timestep.observation["READY_TO_SHOOT"])))
            return MINE, prev_state + 1

    monkeypatch.setattr(meltingpot, "load_bot", lambda name: Counter(MINE))
    play_official([Constant(FORWARD), "cooperator"], max_steps=3)
    assert seen == [(0, (), 3), (1, (), 0), (2, (), 1)]


@needs_engine
@pytest.mark.parametrize("name", meltingpot.BOTS)
def test_a_bot_plays_or_its_missing_weights_are_named(name):
    from meltingpot import bot

    if Path(bot.get_config(meltingpot.BOTS[name]).model_path).is_dir():
        assert play_official([Constant(FORWARD), name], max_steps=5).length.tolist() == [5, 5]
    else:
        with pytest.raises(TeamplayError, match=f"the bot '{name}' has no weights"):
            load_bot(name)


@needs_engine
def test_an_action_out_of_range_is_refused():
    with pytest.raises(TeamplayError, match="seat 1 chose 8"):
        play_official([Constant(0), Constant(8)])


def test_a_missing_engine_gets_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "meltingpot.substrate", None)
    with pytest.raises(TeamplayError, match=r"pip install \"\.\[meltingpot\]\""):
        play_official([Constant(0), Constant(0)])


@pytest.mark.parametrize(
    ("players", "options", "complaint"),
    [
        ([Constant(0)], {}, "2 players, not 1"),
        ([Constant(0)] * 2, {}, "cannot take both seats"),
        ([Constant(0), object()], {}, "seat 1 needs"),
        ([Constant(0), "cooperater"], {}, "did you mean 'cooperator'"),
        ([Constant(0), Constant(0)], {"episodes": 0}, "at least 1"),
        ([Constant(0), Constant(0)], {"max_steps": 0}, "max_steps"),
    ],
)
def test_a_bad_request_is_refused_before_the_engine_starts(players, options, complaint):
    with pytest.raises(TeamplayError, match=complaint):
        play_official(players, **options)


@pytest.mark.parametrize(("shape", "complaint"), [((88, 88, 3), "row 1, column 1 is none"), ((84, 84, 3), "8x8 tiles")])
def test_a_frame_of_another_game_is_refused(shape, complaint):
    with pytest.raises(TeamplayError, match=complaint):
        read_frame(np.full(shape, 7, np.uint8), seat=0)
