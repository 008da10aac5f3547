"""A stand-in for JaxMARL's IPPO baselines, which its package does not hold: their recipe in Flax, on its games.

Networks, batches and settings follow `ippo_ff_overcooked` and `ippo_rnn_overcooked_v2`. Their logging is left out.
"""

import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.training.train_state import TrainState
from jaxtyping import Array, PRNGKeyArray

from teamplay.benchmarks.harness import Work

ACTIONS, EPOCHS, EPISODE_STEPS = 6, 4, 400
DISCOUNT, GAE_LAMBDA, CLIP, ENTROPY, VALUE_WEIGHT = 0.99, 0.95, 0.2, 0.01, 0.5
LEARNING_RATE, MAX_GRADIENT_NORM = 2.5e-4, 0.5
TOTAL_STEPS, SHAPING_STEPS = 5_000_000, 2_500_000
CONVOLUTIONS = ((128, 1), (128, 1), (8, 1), (16, 3), (32, 3), (32, 3))


class Recipe(NamedTuple):
    game: str
    game_settings: dict[str, Any]
    network: Literal["dense", "recurrent", "convolutional"]
    """JaxMARL's network without memory, our preset's, or JaxMARL's recurrent one."""
    memory: int
    games: int
    horizon: int
    minibatches: int


def _dense(width: int, values: Array, gain: float = 2**0.5) -> Array:
    return nn.Dense(width, kernel_init=nn.initializers.orthogonal(gain))(values)


class Memory(nn.Module):
    @nn.compact
    def __call__(self, hidden: Array, inputs: Array, fresh: Array) -> tuple[Array, Array]:
        return nn.GRUCell(hidden.shape[-1])(jnp.where(fresh[:, None], 0.0, hidden), inputs)


class ActorCritic(nn.Module):
    kind: str

    @nn.compact
    def __call__(self, hidden: Array, seen: Array, fresh: Array) -> tuple[Array, Array, Array]:
        """From observations [time, players, ...] to the last memory, log-probabilities and values."""
        values = seen.astype(jnp.float32)
        if self.kind == "convolutional":
            for channels, side in CONVOLUTIONS:
                values = nn.relu(nn.Conv(channels, (side, side))(values))
        values = values.reshape(*fresh.shape, -1)
        if self.kind == "dense":
            actor, critic = (nn.tanh(_dense(64, nn.tanh(_dense(64, values)))) for _ in range(2))
        else:
            values = nn.relu(_dense(128, values))
            values = nn.LayerNorm()(values) if self.kind == "convolutional" else values
            memory = nn.scan(Memory, variable_broadcast="params", split_rngs={"params": False})
            hidden, values = memory()(hidden, values, fresh)
            actor = nn.relu(_dense(hidden.shape[-1], values))
            critic = nn.relu(_dense(hidden.shape[-1], values)) if self.kind == "convolutional" else actor
        return hidden, nn.log_softmax(_dense(ACTIONS, actor, 0.01)), _dense(1, critic, 1.0)[..., 0]


class Batch(NamedTuple):
    seen: Array
    fresh: Array
    action: Array
    log_probability: Array
    value: Array
    advantage: Array


def _of_action(log_policy: Array, action: Array) -> Array:
    return jnp.take_along_axis(log_policy, action[..., None], -1)[..., 0]


def _loss(weights: Any, learner: TrainState, hidden: Array, batch: Batch) -> Array:
    _, log_policy, value = learner.apply_fn(weights, hidden, batch.seen, batch.fresh)
    ratio = jnp.exp(_of_action(log_policy, batch.action) - batch.log_probability)
    advantage = (batch.advantage - batch.advantage.mean()) / (batch.advantage.std() + 1e-8)
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - CLIP, 1 + CLIP) * advantage)
    change = value - batch.value
    error = jnp.maximum((change - batch.advantage) ** 2, (change.clip(-CLIP, CLIP) - batch.advantage) ** 2) / 2
    return (VALUE_WEIGHT * error - gain + ENTROPY * (jnp.exp(log_policy) * log_policy).sum(-1)).mean()


def _learn(recipe: Recipe, learner: TrainState, hidden: Array, batch: Batch, key: PRNGKeyArray) -> TrainState:
    """Minibatches hold whole sequences, or single steps for a network without memory."""
    if not recipe.memory:
        batch = jax.tree.map(lambda values: values.reshape(1, -1, *values.shape[2:]), batch)

    def descend(learner: TrainState, chosen: Array) -> tuple[TrainState, None]:
        part = jax.tree.map(lambda values: values[:, chosen], batch)
        gradient = jax.grad(_loss)(learner.params, learner, hidden[chosen] if recipe.memory else hidden, part)
        return learner.apply_gradients(grads=gradient), None

    orders = jax.vmap(lambda key: jax.random.permutation(key, batch.fresh.shape[1]))(jax.random.split(key, EPOCHS))
    return jax.lax.scan(descend, learner, orders.reshape(EPOCHS * recipe.minibatches, -1))[0]


