"""From a view to the floats that a dense network reads: few of them, and nothing lost."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt8
from scipy import ndimage

from teamplay.games.grid import pick
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.observation import LOSSLESS_TIMER, OWN, PARTNER, READY, split
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ITEM_COUNT, ONION, SOUP, SUPPLIES, TOMATO, Tile

TIMER_SCALE = 40
SOUP_CONTENTS = np.array(CONTENTS, np.float32) / 2
HAND_FEATURES = np.hstack(
    [np.minimum(np.arange(ITEM_COUNT), SOUP)[:, None] == np.arange(ONION, SOUP + 1), SOUP_CONTENTS]
)
"""For each item: onion, tomato, dish or soup, then a soup's onions and tomatoes."""


def _cell_features() -> np.ndarray:
    """For each tile and item: floor (1) or counter (-1), pot (1) or window (-1), onions, tomatoes, dish.

    A supply is its item standing on nothing, and a soup on a counter is its ingredients with a dish.
    """
    items = np.zeros((ITEM_COUNT, 3), np.float32)
    items[:, :2], items[SOUP:, 2] = SOUP_CONTENTS, 1
    items[[ONION, TOMATO, DISH], [0, 1, 2]] = 1
    features = np.zeros((len(Tile), ITEM_COUNT, 5), np.float32)
    features[Tile.FLOOR, :, 0], features[Tile.COUNTER, :, 0] = 1, -1
    features[Tile.POT, :, 1], features[Tile.WINDOW, :, 1] = 1, -1
    features[Tile.COUNTER, :, 2:], features[Tile.POT, :, 2:4] = items, SOUP_CONTENTS
    for tile, item in SUPPLIES.items():
        features[tile, :, 2:] = items[item]
    return features.reshape(-1, 5)


CELL_FEATURES = _cell_features()


def encode_window(view: UInt8[Array, "side side 4"]) -> Float[Array, " inputs"]:
    """Six numbers for each cell, then the cooks. They mean the same in every kitchen."""
    cells = view.reshape(-1, view.shape[-1])
    cook = split(cells)[-1]
    parts = [*_describe(cells), cook >= PARTNER, *_cooks(cells, len(cells) // 2, len(view))]
    return jnp.concatenate([part.astype(jnp.float32) for part in parts])


def encode_map(kitchen: Kitchen, view: UInt8[Array, "rows columns 4"]) -> Float[Array, " inputs"]:
    """Only what can change: where each cook is, what is in pots and on counters within reach, then the cooks."""
    cells = view.reshape(-1, view.shape[-1])
    tiles = kitchen.layout.tiles
    holders = np.flatnonzero(np.isin(tiles, [Tile.COUNTER, Tile.POT]) & ndimage.binary_dilation(tiles == Tile.FLOOR))
    cook = split(pick(cells, kitchen.floor))[-1]
    own = (cook >= OWN) & (cook < PARTNER)
    own_cell = jnp.sum(own * kitchen.floor)
    parts = [own, cook >= PARTNER, *_describe(pick(cells, holders))[2:], *_cooks(cells, own_cell, kitchen.shape[1])]
    return jnp.concatenate([part.astype(jnp.float32) for part in parts])


def encode_lossless(view: UInt8[Array, "columns rows 26"]) -> Float[Array, " inputs"]:
    """Every channel as it is, but for the timer, which is scaled."""
    return (view / np.where(np.arange(view.shape[-1]) == LOSSLESS_TIMER, TIMER_SCALE, 1).astype(np.float32)).ravel()


def _describe(cells: UInt8[Array, "cells 4"]) -> list[Float[Array, " cells"]]:
    """The `CELL_FEATURES`. For a pot the last is 1 when it is ready, and below -0.5 while it cooks."""
    tile, item, timer, _ = split(cells)
    *features, dish = (pick(column, tile * ITEM_COUNT + item) for column in CELL_FEATURES.T)
    return [*features, jnp.where(timer > READY, -0.5 - timer / TIMER_SCALE, dish + timer)]


def _cooks(cells: UInt8[Array, "cells 4"], own_cell: int | Int[Array, ""], columns: int) -> list[Array]:
    """Each cook's facing and hand, and the cell that the player faces, wherever in the view these are."""
    _, item, _, cook = split(cells)
    own_code, partner_code = pick(cook, own_cell), jnp.sum(jnp.where(cook >= PARTNER, cook, 0))
    hands = pick(item, own_cell), jnp.sum(jnp.where(cook >= PARTNER, item, 0))
    step = pick(np.array([0, -columns, columns, 1, -1]), own_code)
    faced = pick(cells, own_cell + step)[None]
    return [
        own_code == OWN + np.arange(4),
        partner_code == PARTNER + np.arange(4),
        *(pick(HAND_FEATURES, hand) for hand in hands),
        split(faced)[0] == np.arange(Tile.COUNTER, len(Tile)),
        *_describe(faced)[2:],
    ]
