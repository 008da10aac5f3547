"""An agent as a stateful object: NumPy in, int out."""

from typing import Any

import jax
import numpy as np
from jaxtyping import Array

from teamplay.agents.observations import unpack
from teamplay.agents.protocol import Agent, Memory
from teamplay.core.errors import TeamplayError


@jax.jit
def _start(agent: Agent, numbers: Array) -> Memory:
    return agent.initial_memory(jax.random.wrap_key_data(numbers))


@jax.jit
def _act(agent: Agent, memory: Memory, observation: Any, numbers: Array) -> tuple[Memory, Array]:
    memory, move = agent.move(memory, observation, agent.noise(jax.random.wrap_key_data(numbers)))
    return memory, move.executed


class Player:
    def __init__(self, agent: Agent, seed: int = 0) -> None:
        if not agent.fields:
            raise TeamplayError("this agent reads no observation, so it plays only inside evaluate or gym_env")
        self._agent = jax.device_put(agent)
        self._rng = np.random.default_rng(seed)
        self.reset()

    def _key_data(self) -> np.ndarray:
        return self._rng.integers(2**32, size=2, dtype=np.uint32)

    def reset(self) -> None:
        """Forget the last episode."""
        self._memory = _start(self._agent, self._key_data())

    def act(self, observation: Any) -> Any:
        """The action for what an adapter shows, or for a dict of fields. A solo pilot gives a tuple, one a seat."""
        agent = self._agent
        fields = unpack(agent.game, agent.fields, agent.game.default_fields(agent.seats[0]), observation)
        self._memory, executed = _act(agent, self._memory, fields, self._key_data())
        actions = np.asarray(executed).tolist()
        return actions[0] if len(actions) == 1 else tuple(actions)
