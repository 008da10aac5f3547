"""How a game describes its picture: fixed artwork, and for each state a fixed-size list of placed sprites.

The origin is the top left corner, x runs right and y down, in units of the game's choice.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int

Point = tuple[float, float]


class Polygon(NamedTuple):
    colour: str
    """As `#rrggbb`."""
    points: tuple[Point, ...]


Sprite = tuple[Polygon, ...]


@dataclass(frozen=True)
class Artwork:
    width: float
    height: float
    background: str
    sprites: Mapping[str, Sprite]

    def index(self, sprite: str) -> int:
        return list(self.sprites).index(sprite)


class Drawing(NamedTuple):
    """Sprites, painted first to last."""

    sprite: Int[Array, " items"]
    """Positions in `Artwork.sprites`."""
    transform: Float[Array, "items 6"]
    """(a, b, c, d, e, f) as on an HTML canvas: (x, y) lands on (ax + cy + e, bx + dy + f)."""
    opacity: Float[Array, " items"]
    """0 hides the item."""


def place(
    sprite: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    angle: ArrayLike = 0.0,
    width: ArrayLike = 1.0,
    height: ArrayLike = 1.0,
    shear: ArrayLike = 0.0,
    opacity: ArrayLike = 1.0,
) -> Drawing:
    """Stretch sprites, lower them by `shear` for each unit of their own x, turn them clockwise, move them to (x, y).

    The arguments broadcast against each other, so one call can place a whole grid of tiles.
    """
    values = (jnp.asarray(value, jnp.float32) for value in (sprite, x, y, angle, width, height, shear, opacity))
    sprite, x, y, angle, width, height, shear, opacity = (value.ravel() for value in jnp.broadcast_arrays(*values))
    cos, sin = jnp.cos(angle), jnp.sin(angle)
    columns = [cos * width - sin * shear, sin * width + cos * shear, -sin * height, cos * height, x, y]
    return Drawing(sprite.astype(jnp.int32), jnp.stack(columns, axis=-1), opacity)


def layers(*drawings: Drawing) -> Drawing:
    """One drawing from several, the last on top."""
    return Drawing(*(jnp.concatenate(parts) for parts in zip(*drawings, strict=True)))


def box(colour: str, left: float, top: float, right: float, bottom: float) -> Polygon:
    return Polygon(colour, ((left, top), (right, top), (right, bottom), (left, bottom)))


def ellipse(colour: str, x: float, y: float, radius_x: float, radius_y: float | None = None) -> Polygon:
    radius_y = radius_x if radius_y is None else radius_y
    angles = (2 * math.pi * corner / 20 for corner in range(20))
    return Polygon(colour, tuple((x + radius_x * math.cos(angle), y + radius_y * math.sin(angle)) for angle in angles))
