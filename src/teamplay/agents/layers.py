"""Dense and recurrent layers on any leading axes. Weights start in NumPy, which needs no compilation."""

from typing import Any, Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

CellKind = Literal["gru", "lstm"]


def orthogonal(rng: np.random.Generator | None, inputs: int, outputs: int, gain: float) -> np.ndarray:
    """Without `rng`, a placeholder of the right shape that takes no memory."""
    if rng is None:
        return np.broadcast_to(np.float32(0), (inputs, outputs))
    basis, triangle = np.linalg.qr(rng.normal(size=(max(inputs, outputs), min(inputs, outputs))))
    basis = gain * basis * np.sign(np.diag(triangle))
    return np.ascontiguousarray(basis if inputs >= outputs else basis.T, np.float32)


class Dense(eqx.Module):
    weight: Array | np.ndarray
    bias: Array | np.ndarray

    @staticmethod
    def new(rng: np.random.Generator | None, inputs: int, outputs: int, gain: float = 2**0.5) -> "Dense":
        return Dense(orthogonal(rng, inputs, outputs, gain), np.zeros(outputs, np.float32))

    def __call__(self, values: Array) -> Array:
        # XLA's CPU kernels are fastest on plain matrices.
        flat = values.reshape(-1, values.shape[-1]) if values.ndim > 2 else values
        return (flat @ self.weight + self.bias).reshape(*values.shape[:-1], -1)


def sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * jnp.tanh(0.5 * values)


class Cell(eqx.Module):
    """A GRU or LSTM. It is given its inputs already projected onto its gates, which keeps that out of the time loop."""

    weight: Array | np.ndarray
    kind: CellKind = eqx.field(static=True)

    @staticmethod
    def new(rng: np.random.Generator | None, kind: CellKind, size: int) -> "Cell":
        return Cell(orthogonal(rng, size, size * (3 if kind == "gru" else 4), 1.0), kind)

    @property
    def size(self) -> int:
        return self.weight.shape[-2]

    def initial_state(self) -> tuple[Array, ...]:
        """The output first; an LSTM's cell state follows."""
        return (jnp.zeros(self.size),) * (1 if self.kind == "gru" else 2)

    def step(self, state: tuple[Array, ...], gates: Array) -> tuple[Array, ...]:
        return self._combine(state, gates, state[0] @ self.weight)

    def _combine(self, state: tuple[Array, ...], gates: Array, recurrent: Array) -> tuple[Array, ...]:
        if self.kind == "gru":
            (reset, keep, new), (old_reset, old_keep, old_new) = jnp.split(gates, 3, -1), jnp.split(recurrent, 3, -1)
            candidate = jnp.tanh(new + sigmoid(reset + old_reset) * old_new)
            return (candidate + sigmoid(keep + old_keep) * (state[0] - candidate),)
        write, keep, new, read = jnp.split(gates + recurrent, 4, -1)
        cell = sigmoid(keep) * state[1] + sigmoid(write) * jnp.tanh(new)
        return sigmoid(read) * jnp.tanh(cell), cell

    def unroll(
        self, state: tuple[Array, ...], gates: Float[Array, "time batch gates"], fresh: Bool[Array, "time batch"]
    ) -> Float[Array, "time batch size"]:
        """The outputs over a sequence, forgetting everything wherever an episode starts."""
        return (_unroll_lstm if self.kind == "lstm" else Cell.scan)(self, state, gates, 1.0 - fresh)

    def scan(self, state: tuple[Array, ...], gates: Array, kept: Array) -> Array:
        def step(state: tuple[Array, ...], inputs: tuple[Array, Array]) -> tuple[tuple[Array, ...], Array]:
            gates, kept = inputs
            state = self.step(tuple(part * kept[:, None] for part in state), gates)
            return state, state[0]

        return jax.lax.scan(step, state, (gates, kept))[1]


def _lstm_forward(cell: Cell, state: tuple[Array, ...], gates: Array, kept: Array) -> tuple[Array, Any]:
    outputs, pull_back = jax.vjp(lambda state, gates: cell.scan(state, gates, kept), state, gates)
    return outputs, (pull_back, jnp.concatenate([state[0][None], outputs[:-1]]) * kept[..., None])


def _lstm_backward(saved: Any, slope: Array) -> tuple[Any, ...]:
    """An LSTM adds its recurrent term to its gates, so they share a gradient.

    That gives the weight's gradient as one product after the time loop, which beats a small one in each step.
    """
    pull_back, earlier = saved
    state_slope, gate_slope = pull_back(slope)
    weight_slope = earlier.reshape(-1, earlier.shape[-1]).T @ gate_slope.reshape(-1, gate_slope.shape[-1])
    return Cell(weight_slope, "lstm"), state_slope, gate_slope, None


_unroll_lstm = jax.custom_vjp(Cell.scan)
_unroll_lstm.defvjp(_lstm_forward, _lstm_backward)
