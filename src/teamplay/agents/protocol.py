"""What an agent is: perceive, decide and actuate, each a pure function of a memory."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from teamplay.games.protocol import Game, Seat, State

Memory = Any
"""A pytree of arrays that starts afresh in each episode."""

IMPOSSIBLE = -1e9


class Decision(NamedTuple):
    logits: Float[Array, "controls actions"]
    value: Any = None
    """A learner's estimate of its return."""
    hidden: Any = None
    """A learner's recurrent state before this decision, from which PPO replays it."""


class Move(NamedTuple):
    """One step of one agent. PPO learns from `percept` and `request`; the game gets `executed`."""

    percept: Any
    decision: Decision
    request: Int[Array, " controls"]
    executed: Int[Array, " controls"]
    heeded: Bool[Array, " controls"]
    """False where the request could make no difference."""


class Agent(eqx.Module):
    """Its methods handle one game; batches come from `jax.vmap`."""

    # A subclass gives these as fields or as properties. Type checkers would take `AbstractVar`s for fields.
    if TYPE_CHECKING:

        @property
        def game(self) -> Game:
            """The game that it was made for, which sets its view."""

        @property
        def seats(self) -> tuple[int, ...]:
            """The seat that each of its controls is for. Where seats are interchangeable, (0,) fits any."""

        @property
        def fields(self) -> tuple[str, ...]:
            """The parts of an observation that it reads."""

    def initial_memory(self, key: PRNGKeyArray) -> Memory:
        return ()

    def actuation_noise(self, key: PRNGKeyArray) -> Any:
        return ()

    def sense(self, game: Game, state: State, seat: Seat) -> Any:
        """What reaches the agent: only the fields that it declares, under its own view."""
        observation = game.hosting(self.game).observe(state, seat)
        return {name: observation[name] for name in self.fields}

    def perceive(self, memory: Memory, sensed: Any) -> tuple[Memory, Any]:
        return memory, sensed

    @abstractmethod
    def decide(self, memory: Memory, percept: Any) -> tuple[Memory, Decision]: ...

    def actuate(self, memory: Memory, request: Array, noise: Any) -> tuple[Memory, Array, Array]:
        """The memory, the executed actions, and whether each request was heeded."""
        return memory, request, jnp.ones(request.shape, bool)

    def noise(self, key: PRNGKeyArray) -> Any:
        """All the chance in one move."""
        choice_key, actuation_key = jax.random.split(key)
        return jax.random.uniform(choice_key, (len(self.seats),)), self.actuation_noise(actuation_key)

    def move(self, memory: Memory, sensed: Any, noise: Any) -> tuple[Memory, Move]:
        chance, actuation_noise = noise
        memory, percept = self.perceive(memory, sensed)
        memory, decision = self.decide(memory, percept)
        request = sample(decision.logits, chance)
        memory, executed, heeded = self.actuate(memory, request, actuation_noise)
        return memory, Move(percept, decision, request, executed, heeded)


def sample(logits: Float[Array, "controls actions"], chance: Float[Array, " controls"]) -> Int[Array, " controls"]:
    """Inverse-CDF sampling: one uniform number for each control, however many actions it has."""
    weights = jnp.exp(logits - logits.max(axis=-1, keepdims=True))
    totals = [weights[:, 0]]
    for action in range(1, logits.shape[-1]):
        totals.append(totals[-1] + weights[:, action])
    return sum((total <= chance * totals[-1] for total in totals[:-1]), jnp.zeros(len(chance), jnp.int32))


def action_mask(game: Game, seats: tuple[int, ...]) -> Float[np.ndarray, "controls actions"]:
    """Added to logits, it rules out the actions that a seat with fewer than the most does not have."""
    counts = np.array([game.action_counts[seat] for seat in seats])
    return np.where(np.arange(max(game.action_counts)) < counts[:, None], 0, IMPOSSIBLE).astype(np.float32)
