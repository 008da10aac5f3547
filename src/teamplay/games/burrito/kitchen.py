"""A layout as the tables that the rules look things up in."""

from functools import cache

import numpy as np
from scipy import ndimage

from teamplay.games.burrito.contents import CONTENT_NUMBERS, STATIONS, Content
from teamplay.games.burrito.layouts import COOKS, DIRECTIONS, LAYOUTS, SYMBOLS, Layout, parse_layout

NORTH, SOUTH, EAST, WEST, STAY, INTERACT = range(6)
ACTIONS = (*DIRECTIONS, "stay", "interact")


class Kitchen:
    """Only what a cook could touch is part of the state. Those cells are the *slots*, sorted by kind of station."""

    def __init__(self, layout: Layout) -> None:
        self.walkable = layout.floor
        self.rows, self.columns = self.walkable.shape
        self.off_map = self.walkable.size
        self.floor = np.flatnonzero(self.walkable).astype(np.int32)
        symbols = "".join(layout.rows)
        self.starts = np.array([symbols.index(cook) for cook in COOKS], np.int32)
        self.start_facing = DIRECTIONS.index(layout.facing)

        self.start_contents = [*(SYMBOLS[symbol] for symbol in symbols), Content("floor")]
        self.start_numbers = np.array([CONTENT_NUMBERS[content] for content in self.start_contents], np.int32)
        in_play = (ndimage.binary_dilation(self.walkable) | (layout.symbols != "#")) & ~self.walkable
        slots = sorted(np.flatnonzero(in_play), key=lambda cell: STATIONS.index(self.start_contents[cell].station))
        self.slots = np.array(slots, np.int32)
        """The cell of each slot."""
        self.stations = np.array([self.start_contents[cell].station for cell in slots])
        self.slot_of = np.full(self.off_map + 1, len(slots), np.int32)
        """For each cell. `len(slots)` means none."""
        self.slot_of[self.slots] = np.arange(len(slots))

        cells = np.arange(self.off_map + 1, dtype=np.int32)[:, None]
        self.ahead = np.repeat(cells, len(ACTIONS), axis=1)
        """By cell and action: the neighbour that a move turns towards."""
        self.ahead[self.floor, :STAY] += [-self.columns, self.columns, 1, -1]
        self.wanted = np.where(np.isin(self.ahead, self.floor), self.ahead, cells)
        """By cell and action: where the cook ends up if its partner is not in the way."""

    def slots_of(self, *stations: str) -> slice:
        """The slots of some kinds of station that stand next to each other in `STATIONS`."""
        found = np.flatnonzero(np.isin(self.stations, stations))
        return slice(found[0], found[-1] + 1) if len(found) else slice(0, 0)


@cache
def kitchen_of(layout: str) -> Kitchen:
    """For a benchmark's name or the text of a grid."""
    return Kitchen(parse_layout(LAYOUTS.get(layout, layout)))
