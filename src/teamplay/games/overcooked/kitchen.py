"""A layout under one dynamics, as the tables that the rules look things up in."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from teamplay.games.overcooked.interactions import EVENT_NAMES, Stage, interact
from teamplay.games.overcooked.layouts import Layout
from teamplay.games.overcooked.pieces import ITEM_COUNT, Tile, by_item

CASES = (len(Tile), len(Stage), ITEM_COUNT, ITEM_COUNT)
"""An interaction depends on the tile, its soup's stage, the item there and the item held."""


class Deeds(NamedTuple):
    """What an interaction does, for each of the `CASES`, flattened."""

    there: np.ndarray
    held: np.ndarray
    events: np.ndarray
    """One bit for each event."""
    reward: np.ndarray


class Kitchen:
    """Tables over cells have one more entry, for off the map."""

    def __init__(self, layout: Layout, old_dynamics: bool) -> None:
        self.layout, self.old_dynamics = layout, old_dynamics
        self.shape = layout.tiles.shape
        self.off_map = layout.tiles.size
        self.tiles = np.append(layout.tiles, Tile.NOWHERE).astype(np.int32)
        self.floor = np.flatnonzero(self.tiles == Tile.FLOOR)
        self.pots = np.flatnonzero(self.tiles == Tile.POT).astype(np.int32)
        self.cook_times = by_item(layout.cook_times, np.int32)

        columns = self.shape[1]
        self.ahead = np.full((self.off_map + 1, 4), self.off_map, np.int32)
        """The cell to the north, south, east and west of each floor cell."""
        self.ahead[self.floor] = self.floor[:, None] + [-columns, columns, 1, -1]
        staying = np.arange(self.off_map + 1, dtype=np.int32)[:, None]
        walking = np.where(self.tiles[self.ahead] == Tile.FLOOR, self.ahead, staying)
        self.targets = np.hstack([walking, staying, staying])
        """Where each action leads from each cell, if the partner is not in the way."""
        self.deeds = _tabulate(layout, old_dynamics)


@cache
def kitchen_of(layout: Layout, old_dynamics: bool) -> Kitchen:
    return Kitchen(layout, old_dynamics)


def _tabulate(layout: Layout, old_dynamics: bool) -> Deeds:
    orders = dict(layout.orders)
    items = range(ITEM_COUNT)
    deeds = [interact(*case, orders, old_dynamics) for case in product(Tile, Stage, items, items)]
    there, held, events, reward = zip(*deeds, strict=True)
    bits = [sum(1 << EVENT_NAMES.index(name) for name in names) for names in events]
    return Deeds(*map(np.array, (there, held, bits, reward), (np.int32, np.int32, np.uint32, np.float32)))


def unreachable_stations(layout: Layout) -> Iterator[tuple[int, int]]:
    """The row and column of each pot, window and supply that neither cook can walk up to."""
    rooms, _ = ndimage.label(layout.tiles == Tile.FLOOR)
    in_reach = ndimage.binary_dilation(np.isin(rooms, rooms.ravel()[list(layout.starts)]))
    for row, column in np.argwhere((layout.tiles > Tile.COUNTER) & ~in_reach):
        yield int(row), int(column)
