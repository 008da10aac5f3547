"""What cells show, in four channels and in the original's 26."""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int, UInt8

from teamplay.games.grid import pick
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ITEM_COUNT, ONION, SOUP, TOMATO, Tile
from teamplay.games.overcooked.rules import IDLE, State
from teamplay.games.protocol import Seat

CHANNELS = ("tile", "item", "timer", "cook")
OWN, PARTNER = 1, 5
"""The cook channel holds one of these plus the cook's facing."""
READY, LONGEST_TIMER = 1, 255
"""The timer channel holds 1 plus the steps that a started pot still needs."""
HURRY_STEPS = 40
LOSSLESS_CHANNELS, LOSSLESS_TIMER = 26, 20
LOSSLESS_CASES = (2, len(Tile), ITEM_COUNT, 3, PARTNER + 4)
"""Hurry or not, then every value of the `CHANNELS`, where a timer is only idle, ready or cooking."""


def look(kitchen: Kitchen, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> UInt8[Array, "*shape 4"]:
    # The four channels travel as the bytes of one word, so a cell costs one look-up.
    words = pick(kitchen.tiles.astype(np.uint32) + state.items.astype(jnp.uint32) * 2**8, cells)
    timers = jnp.where(state.timers == IDLE, 0, jnp.clip(state.timers + READY, READY, LONGEST_TIMER))
    cooks = jnp.where(np.arange(2) == seat, OWN, PARTNER) + state.facings
    cook_words = jnp.where(state.cells == kitchen.off_map, 0, cooks * 2**24 + state.held * 2**8)
    for cell, word in (*zip(kitchen.pots, timers * 2**16, strict=True), *zip(state.cells, cook_words, strict=True)):
        words += jnp.where(cells == cell, word, 0).astype(jnp.uint32)
    return (words[..., None] >> np.arange(0, 32, 8, dtype=np.uint32) & 255).astype(jnp.uint8)


def split(view: UInt8[Array, "*shape 4"]) -> tuple[Int[Array, "*shape"], ...]:
    """The `CHANNELS` of a view, one by one."""
    return tuple(view[..., channel].astype(jnp.int32) for channel in range(len(CHANNELS)))


def lossless(view: UInt8[Array, "rows columns 4"], hurry: Bool[Array, ""]) -> UInt8[Array, "columns rows 26"]:
    """A view in the original's encoding, indexed [x, y, channel]."""
    tile, item, timer, cook = (channel.T for channel in split(view))
    _, tiles, items, timers, cooks = LOSSLESS_CASES
    case = (((hurry * tiles + tile) * items + item) * timers + jnp.minimum(timer, timers - 1)) * cooks + cook
    steps_left = jnp.maximum(timer - READY, 0).astype(jnp.uint8)[..., None]
    timer_mask = np.uint8(255) * (np.arange(LOSSLESS_CHANNELS) == LOSSLESS_TIMER)
    return pick(_lossless_table(), case) | (steps_left & timer_mask)


@cache
def _lossless_table() -> UInt8[np.ndarray, "cases 26"]:
    """The channels of each of the `LOSSLESS_CASES`, but for the timer's."""
    hurry, tile, item, timer, cook = np.indices(LOSSLESS_CASES).reshape(len(LOSSLESS_CASES), -1)
    contents = np.array(CONTENTS)[item].T
    idle = (tile == Tile.POT) & (timer == 0)
    channels = [
        (cook >= OWN) & (cook < PARTNER),
        cook >= PARTNER,
        *(cook == code for code in range(OWN, PARTNER + 4)),
        *(tile == kind for kind in (Tile.POT, Tile.COUNTER, Tile.ONIONS, Tile.TOMATOES, Tile.DISHES, Tile.WINDOW)),
        *(contents * idle),
        *(contents * ~idle),
        np.zeros_like(timer),
        (item >= SOUP) & ((tile != Tile.POT) | (timer == READY)),
        *(item == kind for kind in (DISH, ONION, TOMATO)),
        hurry & (tile != Tile.NOWHERE),
    ]
    return np.stack(channels, axis=-1).astype(np.uint8)
