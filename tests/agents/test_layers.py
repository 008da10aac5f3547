import jax
import numpy as np

from teamplay.agents.layers import Cell


def test_the_lstms_own_gradient_equals_the_automatic_one():
    rng = np.random.default_rng(0)
    cell, state = Cell.new(rng, "lstm", 4), tuple(rng.normal(size=(2, 3, 4)).astype(np.float32))
    gates, fresh = rng.normal(size=(7, 3, 16)).astype(np.float32), rng.random((7, 3)) < 0.3
    own = jax.grad(lambda *inputs: (Cell.unroll(*inputs, fresh) ** 2).sum(), (0, 1, 2))(cell, state, gates)
    automatic = jax.grad(lambda *inputs: (Cell.scan(*inputs, 1.0 - fresh) ** 2).sum(), (0, 1, 2))(cell, state, gates)
    assert fresh.any() and np.abs(own[0].weight).min() > 0
    jax.tree.map(lambda one, other: np.testing.assert_allclose(one, other, atol=1e-5), own, automatic)
