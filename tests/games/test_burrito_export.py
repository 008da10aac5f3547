"""The game runs in ONNX, as it does in the browser."""

import jax
import jax.numpy as jnp
from support.onnx_export import assert_exports

from teamplay.games.burrito.game import Burrito
from teamplay.games.protocol import STYLE_SIZE


def test_step_observe_and_draw_export():
    game = Burrito()

    def scripted(state, key):
        logits = jax.vmap(game.script, (None, 0, None))(state, jnp.arange(2), jnp.zeros(STYLE_SIZE))
        return jax.random.categorical(key, logits)

    outcomes = assert_exports(game, scripted, steps=200, tolerance=1e-5)
    assert sum(outcome.score[0] for outcome in outcomes) > 0
