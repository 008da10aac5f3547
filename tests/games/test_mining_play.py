"""Whole episodes of scripted miners: their scores, their picture and their export."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support.onnx_export import assert_exports

from teamplay.games.mining.game import Mining
from teamplay.games.mining.geometry import MINE, WAIT
from teamplay.games.painter import Painter
from teamplay.games.protocol import STYLE_SIZE

GAME = Mining()
EPISODES = 16
SCRIPTED, RANDOM, IDLE, ABSENT = range(4)
PLAIN = np.zeros((EPISODES, 2, STYLE_SIZE), np.float32)


def scripted_actions(game, state, key, styles):
    return jax.random.categorical(key, jax.vmap(game.script, (None, 0, 0))(state, jnp.arange(2), styles))


@jax.jit
def play(styles, partner):
    def episode(key, styles):
        def step(state, keys):
            own, other = scripted_actions(GAME, state, keys[0], styles)
            other = jnp.array([other, jax.random.randint(keys[1], (), 0, 8), WAIT, MINE])[partner]
            state, outcome = GAME.step(state, jnp.stack([own, other]), GAME.noise(keys[2]))
            return state, outcome

        start = GAME.reset(key)
        start = jax.lax.cond(partner == ABSENT, lambda: GAME.alone(start, 0), lambda: start)
        return jax.lax.scan(step, start, jax.random.split(key, (GAME.max_steps, 3)))

    return jax.vmap(episode)(jax.random.split(jax.random.key(0), EPISODES), styles)


def test_plain_miners_gather_most_of_what_grows_and_fire_every_event():
    _, outcomes = jax.device_get(play(PLAIN, SCRIPTED))
    assert outcomes.score.sum(axis=1).mean() > 350
    assert outcomes.events.any(axis=(0, 1)).all()
    assert {1, 8} <= set(np.unique(outcomes.reward))


@pytest.mark.parametrize(("partner", "least"), [(RANDOM, 50), (IDLE, 45), (ABSENT, 85)])
def test_a_miner_without_help_still_gathers_iron(partner, least):
    _, outcomes = jax.device_get(play(PLAIN, partner))
    assert outcomes.score[..., 0].sum(axis=1).mean() > least


def test_styles_are_competent_and_differ_more_than_luck_does():
    def gold_per_iron(outcomes):
        counts = outcomes.events.sum(axis=1)
        return np.log(counts[..., GAME.event_names.index("gold")] / counts[..., GAME.event_names.index("iron")])

    _, varied = jax.device_get(play(np.random.default_rng(0).random(PLAIN.shape, np.float32), SCRIPTED))
    _, plain = jax.device_get(play(PLAIN, SCRIPTED))
    scores = varied.score.sum(axis=1)
    assert scores.mean() > 270 and scores.min() > 100
    assert gold_per_iron(varied).std() > 1.5 * gold_per_iron(plain).std()


def test_the_picture_shades_just_what_nobody_sees():
    state = jax.tree.map(lambda values: values[0], jax.device_get(play(PLAIN, SCRIPTED)[0]))
    drawing, seen = jax.jit(lambda: (GAME.draw(state), GAME.visible(state, 0) | GAME.visible(state, 1)))()
    image = np.asarray(Painter(GAME.artwork, 27 * 9).paint(drawing))
    brightness, bare = image[4::9, 4::9].sum(axis=-1), state.ground[:-1].reshape(27, 27) == 0
    assert brightness[bare & ~seen].max() < brightness[bare & seen].min()


def test_the_game_exports_to_onnx():
    class RichMine(Mining):
        """Grows ore in every step, so that a short episode holds every event."""

        def noise(self, key):
            noise = super().noise(key)
            growth = jnp.full_like(noise.growth, 2 * self.off_map)
            return noise._replace(growth=growth.at[0].set(jax.random.randint(key, (), 0, 2 * self.off_map, jnp.int16)))

    game = RichMine(layout="small", max_steps=120)
    outcomes = assert_exports(game, lambda state, key: scripted_actions(game, state, key, PLAIN[0]), 120, 1e-6)
    assert np.any([outcome.events for outcome in outcomes], axis=(0, 1)).all()
    assert outcomes[-1].truncated
