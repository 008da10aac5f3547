"""Stations, items, and the numbering of everything that one cell can contain.

A station with its item and timer is one integer, so a rule or an observation is one look-up in a table.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike, DTypeLike
from jaxtyping import Array

READY_AGE, WARNING_AGE, FIRE_AGE = 80, 161, 222
CHOPS, SCRUBS = 2, 3

DISPENSERS = ("meat", "mushroom", "tortilla", "rice")
"""Each is named after what it gives."""
STATIONS = ("grill", "pot", "board", "sink", "hatch", "window", "bin", *DISPENSERS, "counter")
CUT = {"meat": "cut_meat", "mushroom": "cut_mushroom"}
COOKED = {"cut_meat": "grill_steak", "cut_mushroom": "grill_mushroom", "rice": "pot_rice"}
PART = {"grill_steak": "S", "grill_mushroom": "M", "pot_rice": "R"}
"""What each cooked food adds to a plate. T stands for the tortilla."""
DIRTY_PLATES = ("dirty_plate", "dirty_plate_h")
"""The second has come from the hatch, which shows in one channel of the observation and nowhere else."""
PLATES = ("plate", *(f"plate_{parts}" for parts in ("R", "S", "M", "T", "RT", "ST", "MT", "SR", "MR", "SRT", "MRT")))
BURRITOS = ("plate_SRT", "plate_MRT")
NOTHING = "nothing"
RUBBISH = (*DISPENSERS, *CUT.values(), "charcoal")
"""What the bin destroys."""
ITEMS = (NOTHING, *RUBBISH, "extinguisher", *DIRTY_PLATES, *PLATES)
"""What a hand or a counter can hold."""


class Content(NamedTuple):
    station: str
    item: str = NOTHING
    timer: int = 0
    """The age of cooking food, or the chops or scrubs done. At the hatch, 1 while dirty plates wait."""

    @property
    def burning(self) -> bool:
        return self.timer == FIRE_AGE

    @property
    def edible(self) -> bool:
        """Food that is ready, or will be."""
        return self.item in PART and not self.burning


CONTENTS = (
    Content("floor"),
    *(Content(station) for station in STATIONS if station != "hatch"),
    *(Content("hatch", NOTHING, stocked) for stocked in range(2)),
    *(Content("counter", item) for item in ITEMS[1:]),
    *(Content("board", item, chops) for item in CUT.values() for chops in range(CHOPS + 1)),
    *(Content("sink", "dirty_plate", scrubs) for scrubs in range(SCRUBS)),
    Content("sink", "plate"),
    Content("grill", "charcoal"),
    Content("pot", "charcoal"),
    *(Content(food.partition("_")[0], food, age) for food in PART for age in range(FIRE_AGE + 1)),
)
CONTENT_NUMBERS = {content: number for number, content in enumerate(CONTENTS)}
HATCH = CONTENT_NUMBERS[Content("hatch")]


def parts_of(item: str) -> str:
    """The letters of the food on a plate; none for any other item."""
    return item[len("plate_") :] if item in PLATES else ""


def with_part(item: str, part: str) -> str | None:
    """The plate that results from adding `part`, or None where `item` cannot take it."""
    plate = "plate_" + "".join(sorted(parts_of(item) + part, key="SMRT".index))
    return plate if item in PLATES and plate in PLATES else None


def per_item(value: Callable[[str], Any], dtype: DTypeLike = np.int32) -> np.ndarray:
    return np.array([value(item) for item in ITEMS], dtype)


def per_content(value: Callable[[Content], Any], dtype: DTypeLike = np.int32) -> np.ndarray:
    return np.array([value(content) for content in CONTENTS], dtype)


def look_up(table: ArrayLike, index: ArrayLike) -> Array:
    """Rows of `table`. Clipping compiles to less than the wrapping and filling of ordinary indexing."""
    return jnp.take(table, index, axis=0, mode="clip")
