"""What a miner sees: no more than an official frame tells, so that an agent can move to the official engine."""

from functools import reduce

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int, UInt8

from teamplay.games.mining.geometry import DIRECTIONS
from teamplay.games.mining.rules import CLAIMED_GOLD, GOLD, IRON, LIT, WALL, State
from teamplay.games.protocol import Seat

OFFICIAL_VIEW = 11
ROWS_BEHIND = 1
NOBODY, SELF, PARTNER = 0, 1, 5
"""Codes of the second channel. A player's facing, 0 to 3, is added to its code."""
MINER_CODES = PARTNER + 4


def own_place(view: int) -> tuple[int, int]:
    """The viewer's row and column in its window."""
    return view - 1 - ROWS_BEHIND, view // 2


def turned_offsets(view: int, facing: Int[Array, ""]) -> tuple[Array, Array]:
    """Rows down and columns right on the map for each place of a window in which the player looks up."""
    rows, columns = np.indices((view, view), np.int32)
    own_row, own_column = own_place(view)
    ahead, aside = own_row - rows, columns - own_column
    down, right = jnp.asarray(DIRECTIONS)[facing]
    return ahead * down + aside * right, ahead * right - aside * down


def symbols(state: State, seat: Seat, cells: Int[Array, "*shape"], up: ArrayLike) -> UInt8[Array, "*shape 2"]:
    """The ground and the miner in each of `cells`, with facings counted from `up`. A beam hides both."""
    off_map = len(state.ground) - 1

    def covers(marked: Array) -> Array:
        # A few comparisons fuse with the look-up below; painting a copy of the map would cost more than the step.
        first, *rest = (cells == cell for cell in jnp.where(marked == off_map, -1, marked).ravel())
        return reduce(jnp.logical_or, rest, first)

    ground = jnp.where(covers(state.claim), CLAIMED_GOLD, state.ground[cells].astype(jnp.int32))
    codes = jnp.where(np.arange(2) == seat, SELF, PARTNER) + (state.facing + 4 - up) % 4
    miner = jnp.where(covers(state.cell[0]), codes[0], jnp.where(covers(state.cell[1]), codes[1], NOBODY))
    lit = covers(state.lit)
    return jnp.stack([jnp.where(lit, LIT, ground), jnp.where(lit, NOBODY, miner)], axis=-1).astype(jnp.uint8)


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
