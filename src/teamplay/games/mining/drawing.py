"""The picture of the whole mine. One unit is one cell, and every sprite is centred on its cell."""

import math

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool

from teamplay.games.drawing import Artwork, Drawing, Polygon, Sprite, box, ellipse, layers, place
from teamplay.games.mining.geometry import Geometry
from teamplay.games.mining.rules import GOLD, IRON, State

COLOURS = {
    "floor": "#3b3029",
    "floor_light": "#41352d",
    "rock": "#7b7066",
    "rock_light": "#978b7e",
    "rock_face": "#544a43",
    "iron": "#7f97ad",
    "iron_light": "#c3d3e0",
    "gold": "#e3a415",
    "gold_light": "#ffe066",
    "beam": "#58dcd0",
    "spark": "#fffbe8",
    "shadow": "#0b0910",
}
SEAT_COLOURS = ("#3d9bff", "#ff6b57")
SHADE = (0.62, 0.12, 0.0)
"""The darkness of a cell that no player, one player and both players see."""


def _cave(walkable: Bool[np.ndarray, "rows columns"]) -> Sprite:
    """All that never changes, as one sprite with its origin in the map's corner."""
    floor = [
        box(COLOURS["floor_light"], column, row, column + 1, row + 1)
        for row, column in np.argwhere(walkable).tolist()
        if (row + column) % 2
    ]
    walls = []
    around = np.pad(walkable, 1)
    for row, column in np.argwhere(~walkable).tolist():
        walls.append(box(COLOURS["rock"], column, row, column + 1, row + 1))
        x, y = column + 0.25 + 0.12 * ((3 * row + 2 * column) % 5), row + 0.3 + 0.1 * ((row + column * column) % 3)
        walls.append(ellipse(COLOURS["rock_light"], x, y, 0.13, 0.07))
        if around[row, column + 1]:
            walls.append(box(COLOURS["rock_light"], column, row, column + 1, row + 0.12))
        if around[row + 2, column + 1]:
            walls.append(box(COLOURS["rock_face"], column, row + 0.68, column + 1, row + 1))
    return (*floor, *walls)


def _star(colour: str, radius: float) -> Polygon:
    corners = ((math.pi * corner / 8, radius * (0.62 if corner % 2 else 1)) for corner in range(16))
    return Polygon(colour, tuple((reach * math.cos(angle), reach * math.sin(angle)) for angle, reach in corners))


def _miner(colour: str) -> Sprite:
    """Seen from above, facing north: shoulders, a helmet and its lamp."""
    return (
        ellipse(COLOURS["shadow"], 0, 0.1, 0.52, 0.34),
        ellipse(colour, 0, 0.1, 0.46, 0.27),
        ellipse(COLOURS["shadow"], 0, -0.02, 0.33, 0.37),
        ellipse(colour, 0, -0.02, 0.27, 0.31),
        box(COLOURS["spark"], -0.05, -0.3, 0.05, 0.22),
        Polygon(COLOURS["spark"], ((-0.1, -0.26), (0.1, -0.26), (0.22, -0.52), (-0.22, -0.52))),
    )


def make_artwork(walkable: Bool[np.ndarray, "rows columns"]) -> Artwork:
    under_ore = ellipse("#271f1b", 0, 0.28, 0.44, 0.15)
    sprites = {
        "cave": _cave(walkable),
        "iron": (
            under_ore,
            Polygon(COLOURS["iron"], ((-0.38, 0.3), (-0.28, -0.1), (0.0, -0.27), (0.26, -0.1), (0.38, 0.3))),
            Polygon(COLOURS["iron_light"], ((-0.28, -0.1), (0.0, -0.27), (0.08, 0.02), (-0.2, 0.16))),
        ),
        "gold": (
            under_ore,
            Polygon(COLOURS["gold"], ((0, 0.38), (-0.42, -0.08), (-0.22, -0.36), (0.22, -0.36), (0.42, -0.08))),
            Polygon(COLOURS["gold_light"], ((-0.42, -0.08), (-0.22, -0.36), (0.22, -0.36), (0.42, -0.08))),
            Polygon(COLOURS["spark"], ((-0.16, -0.08), (-0.08, -0.3), (0.04, -0.3), (-0.04, -0.08))),
        ),
        "claim_0": (_star(SEAT_COLOURS[0], 0.8),),
        "claim_1": (_star(SEAT_COLOURS[1], 0.8),),
        "beam": (box(COLOURS["beam"], -0.17, -0.5, 0.17, 0.5), box(COLOURS["spark"], -0.05, -0.5, 0.05, 0.5)),
        "miner_0": _miner(SEAT_COLOURS[0]),
        "miner_1": _miner(SEAT_COLOURS[1]),
        "shade": (box(COLOURS["shadow"], -0.5, -0.5, 0.5, 0.5),),
    }
    rows, columns = walkable.shape
    return Artwork(columns, rows, COLOURS["floor"], sprites)


def draw_mine(geometry: Geometry, artwork: Artwork, state: State, seen: Bool[Array, "seats rows columns"]) -> Drawing:
    columns = geometry.walkable.shape[1]

    def at(sprite: ArrayLike, cells: ArrayLike, opacity: ArrayLike = 1.0, angle: ArrayLike = 0.0) -> Drawing:
        cells = jnp.asarray(cells)
        shown = jnp.where(cells == geometry.off_map, 0.0, jnp.asarray(opacity, jnp.float32))
        return place(sprite, cells % columns + 0.5, cells // columns + 0.5, angle=angle, opacity=shown)

    def by_seat(name: str) -> np.ndarray:
        return np.array([artwork.index(f"{name}_{seat}") for seat in range(2)])

    cells = np.arange(geometry.off_map, dtype=np.int32)
    ground = state.ground[:-1].astype(jnp.int32)
    ore = jnp.where(ground == GOLD, artwork.index("gold"), artwork.index("iron"))
    angle = state.facing.astype(jnp.float32) * (math.pi / 2)
    viewers = seen.astype(jnp.int32).sum(axis=0).ravel()
    return layers(
        place(artwork.index("cave"), 0, 0),
        at(by_seat("claim"), state.claim),
        at(ore, cells, (ground == IRON) | (ground == GOLD)),
        at(artwork.index("beam"), state.lit, 0.85, angle[:, None]),
        at(by_seat("miner"), state.cell, angle=angle),
        at(artwork.index("shade"), cells, jnp.asarray(SHADE, jnp.float32)[viewers]),
    )
