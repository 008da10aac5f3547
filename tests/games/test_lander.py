import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import box2d
from support.onnx_export import assert_exports

import teamplay
from teamplay.agents.untrained import Random, Scripted
from teamplay.games.lander.game import Lander
from teamplay.games.lander.script import pilot_logits
from teamplay.games.protocol import STYLE_SIZE
from teamplay.learning.episodes import play
from teamplay.learning.table import Role

PLAIN = np.zeros(STYLE_SIZE, np.float32)
GAME = Lander()


def solo(agent, seeds, game=GAME, **options):
    return play(game, (Role(agent(game, (0, 1)), (0, 1)),), seeds, **options)


def test_it_keeps_the_protocol():
    teamplay.check_game(teamplay.game("lander"))


def test_free_flight_follows_box2d():
    seeds = range(40)
    # The main engine holds the craft up, and the side thrusters cancel out, so that it stays in the air.
    rng = np.random.default_rng(0)
    inputs = np.stack([rng.random((40, 1000)) < 0.6, rng.choice(3, (40, 1000), p=(0.8, 0.1, 0.1))], -1).astype(np.int32)
    compared = 0
    flights = box2d.play_ours(seeds, lambda _, n, frame: jnp.asarray(inputs)[n, frame])
    for seed, (ours, rewards, _) in enumerate(flights):
        theirs, their_rewards, _ = box2d.play_box2d(seed, lambda _, frame, seed=seed: inputs[seed, frame], frames=100)
        if len(theirs) == 101 and len(ours) > 101 and theirs[:, 1].min() > 0.6:
            compared += 1
            np.testing.assert_allclose(ours[:101], theirs, atol=0.01)
            assert rewards[:100].sum() == pytest.approx(their_rewards.sum(), abs=2)
    assert compared >= 20


@pytest.mark.parametrize("sloppiness", [0.0, 0.3])
def test_landings_end_as_in_box2d(sloppiness):
    seeds, rng = range(300), np.random.default_rng(1)
    slips, whims = rng.random((300, 1000)) < sloppiness, rng.integers((2, 3), size=(300, 1000, 2), dtype=np.int32)

    def pilot(readings):
        return pilot_logits(tuple(readings), PLAIN).argmax(-1)

    def ours_pilot(readings, n, frame):
        return jnp.where(jnp.asarray(slips)[n, frame], jnp.asarray(whims)[n, frame], pilot(readings))

    clean = jax.jit(pilot)
    ours = list(box2d.play_ours(seeds, ours_pilot))
    theirs = [
        box2d.play_box2d(n, lambda seen, frame, n=n: whims[n, frame] if slips[n, frame] else np.asarray(clean(seen)))
        for n in seeds
    ]
    assert np.mean([one[2] == other[2] for one, other in zip(ours, theirs, strict=True)]) >= 0.9
    assert np.mean([each[1].sum() for each in ours]) == pytest.approx(
        np.mean([each[1].sum() for each in theirs]), abs=10
    )


def test_every_event_fires_and_ends_its_episode():
    traces = [solo(agent, range(200)) for agent in (Scripted, Random)]
    assert sum(trace.total(trace.events)[:, 0].sum(0) for trace in traces).all()
    for trace in traces:
        last = trace.events[trace.lengths - 1, np.arange(200)]
        np.testing.assert_array_equal(last, trace.total(trace.events))


def test_penalties_come_off_landings_only():
    trace = solo(Scripted, range(200), record=True)
    ends = jax.tree.map(lambda values: values[trace.lengths - 1, np.arange(200)], trace)
    strict = jax.jit(jax.vmap(Lander(off_pad_penalty=30, impact_penalty=5).step))
    after, outcome = strict(ends.states, ends.actions, ends.noise)
    assert (after.impact > 0).all() and ends.events[:, 0, :2].all(axis=1).mean() > 0.9
    landed = ends.events[:, 0, :2].all(axis=1)
    np.testing.assert_allclose(outcome.reward[landed, 0], 100 - 5 * after.impact[landed], rtol=1e-6)

    # The same landings on ground that is level all over, well off the pad.
    craft = ends.states.craft._replace(x=ends.states.craft.x + 4.5)
    level = np.broadcast_to(ends.states.terrain[:, 5:6], ends.states.terrain.shape)
    after, outcome = strict(ends.states._replace(craft=craft, terrain=level), ends.actions, ends.noise)
    aside = np.asarray(outcome.events[:, 0, 0] & ~outcome.events[:, 0, 1])
    assert aside.mean() > 0.5
    np.testing.assert_allclose(outcome.reward[aside, 0], 70 - 5 * after.impact[aside], rtol=1e-6)

    sunk = ends.states._replace(terrain=ends.states.terrain + 0.6)
    _, outcome = strict(
        sunk._replace(craft=sunk.craft._replace(still_frames=0 * after.impact)), ends.actions, ends.noise
    )
    crashed = np.asarray(outcome.events[:, 0, 2])
    assert crashed.any() and (outcome.reward[crashed] == -100).all()


def test_the_clock_truncates():
    game = Lander(max_steps=2)
    state, step, key = game.reset(jax.random.key(0)), jax.jit(game.step), jax.random.key(1)
    state, first = step(state, np.zeros(2, np.int32), game.noise(key))
    _, second = step(state, np.zeros(2, np.int32), game.noise(key))
    assert not first.truncated and second.truncated and not second.terminated


first_place = jax.jit(
    lambda game, seed: game.observe(game.reset(jax.random.key(seed)), 0)["lander"][0], static_argnums=0
)


@given(st.integers(0, 2**31 - 1))
def test_starts_lie_in_the_middle_of_the_top(seed):
    assert abs(first_place(GAME, seed)) <= 0.61
    assert abs(first_place(Lander(spawn="centre"), seed)) <= 0.01


def test_the_step_exports_to_onnx():
    def pilot(state, key):
        return jnp.stack([GAME.script(state, seat, PLAIN).argmax() for seat in (0, 1)])

    outcomes = assert_exports(GAME, pilot, 500, tolerance=2e-3)
    assert outcomes[-1].events[0, GAME.event_names.index("landed")]
