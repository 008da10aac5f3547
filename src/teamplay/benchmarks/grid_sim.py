"""The grid games beside JaxMARL's Overcooked. Both sides play random episodes in the same loop."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray

from teamplay.benchmarks.harness import Row, Work, cores, rate, require
from teamplay.games.protocol import Game, State
from teamplay.games.registry import make_game
from teamplay.learning.compiled import compiled

STEPS = 400
GAMES = (256, 1024)
PEER_GAMES = (64, 256, 1024)
SECONDS = 2.5

RING = {"layout": "counter_circuit_o_1order"}
ROOM = {"layout": "cramped_room", "view": "full"}
# For each of the peer's games: its name here, its name and settings there, and our games that it is set against.
MATCHES: tuple[tuple[str, str, dict[str, Any], dict[str, tuple[str, dict[str, Any]]]], ...] = (
    (
        "JaxMARL's counter_circuit with 5x5 views",
        "overcooked_v2",
        {"layout": "counter_circuit", "agent_view_size": 2},
        {
            "Overcooked, 5x5 views": ("overcooked", RING),
            "Overcooked, 5x5 views in 26 channels": ("overcooked", RING | {"channels": 26}),
            "Burrito, 7x7 views": ("burrito", {}),
            "mining, 11x11 views": ("mining", {}),
        },
    ),
    (
        "JaxMARL's cramped_room with full views",
        "overcooked",
        {},
        {
            "Overcooked, full views": ("overcooked", ROOM),
            "Overcooked, full views in 26 channels": ("overcooked", ROOM | {"channels": 26}),
        },
    ),
)


def simulation() -> Iterator[Row]:
    require("jaxmarl")
    for peer_name, name, settings, own_games in MATCHES:
        # The peer gets the best of these batch sizes, and of one process on all cores or one on each.
        trials = [(games, cores()) for games in PEER_GAMES] + [(PEER_GAMES[-1], 1)]
        peer = max(rate(peer_steps, name, settings, games, processes=count, seconds=SECONDS) for games, count in trials)
        for label, (own_name, own_settings) in own_games.items():
            game = make_game(own_name, **own_settings)
            own = max(rate(own_steps, game, games, processes=cores(), seconds=SECONDS) for games in GAMES)
            yield Row.of_rates(f"grid-sim, {label}", own, peer, peer_name, "steps/s")


def own_steps(game: Game, games: int) -> Work:
    def step(key: PRNGKeyArray, state: State, actions: Array) -> tuple[State, Any]:
        state, outcome = game.step(state, actions, game.noise(key))
        seen = [game.observe(state, seat)[name] for seat in range(game.seats) for name in game.default_fields(seat)]
        return state, (seen, outcome)

    return _random_play(compiled(), game.reset, step, game.action_counts[0], games)


def peer_steps(name: str, settings: dict[str, Any], games: int) -> Work:
    import jaxmarl

    env = jaxmarl.make(name, **settings)

    def step(key: PRNGKeyArray, state: State, actions: Array) -> tuple[State, Any]:
        # Its usual `step` also builds a fresh start every time, which slows it down.
        seen, state, *outcome = env.step_env(key, state, dict(zip(env.agents, actions, strict=True)))
        return state, (seen, outcome)

    return _random_play(jax.jit, lambda key: env.reset(key)[1], step, env.action_space(env.agents[0]).n, games)


def _random_play(
    jit: Callable[..., Any], reset: Callable[..., State], step: Callable[..., Any], action_count: int, games: int
) -> Work:
    """`step` returns a state and what it shows. That stays in the loop's carry, so every step has to build it."""

    @jit
    def play(keys: PRNGKeyArray, actions: Array) -> Any:
        def advance(carry: tuple[State, Any], inputs: tuple[PRNGKeyArray, Array]) -> tuple[Any, None]:
            return jax.vmap(step)(inputs[0], carry[0], inputs[1]), None

        states = jax.vmap(reset)(keys[0])
        blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(jax.vmap(step), keys[0], states, actions[0])[1])
        return jax.lax.scan(advance, (states, blank), (keys[1:], actions))[0]

    keys = jax.random.split(jax.random.key(0), (1 + STEPS, games))
    actions = jnp.asarray(np.random.default_rng(0).integers(action_count, size=(STEPS, games, 2), dtype=np.int32))

    def work() -> float:
        jax.block_until_ready(play(keys, actions))
        return STEPS * games

    return work
