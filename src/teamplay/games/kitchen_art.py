"""Artwork that the kitchens share. Each sprite is centred on the origin and fits a cell one unit wide."""

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float

from teamplay.games.drawing import Drawing, Polygon, Sprite, box, ellipse, layers, place

BACKGROUND = "#2b2733"
COOK_COLOURS = ("#2f7fd6", "#e8772e")
STEEL, DARK, WHITE, SKIN = "#aab4bd", "#33363d", "#fbfaf6", "#f0c39a"
BARS = {"cooking": "#f2c14e", "ready": "#4cb963", "late": "#e5484d", "track": "#1e1b24"}
ANGLES = np.array([-0.5, 0.5, 0, 1], np.float32) * np.pi
"""Of a cook that faces north, south, east or west."""


def square(colour: str, half: float) -> Polygon:
    return box(colour, -half, -half, half, half)


def moved(sprite: Sprite, x: float, y: float, scale: float) -> Sprite:
    return tuple(Polygon(colour, tuple((x + scale * u, y + scale * v) for u, v in points)) for colour, points in sprite)


def _cook(colour: str) -> Sprite:
    """Seen from above, facing east."""
    hands = (ellipse(SKIN, 0.24, side * 0.25, 0.08) for side in (-1, 1))
    hat = (ellipse(WHITE, x - 0.07, y, 0.13) for x, y in ((0.07, 0), (-0.04, 0.08), (-0.04, -0.08)))
    return *hands, ellipse(colour, -0.03, 0, 0.29, 0.39), ellipse(SKIN, 0.07, 0, 0.18), *hat


COUNTER = (square("#a87748", 0.5), square("#c4935f", 0.47))
CRATE = (square("#6f4a2a", 0.44), square("#4a301b", 0.38))
POT = (box(DARK, -0.47, -0.07, 0.47, 0.07), ellipse(STEEL, 0, 0, 0.38), ellipse("#56616b", 0, 0, 0.31))
PLATE = (ellipse("#8f99a3", 0, 0.02, 0.35), ellipse(WHITE, 0, 0, 0.34), ellipse("#dfe7ee", 0, 0, 0.26))
WINDOW = (
    square("#2e8b62", 0.44),
    ellipse("#f2c14e", 0, 0.03, 0.22),
    box("#2e8b62", -0.3, 0.1, 0.3, 0.3),
    box(WHITE, -0.29, 0.1, 0.29, 0.17),
    ellipse("#f2c14e", 0, -0.22, 0.05),
)
COMMON_SPRITES: dict[str, Sprite] = {
    **{name: (box(colour, 0, -0.5, 1, 0.5),) for name, colour in BARS.items()},
    **{f"cook {seat}": _cook(colour) for seat, colour in enumerate(COOK_COLOURS)},
    "floor cell": (square("#ddd3c0", 0.5), square("#efe7d6", 0.48)),
    "shade": (square("#14121a", 0.5),),
    "ticket": (box("#f6efdf", -0.62, -0.45, 0.62, 0.45),),
}
"""A kitchen's sprites start with these, so that the functions below know their numbers."""
_NUMBER = {name: number for number, name in enumerate(COMMON_SPRITES)}


def bars(colour: ArrayLike, x: ArrayLike, y: ArrayLike, width: float, filled: Array) -> Drawing:
    """Progress bars, hidden where `filled` is negative."""
    left = x - width / 2
    return layers(
        place(_NUMBER["track"], left, y, width=width, height=0.12, opacity=filled >= 0),
        place(colour, left, y, width=width * filled, height=0.12, opacity=filled > 0),
    )


def cooks(x: ArrayLike, y: ArrayLike, facings: Array, held_sprites: Array, present: Bool[Array, " seats"]) -> Drawing:
    """Both cooks, each with what it holds."""
    angle = jnp.asarray(ANGLES)[facings]
    hands = x + 0.33 * jnp.cos(angle), y + 0.33 * jnp.sin(angle)
    return layers(
        place(np.array([_NUMBER["cook 0"], _NUMBER["cook 1"]]), x, y, angle=angle, opacity=present),
        place(held_sprites, *hands, width=0.8, height=0.8, opacity=present),
    )


def shade(x: ArrayLike, y: ArrayLike, visible: Bool[Array, "seats rows columns"], present: Array) -> Drawing:
    """Dark over the cells that no cook sees, and dim over those that only one of two sees."""
    watchers = visible.astype(jnp.int32).sum(axis=0).ravel()
    dim: Float[Array, " cells"] = 0.18 * (watchers < present.astype(jnp.int32).sum())
    return place(_NUMBER["shade"], x, y, opacity=jnp.where(watchers == 0, 0.55, dim))
