"""The peers' side of the lander benchmarks. They are imported in the process that is timed."""

import os
import time
from typing import Any

import gymnasium
import jax
import numpy as np

from teamplay.benchmarks.harness import Work
from teamplay.games.lander.script import pilot_logits
from teamplay.games.protocol import STYLE_SIZE

SIDE_POWERS = np.array([0.0, -0.7, 0.7], np.float32)
SCRIPT_FRAMES = 1000


def _powers(actions: np.ndarray) -> np.ndarray:
    """From our two seats' actions to the continuous lander's."""
    return np.stack([actions[..., 0].astype(np.float32), SIDE_POWERS[actions[..., 1]]], -1)


def envpool_steps(player: str, games: int) -> Work:
    """Inputs are worked out beforehand, on a twin of the pool, so that only the simulation is timed."""
    import envpool

    def make() -> Any:
        threads = int(os.environ["OMP_NUM_THREADS"])
        pool = envpool.make_gymnasium("LunarLanderContinuous-v3", num_envs=games, num_threads=threads, seed=0)
        return pool, pool.reset()[0]

    rng, (twin, readings), inputs = np.random.default_rng(0), make(), []
    pilot = jax.jit(jax.vmap(lambda seen: pilot_logits(tuple(seen), jax.numpy.zeros(STYLE_SIZE)).argmax(-1)))
    for _ in range(SCRIPT_FRAMES):
        inputs.append(
            _powers(np.asarray(pilot(readings)) if player == "scripted" else rng.integers((2, 3), size=(games, 2)))
        )
        readings = twin.step(inputs[-1])[0]

    def work() -> float:
        pool, _ = make()
        for powers in inputs:
            pool.step(powers)
        return games * len(inputs)

    return work


def _split_control() -> gymnasium.Env:
    env = gymnasium.make("LunarLander-v3", continuous=True, disable_env_checker=True)
    return gymnasium.wrappers.TransformAction(env, _powers, gymnasium.spaces.MultiDiscrete([2, 3]))


def _recurrent_ppo(games: int, reward_scale: float = 1.0, **settings: Any) -> Any:
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.env_util import make_vec_env

    def scaled(env: gymnasium.Env) -> gymnasium.Env:
        return gymnasium.wrappers.TransformReward(env, lambda reward: float(reward) * reward_scale)

    envs = make_vec_env(_split_control, games, seed=0, wrapper_class=scaled)
    return RecurrentPPO("MlpLstmPolicy", envs, seed=0, device="cpu", **settings)


def _update(model: Any) -> float:
    frames = model.n_steps * model.n_envs
    model.learn(frames, reset_num_timesteps=False)
    return frames


def sb3_updates(settings: dict[str, Any]) -> Work:
    model = _recurrent_ppo(**settings)
    return lambda: _update(model)


def sb3_seconds_to_score(score: float, limit_seconds: float) -> tuple[float, int, bool]:
    """Until the last 100 training episodes average `score`, with as much of our preset's tuning as it can take."""
    import torch

    start = time.perf_counter()
    model = _recurrent_ppo(
        games=128,
        reward_scale=0.01,
        n_steps=64,
        n_epochs=2,
        batch_size=512,
        learning_rate=3e-3,
        gamma=0.995,
        gae_lambda=0.97,
        vf_coef=1.0,
        policy_kwargs={"lstm_hidden_size": 32, "net_arch": [32]},
    )
    with torch.no_grad():
        model.policy.action_net.bias[2] = 2.0  # Our idle bias for the side thrusters.
    reached = False
    while not reached and time.perf_counter() - start < limit_seconds:
        _update(model)
        returns = [episode["r"] for episode in model.ep_info_buffer]
        reached = len(returns) == 100 and bool(np.mean(returns) >= score)
    return time.perf_counter() - start, model.num_timesteps, reached
