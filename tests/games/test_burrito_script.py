"""The scripted cook, in the benchmark's kitchens and in a user's own."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from teamplay.games.burrito.game import Burrito
from teamplay.games.protocol import STYLE_SIZE

DINER = """
    #mubg#s#
    r1.....h
    p......w
    t.....2e
    #oo#x###
"""
STYLED = 6


@cache
def event_totals(layout):
    """Scores and event counts of plain cooks as a team, of one alone, and of `STYLED` pairs of random styles."""
    game = Burrito(layout=layout)
    styles = np.random.default_rng(0).uniform(size=(2 + STYLED, 2, STYLE_SIZE)).astype(np.float32)
    styles[:2] = 0

    def episode(key, style, alone):
        def step(state, key):
            logits = jax.vmap(game.script, (None, 0, 0))(state, jnp.arange(2), style)
            action_key, noise_key = jax.random.split(key)
            state, outcome = game.step(state, jax.random.categorical(action_key, logits), game.noise(noise_key))
            return state, (outcome.score[0], outcome.events)

        start = game.reset(key)
        start = jax.tree.map(lambda one, two: jnp.where(alone, one, two), game.alone(start, 0), start)
        score, events = jax.lax.scan(step, start, jax.random.split(key, game.max_steps))[1]
        return score.sum(), events.sum(axis=0)

    keys = jax.random.split(jax.random.key(0), len(styles))
    return jax.device_get(jax.jit(jax.vmap(episode))(keys, styles, np.arange(len(styles)) == 1))


@pytest.mark.parametrize(
    ("layout", "team", "alone"),
    [
        ("hallway", 3600, 1700),
        ("forced_coord", 3400, 0),
        (DINER, 1500, 1500),
    ],
    ids=["corridor", "two rooms", "own"],
)
def test_plain_cook_scores_well_and_every_style_serves(layout, team, alone):
    scores, _ = event_totals(layout)
    assert scores[0] >= team
    assert scores[1] >= alone
    assert scores[2:].min() >= team / 4


def test_styles_divide_the_work_differently():
    _, events = event_totals("hallway")
    for name in ("chop", "load_pot", "scrub", "deliver"):
        counts = events[2:, :, Burrito.event_names.index(name)]
        assert np.ptp(counts[:, 0] / counts.sum(axis=1)) > 0.3, name
