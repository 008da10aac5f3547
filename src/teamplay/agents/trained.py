"""An agent that decides with a network."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray

from teamplay.agents.network import Network, NetworkSettings, Tower
from teamplay.agents.protocol import Agent, Decision, Memory, action_mask
from teamplay.core.errors import unknown
from teamplay.games.protocol import Game, Observation

Tree = TypeVar("Tree")


@functools.cache
def encoded_size(game: Game, name: str) -> int:
    if name not in game.fields:
        raise unknown("field", name, game.fields)
    field = game.fields[name]
    return jax.eval_shape(field.encode, jax.ShapeDtypeStruct(field.shape, field.dtype)).size


class Trained(Agent):
    game: Game = eqx.field(static=True)
    seats: tuple[int, ...] = eqx.field(static=True)
    fields: tuple[str, ...] = eqx.field(static=True)
    network: Network

    @staticmethod
    def new(
        game: Game, seats: tuple[int, ...], fields: tuple[str, ...], settings: NetworkSettings, seed: int | None
    ) -> "Trained":
        """An agent that has learnt nothing yet. Without a seed its weights are placeholders."""
        rng = None if seed is None else np.random.default_rng(seed)
        inputs = sum(encoded_size(game, name) for name in fields)
        leaning = np.zeros_like(action_mask(game, seats))
        leaning[:, game.idle_action] = [dict(enumerate(settings.idle_bias)).get(seat, 0.0) for seat in seats]
        return Trained(game, seats, fields, Network.new(rng, settings, inputs, leaning.ravel()))

    def with_body_of(self, donor: "Trained") -> "Trained":
        """Take all of the donor's weights but its action head. Fields that it did not read start with no effect."""
        ends = np.cumsum([encoded_size(donor.game, name) for name in donor.fields])

        def refit(tower: Tower) -> Tower:
            weight = np.asarray(tower.before[0].weight)
            known = dict(zip(donor.fields, np.split(weight, ends[:-1]), strict=True))
            rows = [
                known.get(name, np.zeros((encoded_size(self.game, name), weight.shape[1]), np.float32))
                for name in self.fields
            ]
            return eqx.tree_at(lambda tower: tower.before[0].weight, tower, np.concatenate(rows))

        body = donor.network
        network = Network(tuple(map(refit, body.towers)), self.network.action_head, body.value_head, body.settings)
        return dataclasses.replace(self, network=network)

    def initial_memory(self, key: PRNGKeyArray) -> Memory:
        return self.network.initial_state()

    def perceive(self, memory: Memory, sensed: Observation) -> tuple[Memory, Array]:
        return memory, jnp.concatenate([self.game.fields[name].encode(sensed[name]).ravel() for name in self.fields])

    def decide(self, memory: Memory, percept: Array) -> tuple[Memory, Decision]:
        hidden, logits, value = self.network.step(memory, percept)
        return hidden, Decision(self.shape_logits(logits), value, memory)

    def shape_logits(self, flat: Array) -> Array:
        mask = action_mask(self.game, self.seats)
        return flat.reshape(*flat.shape[:-1], *mask.shape) + mask


def _is_trained(node: Any) -> bool:
    return isinstance(node, Trained)


def trained_part(agent: Agent) -> Trained:
    """The agent itself, or the one inside its human limits."""
    return next(filter(_is_trained, jax.tree.leaves(agent, is_leaf=_is_trained)))


def map_network(change: Callable[[Network], Network], tree: Tree) -> Tree:
    """`tree` with every network in it changed."""
    return jax.tree.map(
        lambda node: change(node) if isinstance(node, Network) else node,
        tree,
        is_leaf=lambda node: isinstance(node, Network),
    )
