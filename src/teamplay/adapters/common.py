"""What the Gymnasium and PettingZoo adapters share: spaces, seeds, infos and pictures."""

import functools
from typing import Any

import jax
import numpy as np
from gymnasium import spaces

from teamplay.agents.observations import pack
from teamplay.core.errors import unknown
from teamplay.evaluation.stepper import Stepper
from teamplay.games.painter import Painter
from teamplay.games.protocol import Game, Outcome

RENDER_MODES = ["rgb_array"]


def metadata_of(game: Game, render_mode: str | None) -> dict[str, Any]:
    if render_mode not in (None, *RENDER_MODES):
        raise unknown("render mode", str(render_mode), RENDER_MODES)
    return {"render_modes": RENDER_MODES, "render_fps": round(1 / game.frame_seconds)}


def observation_space(game: Game, seat: int) -> spaces.Space:
    names = game.default_fields(seat)
    low, high = (
        pack(
            game,
            names,
            {name: np.full(field.shape, getattr(field, end), field.dtype) for name, field in game.fields.items()},
        )
        for end in ("low", "high")
    )
    boxes = jax.tree.map(lambda low, high: spaces.Box(low, high, dtype=low.dtype.type), low, high)
    return spaces.Dict(boxes) if isinstance(boxes, dict) else boxes


def episode_seed(seed: int | None, generator: np.random.Generator) -> int:
    """A seed that is given is used as it is, so that one from `episodes.parquet` gives that episode's start."""
    return int(generator.integers(2**32) if seed is None or seed >= 2**32 else seed)


def info_of(game: Game, outcome: Outcome, seat: int) -> dict[str, Any]:
    events = dict(zip(game.event_names, outcome.events[seat].tolist(), strict=True))
    return {"score": float(outcome.score[seat]), "shaping": float(outcome.shaping[seat]), "events": events}


@functools.lru_cache(maxsize=8)
def _easel(game: Game) -> tuple[Painter, Any]:
    return Painter(game.artwork), jax.jit(game.draw)


def picture(stepper: Stepper) -> np.ndarray:
    painter, draw = _easel(stepper.game)
    return np.array(painter.paint(draw(stepper.snapshot()[0])))