def _advantages(reward: Array, value: Array, last_value: Array, ended: Array) -> Array:
    def back(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        advantage = step[0] + DISCOUNT * GAE_LAMBDA * ~step[1] * later
        return advantage, advantage

    errors = reward + DISCOUNT * ~ended * jnp.concatenate([value[1:], last_value]) - value
    return jax.lax.scan(back, jnp.zeros_like(errors[0]), (errors, ended), reverse=True)[1]


def _updates(recipe: Recipe, seed: int) -> Iterator[np.ndarray]:
    """Trains, and gives each step's mean sparse reward after every update."""
    import jaxmarl

    env, network = jaxmarl.make(recipe.game, **recipe.game_settings), ActorCritic(recipe.network)
    steps_per_update = recipe.games * recipe.horizon
    schedule = optax.linear_schedule(LEARNING_RATE, 0, TOTAL_STEPS // steps_per_update * EPOCHS * recipe.minibatches)
    optimiser = optax.chain(optax.clip_by_global_norm(MAX_GRADIENT_NORM), optax.adam(schedule, eps=1e-5))

    apply: Any = network.apply

    def joined(by_agent: dict[str, Array]) -> Array:
        return jnp.concatenate([by_agent[agent] for agent in env.agents])

    def start(key: PRNGKeyArray) -> Any:
        seen, states = jax.vmap(env.reset)(jax.random.split(key, recipe.games))
        inputs = jnp.zeros((2 * recipe.games, recipe.memory)), joined(seen)[None], jnp.ones((1, 2 * recipe.games), bool)
        return (
            TrainState.create(apply_fn=apply, params=network.init(key, *inputs), tx=optimiser),
            states,
            inputs,
        )

    def update(run: Any, number: Array) -> tuple[Any, Array]:
        learner, states, inputs = run
        keys = jax.random.split(jax.random.fold_in(jax.random.key(seed), number), 1 + recipe.horizon)
        shaping = jnp.maximum(1 - number * steps_per_update / SHAPING_STEPS, 0)

        def step(carry: Any, key: PRNGKeyArray) -> tuple[Any, Any]:
            states, (hidden, seen, fresh) = carry
            hidden, [log_policy], [value] = apply(learner.params, hidden, seen, fresh)
            keys = jax.random.split(key, 1 + recipe.games)
            action = jax.random.categorical(keys[0], log_policy)
            actions = dict(zip(env.agents, action.reshape(2, -1), strict=True))
            after, states, reward, ended, info = jax.vmap(env.step)(keys[1:], states, actions)
            paid = joined(reward) + shaping * joined(info["shaped_reward"])
            taken = seen[0], fresh[0], action, _of_action(log_policy, action), value
            inputs = hidden, joined(after)[None], joined(ended)[None]
            return (states, inputs), (taken, paid, joined(ended), joined(reward).mean())

        (states, after), (taken, paid, ended, sparse) = jax.lax.scan(step, (states, inputs), keys[1:])
        advantage = _advantages(paid, taken[-1], apply(learner.params, *after)[2], ended)
        return (_learn(recipe, learner, inputs[0], Batch._make((*taken, advantage)), keys[0]), states, after), sparse

    # Weak types would make the second update compile again.
    run, advance = jax.tree.map(np.asarray, jax.jit(start)(jax.random.key(seed))), jax.jit(update)
    for number in range(TOTAL_STEPS // steps_per_update):
        run, sparse = advance(run, np.int32(number))
        yield np.asarray(sparse)


def learn(recipe: Recipe) -> Work:
    updates = _updates(recipe, seed=0)
    return lambda: len(next(updates)) * recipe.games


def seconds_to_score(recipe: Recipe, score: float, seed: int) -> tuple[float, float, int]:
    """Until a batch of training episodes averages `score`: all seconds, those of the first update, and the steps."""
    start, times = time.perf_counter(), []
    rewards: list[float] = []
    for sparse in _updates(recipe, seed):
        times.append(time.perf_counter() - start)
        rewards.extend(sparse)
        end = len(rewards) - len(rewards) % EPISODE_STEPS
        if sum(rewards[end - EPISODE_STEPS : end]) >= score:
            return times[-1], times[0], len(rewards) * recipe.games
    return np.inf, times[0], len(rewards) * recipe.games
