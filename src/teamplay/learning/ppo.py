"""Recurrent PPO: from a rollout to better weights."""

import dataclasses
import functools
from typing import Annotated, Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from teamplay.agents.network import Network
from teamplay.agents.trained import Trained
from teamplay.core.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=65_536)]


class PPOSettings(Settings):
    games: Count = 128
    """Played side by side."""
    horizon: Count = 64
    """Steps of each game between updates."""
    sequence: Count = 16
    """Steps that gradients flow back through."""
    epochs: Annotated[int, Field(ge=1, le=100)] = 2
    minibatches: Count = 4
    learning_rate: PositiveFloat = 2e-3
    final_rate_share: Share = 0.0
    """The rate falls linearly to this share of its first value."""
    discount: Share = 0.995
    gae_lambda: Share = 0.95
    clip: PositiveFloat = 0.2
    entropy: NonNegativeFloat = 0.01
    final_entropy: NonNegativeFloat = 0.0
    value_weight: NonNegativeFloat = 0.5
    max_gradient_norm: PositiveFloat = 0.5
    reward_scale: PositiveFloat = 0.02

    @model_validator(mode="after")
    def _check_division(self) -> Self:
        if self.horizon % self.sequence:
            raise ValueError(f"sequence ({self.sequence}) must divide horizon ({self.horizon})")
        if (sequences := self.games * self.horizon // self.sequence) % self.minibatches:
            raise ValueError(f"minibatches ({self.minibatches}) must divide games x horizon / sequence ({sequences})")
        if self.steps_per_update > 2**22:
            raise ValueError(f"games x horizon is {self.steps_per_update:,}; the limit is {2**22:,}")
        return self

    @property
    def steps_per_update(self) -> int:
        return self.games * (self.horizon + 1)


class Experience(NamedTuple):
    """A learner's steps, as [time, games, ...]."""

    percept: Float[Array, "time games inputs"]
    hidden: Any
    fresh: Bool[Array, "time games"]
    played: Bool[Array, "time games"]
    request: Int[Array, "time games controls"]
    heeded: Bool[Array, "time games controls"]
    log_probability: Float[Array, "time games"]
    advantage: Float[Array, "time games"]
    target: Float[Array, "time games"]
    advice: Float[Array, "time games controls actions"] | None
    """A teacher's probabilities, if there is one."""


class Losses(NamedTuple):
    policy: Array
    value: Array
    entropy: Array
    imitation: Array
    divergence: Array
    """An estimate of the KL divergence from the policy that played."""


def advantages(reward: Array, value: Array, terminated: Array, played: Array, discount: float, decay: float) -> Array:
    """A_t = r_t + g V_{t+1} - V_t + g l A_{t+1}, with V_{t+1} = 0 after a termination and A = 0 where nobody played.

    `value` has one step more than the rest. After a truncation the next step is unplayed and holds the last state's
    value, so the estimate is bootstrapped from it and goes no further.
    """
    error = reward + discount * jnp.where(terminated, 0.0, value[1:]) - value[:-1]

    def back(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        error, played = step
        advantage = jnp.where(played, error + discount * decay * later, 0.0)
        return advantage, advantage

    return jax.lax.scan(back, jnp.zeros_like(error[0]), (error, played), reverse=True)[1]


def _actions_first(values: Float[Array, "time games controls actions"]) -> Float[Array, "actions controls time games"]:
    return values.transpose(3, 2, 0, 1)


def log_policy_of(logits: Float[Array, "time games controls actions"]) -> Float[Array, "actions controls time games"]:
    """The short axes go first: sums over a last axis of three do not vectorise, and took a quarter of an update."""
    logits = _actions_first(logits)
    shifted = logits - jax.lax.stop_gradient(functools.reduce(jnp.maximum, logits))
    return shifted - jnp.log(sum(jnp.exp(shifted)))


def joint_log_probability(log_policy: Array, request: Array, heeded: Array) -> Array:
    """Of all heeded requests together. An ignored one has no effect, so it would only add noise to the gradient."""
    chosen = (request[..., None] == jnp.arange(len(log_policy))) & heeded[..., None]
    return jnp.where(_actions_first(chosen), log_policy, 0.0).sum((0, 1))


def losses(agent: Trained, batch: Experience, clip: float) -> Losses:
    """`batch.hidden` is the state before the batch's first step."""
    logits, value = agent.network.unroll(batch.hidden, batch.percept, batch.fresh)
    assert value is not None
    log_policy = log_policy_of(agent.shape_logits(logits))
    log_ratio = joint_log_probability(log_policy, batch.request, batch.heeded) - batch.log_probability
    acted = batch.played & batch.heeded.any(-1)

    def mean(values: Array, where: Array) -> Array:
        return jnp.where(where, values, 0.0).sum() / jnp.maximum(where.sum(), 1)

    def cross_entropy(probabilities: Array) -> Array:
        return mean(-(probabilities * log_policy * _actions_first(batch.heeded[..., None])).sum((0, 1)), acted)

    centred = batch.advantage - mean(batch.advantage, acted)
    advantage = centred / (jnp.sqrt(mean(centred**2, acted)) + 1e-8)
    ratio = jnp.exp(log_ratio)
    return Losses(
        policy=-mean(jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - clip, 1 + clip) * advantage), acted),
        value=mean((value - batch.target) ** 2, batch.played),
        entropy=cross_entropy(jnp.exp(log_policy)),
        imitation=jnp.zeros(()) if batch.advice is None else cross_entropy(_actions_first(batch.advice)),
        divergence=mean(ratio - 1 - log_ratio, acted),
    )


