"""Replays episodes of the official engine, with their recorded draws as noise."""

import base64
import json
import zlib
from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support.reference import ROOT, read_trace, traces

from teamplay.adapters.meltingpot_frames import read_frame
from teamplay.games.mining.game import Mining
from teamplay.games.mining.maps import MAPS
from teamplay.games.mining.observation import NOBODY, PARTNER, SELF
from teamplay.games.mining.rules import BARE, CLAIMED_GOLD, GOLD, GROWTH_SLOTS, LAST_STEP, LIT, WALL, Noise

pytestmark = [pytest.mark.reference, pytest.mark.parametrize("path", traces("coop-mining"))]


@partial(jax.jit, static_argnums=0)
def simulate(game, start, actions, noise):
    def record(state):
        seen = jax.vmap(game.observe, (None, 0))(state, jnp.arange(2))
        return state, {name: seen[name] for name in game.default_fields(0)}

    def step(state, inputs):
        state, outcome = game.step(state, *inputs)
        return state, (record(state), outcome)

    later, outcomes = jax.lax.scan(step, start, (actions, noise))[1]
    return *jax.tree.map(lambda first, rest: jnp.concatenate([first[None], rest]), record(start), later), outcomes


@cache
def replay(path, usual_first_mover=0):
    """The game, the trace's lines from the reset on, and our states, observations and outcomes."""
    header, *lines = read_trace(path)
    if header["players"] != 2:
        pytest.skip("the game is for two players")
    game, first = Mining(layout=header["map"], max_steps=LAST_STEP), lines[0]
    width = game.walkable.shape[1]
    ground = np.append(np.where(game.walkable, BARE, WALL), BARE).astype(np.uint8)
    for row, column, code in first["ore"]:
        ground[row * width + column] = code
    start = jax.jit(game.reset)(jax.random.key(0))._replace(
        ground=ground, cell=np.array(first["pos"]) @ (width, 1), facing=np.array(first["facing"])
    )
    # Inputs of one length let all traces share a compilation.
    slots = max(GROWTH_SLOTS, *(len(line["regrow"]) for line in lines[1:]))
    actions, growth = np.zeros((LAST_STEP, 2), int), np.full((LAST_STEP, slots), 2 * game.off_map, np.int16)
    first_mover, ends = np.zeros(LAST_STEP, np.int8), np.zeros(LAST_STEP, bool)
    for step, line in enumerate(lines[1:]):
        actions[step], ends[step] = line["actions"], line["done"]
        first_mover[step] = usual_first_mover if line["first_mover"] is None else line["first_mover"]
        for slot, (row, column, code) in enumerate(line["regrow"]):
            growth[step, slot] = 2 * (row * width + column) + (code == GOLD)
    return game, lines, *jax.device_get(simulate(game, start, actions, Noise(growth, first_mover, ends)))


@cache
def official_tiles():
    """The official picture for each seat that looks, ground and miner."""
    path = ROOT / "coop-mining" / "tiles.json"
    if not path.exists():
        pytest.skip("no tiles in $TEAMPLAY_REFERENCE/coop-mining")
    tiles = np.zeros((2, LIT + 1, PARTNER + 4, 8, 8, 3), np.uint8)
    for tile in json.loads(path.read_text()):
        picture = np.frombuffer(bytes.fromhex(tile["rgb_hex"]), np.uint8).reshape(8, 8, 3)
        if tile["kind"] != "player":
            tiles[:, {"wall": WALL, "beam": LIT}.get(tile["kind"], tile.get("ore")), NOBODY] = picture
        elif tile["player"] < 2:
            tiles[tile["player"], tile["ore"], SELF + tile["relative_facing"]] = picture
            tiles[1 - tile["player"], tile["ore"], PARTNER + tile["relative_facing"]] = picture
    return tiles


def places(game, cells):
    return [list(divmod(int(cell), game.walkable.shape[1])) for cell in cells if cell != game.off_map]


@pytest.mark.parametrize("usual_first_mover", [0, 1])
def test_states_agree(path, usual_first_mover):
    game, lines, states, _, _ = replay(path, usual_first_mover)
    ore = np.zeros(game.walkable.shape, int)
    for time, line in enumerate(lines):
        for row, column, code in line["ore_changes"] if time else line["ore"]:
            ore[row, column] = code
        ours = np.where(states.ground[time] == WALL, BARE, states.ground[time])
        ours[states.claim[time]] = CLAIMED_GOLD
        assert np.array_equal(ours[:-1], ore.ravel()), time
        assert states.time[time] == line["t"]
        assert places(game, states.cell[time]) == line["pos"], time
        assert states.facing[time].tolist() == line["facing"], time
        assert states.cooldown[time].tolist() == line["cooldown"], time
        assert places(game, np.unique(states.lit[time])) == line.get("beam", []), time


def test_rewards_events_and_the_end_agree(path):
    game, lines, _, _, outcomes = replay(path)
    for step, line in enumerate(lines[1:]):
        expected = {(event["kind"], seat) for event in line["events"] for seat in event["players"]}
        expected |= {("gold_completion", event["players"][1]) for event in line["events"] if event["kind"] == "gold"}
        assert {(game.event_names[event], seat) for seat, event in np.argwhere(outcomes.events[step])} == expected, step
        assert outcomes.reward[step].tolist() == outcomes.score[step].tolist() == line["rewards"], step
        assert (outcomes.terminated[step], outcomes.truncated[step]) == (line["done"], False), step


def test_observations_say_just_what_the_official_frames_say(path):
    """Our symbols, drawn in the official tiles, give each frame; and the adapter reads the symbols back from it."""
    _, lines, _, observations, _ = replay(path)
    for time, line in enumerate(lines):
        assert observations["cooldown"][time, :, 0].tolist() == line["cooldown"], time
        for seat, view in enumerate(observations["view"][time]):
            frame = official_tiles()[seat, view[..., 0], view[..., 1]].transpose(0, 2, 1, 3, 4).reshape(88, 88, 3)
            assert zlib.crc32(frame.tobytes()) == line["rgb_crc32"][seat], time
            assert np.array_equal(read_frame(frame, seat), view), time


def test_stored_frames_read_back_as_our_observations(path):
    _, lines, _, observations, _ = replay(path)
    stored = [(time, seat, text) for time, line in enumerate(lines) for seat, text in enumerate(line.get("rgb", ()))]
    assert stored
    for time, seat, text in stored:
        frame = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(88, 88, 3)
        assert np.array_equal(read_frame(frame, seat), observations["view"][time, seat]), time


def test_the_official_map_is_ours(path):
    rows = tuple(read_trace(path)[0]["map"])
    if len(rows) != len(MAPS["official"]):
        pytest.skip("this trace is from another map")
    assert rows == MAPS["official"]
