"""What cells show, in four channels and in the original's 26."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int, UInt8

from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ONION, SOUP, TOMATO, Tile
from teamplay.games.overcooked.rules import IDLE, State, pick
from teamplay.games.protocol import Seat

CHANNELS = ("tile", "item", "timer", "cook")
OWN, PARTNER = 1, 5
"""The cook channel holds one of these plus the cook's facing."""
READY, LONGEST_TIMER = 1, 255
"""The timer channel holds 1 plus the steps that a started pot still needs."""
HURRY_STEPS = 40
LOSSLESS_CHANNELS, LOSSLESS_TIMER = 26, 20


def look(kitchen: Kitchen, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> UInt8[Array, "*shape 4"]:
    # The four channels travel as the bytes of one word, so a cell costs one look-up.
    words = kitchen.tiles.astype(np.uint32) + state.items.astype(jnp.uint32) * 2**8
    timers = jnp.where(state.timers == IDLE, 0, jnp.clip(state.timers + READY, READY, LONGEST_TIMER))
    cooks = jnp.where(np.arange(2) == seat, OWN, PARTNER) + state.facings
    cook_words = jnp.where(state.cells == kitchen.off_map, 0, cooks * 2**24 + state.held * 2**8)
    every_cell = np.arange(len(words))
    for cell, word in (*zip(kitchen.pots, timers * 2**16, strict=True), *zip(state.cells, cook_words, strict=True)):
        words += jnp.where(every_cell == cell, word, 0).astype(jnp.uint32)
    return (pick(words, cells)[..., None] >> np.arange(0, 32, 8, dtype=np.uint32) & 255).astype(jnp.uint8)


def split(view: UInt8[Array, "*shape 4"]) -> tuple[Int[Array, "*shape"], ...]:
    """The `CHANNELS` of a view, one by one."""
    return tuple(view[..., channel].astype(jnp.int32) for channel in range(len(CHANNELS)))


def lossless(view: UInt8[Array, "rows columns 4"], hurry: Bool[Array, ""]) -> UInt8[Array, "columns rows 26"]:
    """A view in the original's encoding, indexed [x, y, channel]."""
    tile, item, timer, cook = split(view)
    onions, tomatoes = (pick(counts, item) for counts in np.array(CONTENTS, np.int32).T)
    idle = (tile == Tile.POT) & (timer == 0)
    channels = [
        (cook >= OWN) & (cook < PARTNER),
        cook >= PARTNER,
        *(cook == code for code in range(OWN, PARTNER + 4)),
        *(tile == kind for kind in (Tile.POT, Tile.COUNTER, Tile.ONIONS, Tile.TOMATOES, Tile.DISHES, Tile.WINDOW)),
        *(jnp.where(idle, count, 0) for count in (onions, tomatoes)),
        *(jnp.where(idle, 0, count) for count in (onions, tomatoes)),
        jnp.maximum(timer - READY, 0),
        (item >= SOUP) & ((tile != Tile.POT) | (timer == READY)),
        *(item == kind for kind in (DISH, ONION, TOMATO)),
        hurry & (tile != Tile.NOWHERE),
    ]
    return jnp.stack([channel.astype(jnp.uint8) for channel in channels], axis=-1).transpose(1, 0, 2)
