"""The check that a game keeps the protocol."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import PRNGKeyArray

from teamplay.core.errors import TeamplayError
from teamplay.games.protocol import Game, Outcome, State


def check_game(game: Game, episodes: int = 4) -> None:
    """Play random episodes under `jit` and `vmap`; raise a `TeamplayError` that names the first broken promise."""
    try:
        _check_shapes(game)
        _check_play(game, episodes)
    except (jax.errors.JAXTypeError, jax.errors.JAXIndexError) as error:
        cause = str(error).splitlines()[0]
        raise TeamplayError(f"{type(game).__name__}: does not work under jax.jit: {cause}") from error


def _require(game: Game, holds: Any, promise: str) -> None:
    if not holds:
        raise TeamplayError(f"{type(game).__name__}: {promise}")


def _signature(tree: Any) -> Any:
    return jax.tree.structure(tree), [(leaf.shape, leaf.dtype) for leaf in jax.tree.leaves(tree)]


def _check_shapes(game: Game) -> None:
    for name in ("frame_seconds", "action_names"):
        _require(game, hasattr(game, name), f"must declare {name}")
    _require(game, type(game).model_validate(game.model_dump(mode="json")) == game, "settings must survive JSON")
    key, seats = jax.random.key(0), game.seats
    state, noise = jax.eval_shape(game.reset, key), jax.eval_shape(game.noise, key)
    after, outcome = jax.eval_shape(game.step, state, jnp.zeros(seats, jnp.int32), noise)
    _require(game, _signature(after) == _signature(state), "step must keep the shapes and dtypes that reset gives")
    _require(game, isinstance(outcome, Outcome), "step must return a state and an Outcome")
    per_seat, flag = ((seats,), "float32"), ((), "bool")
    expected = [per_seat, per_seat, per_seat, ((seats, len(game.event_names)), "bool"), flag, flag]
    for name, value, (shape, dtype) in zip(Outcome._fields, outcome, expected, strict=True):
        _require(game, (value.shape, value.dtype) == (shape, dtype), f"outcome.{name} must be {dtype}, shape {shape}")

    observation = jax.eval_shape(game.observe, state, jnp.int32(0))
    _require(game, set(observation) == set(game.fields), "observe must return exactly the declared fields")
    for name, field in game.fields.items():
        found, declared = (observation[name].shape, observation[name].dtype), (field.shape, np.dtype(field.dtype))
        _require(game, found == declared, f"field {name!r} is declared as {declared} but is {found}")
    for seat in range(seats):
        _require(game, set(game.default_fields(seat)) <= set(game.fields), "default fields must be declared fields")

    sprite, transform, opacity = jax.eval_shape(game.draw, state)
    _require(game, transform.shape == (*sprite.shape, 6) and opacity.shape == sprite.shape, "draw must give a Drawing")


def _check_play(game: Game, episodes: int) -> None:
    def play(key: PRNGKeyArray) -> Any:
        def step(state: State, key: PRNGKeyArray) -> tuple[State, Any]:
            action_key, noise_key = jax.random.split(key)
            actions = jax.random.randint(action_key, (game.seats,), 0, jnp.array(game.action_counts))
            state, outcome = game.step(state, actions, game.noise(noise_key))
            return state, (outcome, jax.vmap(game.observe, (None, 0))(state, jnp.arange(game.seats)))

        start = game.reset(key)
        return *jax.lax.scan(step, start, jax.random.split(key, game.max_steps))[1], game.draw(start)

    keys = jax.random.split(jax.random.key(0), episodes)
    outcome, observations, drawing = jax.device_get(jax.jit(jax.vmap(play))(keys))
    ended = outcome.terminated | outcome.truncated
    _require(game, ended.any(axis=1).all(), f"every episode must end within max_steps = {game.max_steps}")
    played = np.arange(game.max_steps) <= ended.argmax(axis=1)[:, None]
    rewards = np.stack([outcome.reward, outcome.score, outcome.shaping])
    _require(game, np.isfinite(rewards[:, played]).all(), "rewards must be finite")
    for name, field in game.fields.items():
        values = observations[name][played]
        inside = (values >= field.low) & (values <= field.high)
        _require(game, inside.all(), f"field {name!r} leaves its declared range, {field.low} to {field.high}")
    known = (drawing.sprite >= 0) & (drawing.sprite < len(game.artwork.sprites))
    _require(game, known.all(), "draw must place only sprites of the artwork")
