import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.probes import Probe

from teamplay import TeamplayError
from teamplay.agents import limits
from teamplay.agents.limits import Limited, LimitSettings, Pipeline, Profile
from teamplay.agents.network import NetworkSettings
from teamplay.agents.trained import Trained
from teamplay.agents.untrained import Random
from teamplay.games.lander.game import Lander
from teamplay.learning.episodes import play
from teamplay.learning.table import Role

GAME = Lander()
PROFILE = Profile(*np.float32([100, 60, 0.1, 0.06]))


def delay_probabilities(mean, frames):
    """From SciPy's ex-Gaussian: the chance of each whole number of frames from 0 up."""
    below = stats.exponnorm(0.25 / 0.12, 0.75 * mean, 0.12 * mean).cdf(np.arange(1, frames) + 0.5)
    return np.concatenate([[0], np.diff(below, prepend=0)])


@pytest.mark.parametrize("mean", [1.0, 3.0, 5.5])
def test_delays_are_rounded_ex_gaussians(mean):
    rng = np.random.default_rng(0)
    drawn = limits.delay_frames(mean, rng.normal(size=100_000), rng.exponential(size=100_000))
    np.testing.assert_allclose(np.bincount(drawn, minlength=40) / 100_000, delay_probabilities(mean, 40), atol=0.005)


def test_an_input_changes_after_both_delays():
    agent = Limited(Random(GAME, (1,)), PROFILE)

    def first_change(key):
        def step(memory, key):
            memory, executed, _ = agent.actuate(memory, jnp.array([2]), agent.actuation_noise(key))
            return memory, executed[0]

        return jax.lax.scan(step, agent.initial_memory(key), jax.random.split(key, 40))[1].argmax()

    frames = jax.jit(jax.vmap(first_change))(jax.random.split(jax.random.key(0), 20_000))
    expected = np.convolve(delay_probabilities(5, 40), delay_probabilities(3, 40))[:40]
    np.testing.assert_allclose(np.bincount(frames, minlength=40) / 20_000, expected, atol=0.012)


def test_requests_are_ignored_while_one_is_on_its_way():
    pipeline, held, heeded = Pipeline(*np.zeros((3, 1), np.int32)), [], []
    for request in (0, 1, 2, 0, 2, 1, 0, 1):
        pipeline, idle = pipeline.advance(np.array([request]), np.array([3]))
        held.append(int(pipeline.held[0]))
        heeded.append(int(idle[0]))
    assert held == [0, 0, 0, 0, 1, 1, 1, 1]
    assert heeded == [1, 1, 0, 0, 0, 1, 1, 0]


@pytest.mark.parametrize(("registered", "threshold"), [(0.0, 0.02), (0.1, 0.02), (0.5, 0.05), (-1.0, 0.1)])
def test_velocity_thresholds(registered, threshold):
    assert limits.velocity_threshold(registered, 0.1) == pytest.approx(threshold)


@pytest.mark.parametrize(
    ("degrees", "threshold"),
    [(0, 0.015), (1, 0.015262), (-5, 0.032618), (30, 0.091416), (85, 0.074506), (-91, 0.038824)],
)
def test_angle_thresholds(degrees, threshold):
    assert limits.angle_threshold(math.radians(degrees), 0.06) == pytest.approx(threshold, abs=1e-5)


def test_slow_drift_adds_up_until_it_is_noticed():
    registered, seen = jnp.full(8, 0.5), []
    for true in (0.52, 0.54, 0.56, 0.58, -0.57):
        registered = limits.notice(GAME.senses, PROFILE, registered, jnp.full(8, true))
        seen.append(float(registered[2]))
        assert (registered[np.array([0, 1, 5, 6, 7])] == np.float32(true)).all()
    assert seen == pytest.approx([0.5, 0.5, 0.56, 0.56, 0.56])


def test_the_agent_feels_its_executed_input_and_starts_with_true_readings():
    agent = Limited(Trained.new(GAME, (1,), ("lander", "side_input"), NetworkSettings(), seed=0), PROFILE)
    trace = play(GAME, (Role(Random(GAME, (0,)), (0,)), Role(agent, (1,))), [0], record=True)
    memory, felt = agent.initial_memory(jax.random.key(0)), []
    for frame in range(30):
        sensed = agent.sense(GAME, jax.tree.map(lambda values, frame=frame: values[frame, 0], trace.states), 1)
        memory, percept = agent.perceive(memory, sensed)
        felt.append(int(percept[8]))
        if frame == 0:
            np.testing.assert_array_equal(memory.registered, sensed["lander"])
    assert any(felt) and felt[1:] == np.array([0, -1, 1])[trace.actions[:29, 0, 1]].tolist()


@given(st.integers(0, 2**31))
def test_profiles_keep_to_their_ranges_and_share_one_acuity(seed):
    processing, mechanical, velocity, angle = LimitSettings().draw(seed)
    assert 80 <= processing <= 110 and 60 <= mechanical <= 80 and 0.07 <= velocity <= 0.11
    assert (velocity - 0.07) / 0.04 == pytest.approx((angle - 0.045) / 0.035, abs=1e-5)


def test_a_game_without_senses_is_refused():
    with pytest.raises(TeamplayError, match="not defined for the game Probe"):
        Limited(Random(Probe(), (0,)), PROFILE)
