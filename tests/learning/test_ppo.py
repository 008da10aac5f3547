import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.probes import Poisoned, Probe, Wage

from teamplay.agents.limits import Limited, LimitSettings
from teamplay.agents.network import NetworkSettings
from teamplay.agents.trained import Trained, trained_part
from teamplay.games.lander.game import Lander
from teamplay.learning import ppo, training
from teamplay.learning.improve import GuidanceSettings, experience_of, fading
from teamplay.learning.ppo import PPOSettings
from teamplay.learning.rollout import collect, open_arena, open_tables
from teamplay.learning.table import Role
from teamplay.learning.training import Course, DivergedError, ValidationSettings, train

SMALL = PPOSettings(games=32, horizon=16, sequence=8, learning_rate=1e-2, discount=0.8, reward_scale=1.0)


def course(game, cell="gru", steps=30_000, **changes):
    agent = Trained.new(game, (0,), ("cue",), NetworkSettings(encoder=(), cell=cell, memory=8), seed=0)
    lineup, validation = (Role(agent, (0,)), Role(agent, (1,))), ValidationSettings(every=5000, episodes=64, patience=0)
    return dataclasses.replace(
        Course(game, lineup, steps, 0, SMALL, validation=validation, learners=((0, 1),)), **changes
    )


def test_advantages_on_worked_numbers():
    # A step, a truncated step, the look at its last state, then a terminated step.
    reward, value = np.array([1.0, 2.0, 99.0, 3.0]), np.array([1.0, 2.0, 4.0, 5.0, 77.0])
    terminated, played = np.array([False, False, False, True]), np.array([True, True, False, True])
    found = ppo.advantages(reward, value, terminated, played, discount=0.5, decay=0.5)
    np.testing.assert_allclose(found, [1 + 0.25 * 2, 2, 0, -2])


@given(st.lists(st.floats(-5, 5), min_size=6, max_size=6), st.floats(0, 1))
def test_with_full_decay_the_target_is_the_discounted_return(rewards, discount):
    value, last = np.linspace(-1, 1, 7), np.arange(6) == 5
    found = jax.jit(ppo.advantages)(np.array(rewards), value, last, np.ones(6, bool), discount, 1.0)
    assert found[0] + value[0] == pytest.approx(np.dot(rewards, discount ** np.arange(6)), abs=1e-4)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_recomputed_log_probabilities_equal_the_stored_ones_across_episode_ends(cell):
    game, settings = Lander(max_steps=11), PPOSettings(games=8, horizon=32, sequence=8)
    inner = Trained.new(game, (0, 1), tuple(game.fields), NetworkSettings(cell=cell, separate_critic=True), seed=0)
    inner = jax.tree.map(
        lambda weights: weights + np.random.default_rng(0).normal(0, 0.3, weights.shape).astype("f"), inner
    )
    lineup = (Role(Limited(inner, LimitSettings().draw(0)), (0, 1)),)

    @jax.jit
    def both(key):
        _, steps = collect(game, lineup, open_arena(open_tables(game, lineup, key, 8)), key, 33)
        batch = ppo.cut_sequences(experience_of(game, settings, 0, lineup[0], steps, 0.0, None), 8)
        logits, _ = inner.network.unroll(batch.hidden, batch.percept, batch.fresh)
        return batch, ppo.joint_log_probability(
            ppo.log_policy_of(inner.shape_logits(logits)), batch.request, batch.heeded
        )

    batch, recomputed = both(jax.random.key(0))
    assert batch.fresh[1:].any() and not batch.heeded.all() and jnp.std(batch.log_probability) > 0.1
    np.testing.assert_allclose(recomputed, batch.log_probability, atol=1e-4)


@pytest.mark.parametrize(("ending", "value"), [("terminated", 1 / (1 - 0.8 * 0.75)), ("truncated", 1 / (1 - 0.8))])
def test_truncation_is_bootstrapped_and_termination_is_not(ending, value):
    network = train(course(Wage(ending=ending), steps=60_000)).networks[0]
    assert network.step(network.initial_state(), jnp.ones(1))[2] == pytest.approx(value, rel=0.1)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_it_learns_a_task_that_needs_memory(cell):
    curve = train(course(Probe(), cell)).curve
    assert curve[0]["validation"] < 0.7 and curve[-1]["validation"] > 0.95


def test_a_resumed_training_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    checkpoint, shares = tmp_path / "checkpoint", []

    def interrupt(share, _):
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(course(Probe()), checkpoint, interrupt)
    resumed, whole = train(course(Probe()), checkpoint, lambda share, _: shares.append(share)), train(course(Probe()))
    assert shares[0] > 0.4 and resumed.curve == whole.curve
    jax.tree.map(np.testing.assert_array_equal, resumed.snapshots, whole.snapshots)


def test_it_stops_early_and_keeps_the_best():
    patient = ValidationSettings(every=5000, episodes=64, patience=3000)
    result = train(course(Probe(), steps=200_000, validation=patient))
    assert result.curve[-1]["steps"] < 100_000
    assert list(result.snapshots) == [np.argmax([row["validation"] for row in result.curve])]


def test_nan_stops_training_and_keeps_the_last_good_checkpoint(tmp_path):
    with pytest.raises(DivergedError, match="NaN") as caught:
        train(course(Poisoned(), steps=200_000), tmp_path / "checkpoint")
    kept = next(training.rounds(course(Poisoned(), steps=200_000), tmp_path / "checkpoint"))
    assert kept.curve == caught.value.last_good.curve
    assert all(np.isfinite(weights).all() for weights in jax.tree.leaves(kept.networks))


def test_learners_in_turn_change_only_in_their_own_turn():
    pair = course(Probe(), steps=2000, learners=((0,), (1,)), turn_steps=10_000)
    before = trained_part(pair.lineup[0].agent).network.action_head.weight
    first, second = (network.action_head.weight for network in train(pair).networks)
    assert (first != before).any() and (second == before).all()


def test_restarts_cut_episodes_short_until_they_have_faded():
    guidance = GuidanceSettings(restarts=1.0, restarts_until=0.5)
    ended = [row["episodes"] for row in train(course(Probe(max_steps=30), guidance=guidance)).curve]
    assert ended[2] == 0 < ended[-1]


def test_guidance_fades_to_nothing_and_only_later_validations_count():
    assert [float(fading(2.0, 0.5, progress)) for progress in (0, 0.25, 0.5, 0.9)] == [2, 1, 0, 0]
    result = train(course(Probe(), steps=60_000, guidance=GuidanceSettings(shaping=1.0, shaping_until=0.8)))
    assert result.curve[result.best]["steps"] >= 48_000
