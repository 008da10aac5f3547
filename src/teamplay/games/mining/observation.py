"""What a miner sees: no more than an official frame tells, so that an agent can move to the official engine."""

from functools import lru_cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt8

from teamplay.games.mining.geometry import DIRECTIONS, Geometry
from teamplay.games.mining.rules import BARE, CLAIMED_GOLD, GOLD, IRON, LIT, WALL, State
from teamplay.games.protocol import Seat

OFFICIAL_VIEW = 11
ROWS_BEHIND = 1
NOBODY, SELF, PARTNER = 0, 1, 5
"""Codes of the second channel. A player's facing, 0 to 3, is added to its code."""
GROUND_CODES, MINER_CODES = LIT + 1, PARTNER + 4


def own_place(view: int) -> tuple[int, int]:
    """The viewer's row and column in its window."""
    return view - 1 - ROWS_BEHIND, view // 2


@lru_cache(maxsize=16)
def windows(geometry: Geometry, view: int) -> Int[np.ndarray, "poses view view"]:
    """The cells seen from each pose, laid out so that the player looks up."""
    height, width = geometry.walkable.shape
    own_row, own_column = own_place(view)
    places = np.indices((view, view), np.int32)
    ahead, aside = own_row - places[0], places[1] - own_column
    cell, facing = geometry.cell[:, None, None], geometry.facing[:, None, None]
    down, right = DIRECTIONS[facing, 0], DIRECTIONS[facing, 1]
    row, column = cell // width + ahead * down + aside * right, cell % width + ahead * right - aside * down
    inside = (row >= 0) & (row < height) & (column >= 0) & (column < width) & (cell != geometry.off_map)
    return np.where(inside, row * width + column, geometry.off_map).astype(np.int16)


def _readings() -> UInt8[np.ndarray, "seats facings figures grounds 2"]:
    """The two symbols for each viewer, way up, figure (0, or `1 + 4 * seat + facing`) and ground."""
    viewer, up, figure, ground = np.indices((2, 4, MINER_CODES, GROUND_CODES))
    seat, facing = np.divmod(figure - 1, 4)
    miner = np.where(figure == 0, NOBODY, np.where(seat == viewer, SELF, PARTNER) + (facing - up) % 4)
    return np.stack([ground, miner], axis=-1).astype(np.uint8)


def symbols(state: State, seat: Seat, cells: Int[Array, "*shape"], up: Seat) -> UInt8[Array, "*shape 2"]:
    """The ground and the miner in each of `cells`, with facings counted from `up`. A beam hides both."""
    # One painted map serves both seats, and leaves two look-ups for each cell: half the cost of comparing cells.
    figures = GROUND_CODES * (1 + 4 * np.arange(2) + state.facing)
    scene = state.ground.at[state.claim].set(CLAIMED_GOLD)
    scene = scene.at[state.cell].set((scene[state.cell] + figures).astype(jnp.uint8))
    scene = scene.at[state.lit.ravel()].set(LIT).at[-1].set(BARE)
    page = (4 * seat + up) * MINER_CODES * GROUND_CODES
    return jnp.asarray(_readings().reshape(-1, 2))[page + scene[cells].astype(jnp.int32)]


def encode_view(view: UInt8[Array, "height width 2"], miners: tuple[int, ...]) -> Float[Array, " floats"]:
    """Three floats for each cell, then the row, column and facing of each of `miners`, one-hot or all 0 if unseen.

    Kinds that are rare share a plane: beams with walls, at the opposite sign, and claims with gold, at twice the size.
    """
    ground, miner = view[..., 0].astype(jnp.int32), view[..., 1].astype(jnp.int32)

    def plane(kind: int) -> Array:
        return (ground == kind).astype(jnp.float32).ravel()

    parts = [plane(WALL) - plane(LIT), plane(IRON), plane(GOLD) + 2 * plane(CLAIMED_GOLD)]
    height, width = miner.shape
    rows, columns = np.indices((height, width), np.int32)
    for code in miners:
        # At most one cell holds this miner, so a single sum carries its place and facing, counted from 1.
        present = (miner >= code) & (miner < code + 4)
        found = jnp.where(present, 4 * (rows * width + columns) + miner - code + 1, 0).sum()
        index = jnp.maximum(found - 1, 0)
        for value, size in ((index // (4 * width), height), (index // 4 % width, width), (index % 4, 4)):
            parts.append(((np.arange(size) == value) & (found > 0)).astype(jnp.float32))
    return jnp.concatenate(parts)


def encode_cooldown(cooldown: Array) -> Array:
    """Above 0 just when the player cannot fire."""
    return cooldown.astype(jnp.float32) - 1
