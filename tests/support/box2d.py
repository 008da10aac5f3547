"""Gymnasium's Box2D lander and ours, played from the same starts with the same draws."""

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.envs.box2d.lunar_lander import LunarLander

from teamplay.games.lander import rules
from teamplay.games.lander.game import Lander

GAME = Lander(spawn="centre")
FRAMES = GAME.max_steps


def draws(seed):
    """What Gymnasium draws from `seed`, in its order: our start, and the engines' scatter for every frame."""
    generator = np.random.default_rng(seed)
    terrain, force = generator.uniform(size=12), generator.uniform(-1000, 1000, 2)
    scatter = generator.uniform(-1, 1, (FRAMES + 1, 2))[1:]
    return terrain.astype(np.float32), force.astype(np.float32), scatter.astype(np.float32)


def play_box2d(seed, pilot, frames=FRAMES):
    """`pilot(readings, frame)` gives both seats' actions. Returns readings, rewards and the ending."""
    engine = LunarLander(continuous=True)
    readings, rewards = [engine.reset(seed=seed)[0]], []
    for frame in range(frames):
        main, side = pilot(readings[-1], frame)
        reading, reward, ended, _, _ = engine.step(np.array([float(main), (0.0, -0.7, 0.7)[side]]))
        readings.append(reading)
        rewards.append(reward)
        if ended:
            return np.array(readings), np.array(rewards), "landed" if reward > 0 else "lost"
    return np.array(readings), np.array(rewards), "timed out"


def play_ours(seeds, pilot):
    """The same for several seeds at once. `pilot(readings, episode, frame)` must work under `jit`."""

    def episode(index, terrain, force, scatter):
        def step(state, noise):
            actions = pilot(GAME.observe(state, 0)["lander"], index, state.frame)
            state, outcome = GAME.step(state, actions, noise)
            return state, (GAME.observe(state, 0)["lander"], outcome.reward[0], outcome.terminated)

        start = rules.launch(terrain, force, jnp.float32(10))
        return GAME.observe(start, 0)["lander"], *jax.lax.scan(step, start, scatter)[1]

    inputs = [np.stack(part) for part in zip(*map(draws, seeds), strict=True)]
    for first, readings, rewards, ended in zip(
        *jax.device_get(jax.jit(jax.vmap(episode))(np.arange(len(seeds)), *inputs)), strict=True
    ):
        length = ended.argmax() + 1 if ended.any() else FRAMES
        ending = "timed out" if not ended.any() else "landed" if rewards[length - 1] > 0 else "lost"
        yield np.concatenate([first[None], readings[:length]]), rewards[:length], ending