def _optimiser(settings: PPOSettings) -> optax.GradientTransformation:
    return optax.chain(optax.clip_by_global_norm(settings.max_gradient_norm), optax.scale_by_adam(eps=1e-5))


def initial_optimiser_state(settings: PPOSettings, network: Network) -> optax.OptState:
    return _optimiser(settings).init(ravel_pytree(network)[0])


def cut_sequences(experience: Experience, length: int) -> Experience:
    """[time, games] becomes [length, sequences], and `hidden` keeps the state before each sequence."""

    def cut(values: Array) -> Array:
        pieces = values.reshape(-1, length, *values.shape[1:]).swapaxes(0, 1)
        return pieces.reshape(length, -1, *values.shape[2:])

    hidden = jax.tree.map(lambda states: states[::length].reshape(-1, states.shape[-1]), experience.hidden)
    return jax.tree.map(cut, experience._replace(hidden=None))._replace(hidden=hidden)


def update(
    settings: PPOSettings,
    agent: Trained,
    optimiser_state: optax.OptState,
    experience: Experience,
    key: PRNGKeyArray,
    progress: Array,
    imitation_weight: Array,
    sharpness: float = 0.0,
) -> tuple[Network, optax.OptState, Losses]:
    """Some epochs on one rollout. `progress` runs from 0 to 1 over the whole training."""
    rate = settings.learning_rate * (1 - progress * (1 - settings.final_rate_share))
    entropy_weight = settings.entropy + progress * (settings.final_entropy - settings.entropy)
    sequences = cut_sequences(experience, settings.sequence)
    # One flat vector makes the optimiser a few kernels, not a few for each layer.
    weights, unravel = ravel_pytree(agent.network)

    def total_loss(weights: Array, batch: Experience) -> tuple[Array, Losses]:
        parts = losses(dataclasses.replace(agent, network=unravel(weights)), batch, settings.clip)
        total = parts.policy + settings.value_weight * parts.value - entropy_weight * parts.entropy
        return total + imitation_weight * (parts.imitation + sharpness * parts.entropy), parts

    def descend(carry: tuple[Array, optax.OptState], chosen: Array) -> tuple[tuple[Array, optax.OptState], Losses]:
        weights, state = carry
        batch = jax.tree.map(lambda values: values[:, chosen], sequences._replace(hidden=None))
        batch = batch._replace(hidden=jax.tree.map(lambda states: states[chosen], sequences.hidden))
        gradient, parts = jax.grad(total_loss, has_aux=True)(weights, batch)
        direction, state = _optimiser(settings).update(gradient, state)
        return (weights - rate * direction, state), parts

    count = sequences.fresh.shape[1]
    orders = jnp.argsort(jax.random.bits(key, (settings.epochs, count)))
    minibatches = orders.reshape(settings.epochs * settings.minibatches, -1)
    (weights, optimiser_state), parts = jax.lax.scan(descend, (weights, optimiser_state), minibatches)
    return unravel(weights), optimiser_state, jax.tree.map(jnp.mean, parts)
