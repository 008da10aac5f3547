import jax
import jax.numpy as jnp
from support.onnx_export import assert_exports

from teamplay.games.overcooked.game import Overcooked
from teamplay.games.protocol import STYLE_SIZE


def test_onnx_export_plays_the_same_game():
    game = Overcooked(max_steps=90)

    def scripted(state, key):
        logits = jax.vmap(game.script, (None, 0, None))(state, jnp.arange(2), jnp.zeros(STYLE_SIZE))
        return jax.random.categorical(key, logits)

    outcomes = assert_exports(game, scripted, steps=90, tolerance=1e-5)
    assert sum(outcome.score[0] for outcome in outcomes) > 0
