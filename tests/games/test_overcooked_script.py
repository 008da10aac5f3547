"""The scripted cook: strong, varied, and hard to jam."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from teamplay.games.overcooked.game import Overcooked
from teamplay.games.overcooked.layouts import Layout
from teamplay.games.protocol import STYLE_SIZE

EPISODES = 16
SETUPS = ("pair", "alone", "styles", "beside random", "after a mess")
CLUMSY = np.array([0, 0, 0, 0, -9, 1], np.float32)
DEAD_END = Layout(name="dead end", grid=("XXXXXXOX", "P  1 2 D", "XXXXX  X", "XXXXXXSX"))
GAMES = {
    "ring": Overcooked(),
    "hatches": Overcooked(layout="forced_coordination"),
    "dead end": Overcooked(layout=DEAD_END),
}


@cache
def results(kitchen):
    """For each setup, the score and each cook's event counts in every episode. One compilation plays them all."""
    game = GAMES[kitchen]

    def episode(key, setup):
        _, alone, styled, beside_random, after_mess = setup == np.arange(len(SETUPS))
        style_key, choice_key = jax.random.split(key)
        styles = styled * jax.random.uniform(style_key, (2, STYLE_SIZE))

        def step(state, gumbel):
            logits = jax.vmap(game.script, (None, 0, 0))(state, jnp.arange(2), styles)
            clumsy = (after_mess & (state.time < 150)) | (beside_random & (np.arange(2) == 1))
            state, outcome = game.step(state, (jnp.where(clumsy[:, None], CLUMSY, logits) + gumbel).argmax(1), ())
            return state, (outcome.score[0], outcome.events, jnp.isfinite(logits).all())

        start = game.reset(key)
        start = start._replace(cells=jnp.where(alone, game.alone(start, 0).cells, start.cells))
        score, events, finite = jax.lax.scan(step, start, jax.random.gumbel(choice_key, (game.max_steps, 2, 6)))[1]
        return score.sum(), events.sum(0), finite.all()

    setups = np.repeat(np.arange(len(SETUPS)), EPISODES)
    run = jax.jit(jax.vmap(episode), compiler_options={"xla_backend_optimization_level": 0})
    scores, events, finite = run(jax.random.split(jax.random.key(0), len(setups)), setups)
    assert finite.all()
    return {
        name: (np.asarray(scores)[setups == at], np.asarray(events)[setups == at]) for at, name in enumerate(SETUPS)
    }


@pytest.mark.parametrize(
    ("kitchen", "setup", "mean", "worst"),
    [
        ("ring", "pair", 820, 700),
        ("ring", "alone", 500, 450),
        ("ring", "styles", 550, 250),
        ("ring", "beside random", 200, 100),
        ("ring", "after a mess", 400, 200),
        ("hatches", "pair", 240, 220),
        ("hatches", "styles", 200, 100),
        ("hatches", "after a mess", 120, 60),
        ("dead end", "pair", 50, 20),
        ("dead end", "styles", 35, 20),
    ],
)
def test_scripted_cooks_score(kitchen, setup, mean, worst):
    scores, _ = results(kitchen)[setup]
    assert scores.mean() >= mean and scores.min() >= worst


def test_styles_differ_in_role_recipe_and_use_of_counters():
    counts = dict(zip(Overcooked.event_names, np.moveaxis(results("ring")["styles"][1], -1, 0), strict=True))
    share_served = counts["deliver"][:, 0] / counts["deliver"].sum(1)
    assert np.ptp(share_served) > 0.3
    assert counts["deliver_three"].sum(1).min() == 0 < counts["deliver_three"].sum(1).max()
    assert np.ptp(counts["drop_onion"] + counts["drop_tomato"]) >= 6
