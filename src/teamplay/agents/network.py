"""The recurrent actor and critic that every method trains."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float
from pydantic import Field

from teamplay.agents.layers import Cell, CellKind, Dense, orthogonal
from teamplay.core.settings import Settings

Width = Annotated[int, Field(ge=1, le=2048)]
Widths = Annotated[tuple[Width, ...], Field(max_length=8)]
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {"tanh": jnp.tanh, "relu": jax.nn.relu}


class NetworkSettings(Settings):
    encoder: Widths = (32,)
    """Dense layers before the memory."""
    cell: CellKind = "gru"
    memory: Width = 32
    head: Widths = ()
    """Dense layers after the memory."""
    activation: Literal["tanh", "relu"] = "tanh"
    separate_critic: bool = False
    """Whether the critic has layers and a memory of its own."""
    idle_bias: tuple[Annotated[float, Field(ge=-20, le=20)], ...] = ()
    """For each seat, the logit by which a new network favours doing nothing."""


class Tower(eqx.Module):
    """Dense layers, a memory, and more dense layers."""

    before: tuple[Dense, ...]
    """The last one gives the cell's gates."""
    cell: Cell
    after: tuple[Dense, ...]
    activation: str = eqx.field(static=True)

    @staticmethod
    def new(rng: np.random.Generator | None, settings: NetworkSettings, inputs: int) -> "Tower":
        cell = Cell.new(rng, settings.cell, settings.memory)
        early, late = (inputs, *settings.encoder), (settings.memory, *settings.head)
        before = [Dense.new(rng, size, width) for size, width in zip(early, settings.encoder, strict=False)]
        after = [Dense.new(rng, size, width) for size, width in zip(late, settings.head, strict=False)]
        gates = Dense.new(rng, early[-1], cell.weight.shape[1], gain=(cell.weight.shape[1] / early[-1]) ** 0.5)
        return Tower((*before, gates), cell, tuple(after), settings.activation)

    def _through(self, layers: tuple[Dense, ...], values: Array) -> Array:
        for layer in layers:
            values = ACTIVATIONS[self.activation](layer(values))
        return values

    def _gates(self, inputs: Array) -> Array:
        return self.before[-1](self._through(self.before[:-1], inputs))

    def step(self, state: tuple[Array, ...], inputs: Array) -> tuple[tuple[Array, ...], Array]:
        state = self.cell.step(state, self._gates(inputs))
        return state, self._through(self.after, state[0])

    def unroll(self, state: tuple[Array, ...], inputs: Array, fresh: Array) -> Array:
        return self._through(self.after, self.cell.unroll(state, self._gates(inputs), fresh))


class Network(eqx.Module):
    towers: tuple[Tower, ...]
    """The actor's, then the critic's if it has its own."""
    action_head: Dense
    value_head: Dense | None
    """None once the agent has stopped learning."""
    settings: NetworkSettings = eqx.field(static=True)

    @staticmethod
    def new(rng: np.random.Generator | None, settings: NetworkSettings, inputs: int, logits: np.ndarray) -> "Network":
        """A network whose outputs start close to `logits`."""
        towers = tuple(Tower.new(rng, settings, inputs) for _ in range(1 + settings.separate_critic))
        features = (settings.memory, *settings.head)[-1]
        action_head = Dense(orthogonal(rng, features, len(logits), 0.01), logits)
        return Network(towers, action_head, Dense.new(rng, features, 1, 1.0), settings)

    def actor_only(self) -> "Network":
        return Network(self.towers[:1], self.action_head, None, self.settings)

    def initial_state(self) -> Any:
        return tuple(tower.cell.initial_state() for tower in self.towers)

    def step(self, hidden: Any, inputs: Array) -> tuple[Any, Array, Array | None]:
        """The next hidden state, flat logits and the value."""
        steps = [tower.step(state, inputs) for tower, state in zip(self.towers, hidden, strict=True)]
        return tuple(state for state, _ in steps), *self._heads([features for _, features in steps])

    def unroll(
        self, hidden: Any, inputs: Float[Array, "time batch inputs"], fresh: Bool[Array, "time batch"]
    ) -> tuple[Array, Array | None]:
        """Flat logits and values over sequences."""
        return self._heads(
            [tower.unroll(state, inputs, fresh) for tower, state in zip(self.towers, hidden, strict=True)]
        )

    def _heads(self, features: list[Array]) -> tuple[Array, Array | None]:
        value = None if self.value_head is None else self.value_head(features[-1])[..., 0]
        return self.action_head(features[0]), value
