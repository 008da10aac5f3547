"""Runs a game's step in ONNX beside JAX, as the browser will."""

import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
from jax2onnx import to_onnx


def assert_exports(game, choose_actions, steps, tolerance=0.0):
    """Step, observe and draw agree between ONNX and JAX on every step of an episode. Returns the JAX outcomes.

    `choose_actions(state, key)` drives the episode.
    """
    key = jax.random.key(0)
    state = game.reset(key)
    example, structure = jax.tree.flatten((state, jnp.zeros(game.seats, jnp.int32), game.noise(key)))

    def tick(*leaves):
        state, outcome = game.step(*jax.tree.unflatten(structure, leaves))
        return state, outcome, [game.observe(state, seat) for seat in range(game.seats)], game.draw(state)

    model = to_onnx(
        lambda *leaves: tuple(jax.tree.leaves(tick(*leaves))),
        [jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in example],
    )
    runtime = onnxruntime.InferenceSession(model.SerializeToString())
    names = [port.name for port in runtime.get_inputs()]
    compiled, choose, noise, outcomes = jax.jit(tick), jax.jit(choose_actions), jax.jit(game.noise), []
    for action_key, noise_key in jax.random.split(key, (steps, 2)):
        leaves = jax.tree.leaves((state, choose(state, action_key), noise(noise_key)))
        expected = compiled(*leaves)
        found = runtime.run(None, dict(zip(names, map(np.asarray, leaves), strict=True)))
        for ours, exported in zip(jax.tree.leaves(expected), found, strict=True):
            close = tolerance if ours.dtype.kind == "f" else 0
            np.testing.assert_allclose(exported, ours, rtol=1e-6 if ours.dtype.kind == "f" else 0, atol=close)
        state, outcome = expected[:2]
        outcomes.append(outcome)
        if outcome.terminated or outcome.truncated:
            break
    return outcomes
