"""Replays the original engine's traces and the human games, and compares everything that they record."""

import zlib
from functools import cache

import jax
import numpy as np
import pytest
from support.reference import read_trace, traces

from teamplay.games.overcooked.layouts import LAYOUTS
from teamplay.games.overcooked.pieces import RECIPES
from teamplay.games.overcooked.traces import read_header, read_state

pytestmark = pytest.mark.reference
ALL_TRACES = traces("overcooked", "overcooked-human")
CHUNK = 400


@cache
def player(game):
    """Plays `CHUNK` steps. Games of any length share it, which saves compiling once for each trace."""

    def step(state, actions):
        after, outcome = game.step(state, actions, ())
        return after, (after, outcome)

    return jax.jit(lambda start, actions: jax.lax.scan(step, start, actions))


def replay(game, state, actions):
    play, chunks = player(game.replace(max_steps=CHUNK)), []
    for chunk in np.pad(actions, ((0, -len(actions) % CHUNK), (0, 0))).reshape(-1, CHUNK, 2):
        state, results = play(state, chunk)
        chunks.append(results)
    return jax.tree.map(lambda *parts: np.concatenate(parts)[: len(actions)], *chunks)


def checksums(game, states):
    whole = game.replace(view="full", channels=26)
    views = jax.jit(jax.vmap(jax.vmap(whole.observe, (None, 0)), (0, None)))(states, np.arange(2))["view"]
    return [[zlib.crc32(view.tobytes()) for view in pair] for pair in np.asarray(views)]


@pytest.mark.parametrize("path", ALL_TRACES)
def test_trace_replays_exactly(path):
    header, *steps = read_trace(path)
    game, start = read_header(header)
    assert game.max_steps == len(steps)
    recipes = {
        (entry["onions"], entry["tomatoes"]): (entry["cook_time"], entry["reward"]) for entry in header["recipes"]
    }
    assert recipes == dict(zip(RECIPES, zip(game.plan.cook_times, game.plan.rewards, strict=True), strict=True))

    states, outcomes = replay(game, start, np.array([step["actions"] for step in steps], np.int32))
    recorded = zip(*(read_state(game, step["state"]) for step in steps), strict=True)
    shown = states._replace(timers=np.maximum(states.timers, 0))
    for name, ours, theirs in zip(states._fields, shown, recorded, strict=True):
        np.testing.assert_array_equal(ours, theirs, err_msg=name)
    np.testing.assert_array_equal(outcomes.reward, [[step["reward"]] * 2 for step in steps])
    assert outcomes.score.sum(axis=0).tolist() == [header["score"]] * 2
    assert not outcomes.terminated.any()

    if "events" in steps[0]:
        names = np.array(game.event_names)
        ours = [[sorted(names[fired]) for fired in pair] for pair in outcomes.events]
        assert ours == [[sorted(fired) for fired in step["events"]] for step in steps]
        np.testing.assert_array_equal(outcomes.shaping, [step["shaped"] for step in steps])
        held_before = np.vstack([start.held, states.held[:-1]])
        served = outcomes.events[..., game.event_names.index("deliver")]
        by_cook = served * np.array((0, 0, 0, 0, *game.plan.rewards))[held_before]
        np.testing.assert_array_equal(by_cook, [step["reward_by_cook"] for step in steps])
    if "obs_crc" in header:
        with_start = jax.tree.map(lambda first, rest: np.concatenate([first[None], rest]), start, states)
        assert checksums(game, with_start) == [line["obs_crc"] for line in (header, *steps)]


@pytest.mark.parametrize("path", traces("overcooked"))
def test_built_in_layout_is_the_originals(path):
    traced = read_header(read_trace(path)[0])[0].plan
    if traced.name not in LAYOUTS:
        pytest.skip("not a built-in layout")
    assert LAYOUTS[traced.name].replace(dynamics=traced.dynamics) == traced
