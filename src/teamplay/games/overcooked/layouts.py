"""A kitchen's grid and menu, and the kitchens that come with teamplay."""

import re
from typing import Annotated, Literal, Self

import numpy as np
from jaxtyping import Int
from pydantic import AfterValidator, Field, model_validator

from teamplay.core.settings import Settings
from teamplay.games.grid import MAX_SIDE
from teamplay.games.overcooked.pieces import RECIPES, Tile

TILE_OF_SYMBOL = {
    " ": Tile.FLOOR,
    "1": Tile.FLOOR,
    "2": Tile.FLOOR,
    "X": Tile.COUNTER,
    "P": Tile.POT,
    "S": Tile.WINDOW,
    "O": Tile.ONIONS,
    "T": Tile.TOMATOES,
    "D": Tile.DISHES,
}
STATION_NAMES = {"P": "pot", "S": "serving window", "O": "onion supply", "T": "tomato supply", "D": "dish supply"}
MAX_COOK_TIME = 10_000
MAX_VALUE = 1_000_000
USUAL_VALUE = USUAL_COOK_TIME = 20

CookTime = Annotated[int, Field(ge=0, le=MAX_COOK_TIME)]
Value = Annotated[float, Field(ge=0, le=MAX_VALUE)]
Shaping = Annotated[float, Field(ge=-MAX_VALUE, le=MAX_VALUE)]


class GridError(ValueError):
    """A fault in a grid. It keeps the row, so that a file can name the line."""

    def __init__(self, cause: str, row: int | None = None, column: int | None = None) -> None:
        place = ("" if row is None else f" row {row + 1}") + ("" if column is None else f", column {column + 1}")
        super().__init__(f"grid{place}: {cause}")
        self.row = row


def check_grid(grid: tuple[str, ...]) -> tuple[str, ...]:
    if not grid:
        raise GridError("it has no rows")
    if max(len(grid), *map(len, grid)) > MAX_SIDE:
        raise GridError(f"{max(map(len, grid))} wide and {len(grid)} high, but the limit is {MAX_SIDE} each way")
    for row, symbols in enumerate(grid):
        if stray := next((symbol for symbol in symbols if symbol not in TILE_OF_SYMBOL), None):
            hint = "there are two cooks, 1 and 2" if stray.isdigit() else "use X, P, S, O, T, D, 1, 2 or a space"
            raise GridError(f"unknown symbol {stray!r}; {hint}", row, symbols.index(stray))
        if len(symbols) != len(grid[0]):
            raise GridError(
                f"{len(symbols)} tiles wide, but row 1 has {len(grid[0])}; close each row at both ends", row
            )
        if gap := re.search("[ 12]" if row in (0, len(grid) - 1) else "^[ 12]|[ 12]$", symbols):
            raise GridError("the border is open; put a counter or a station there", row, gap.start())
    symbols = "".join(grid)
    for start in "12":
        if start not in symbols:
            raise GridError(f"no start {start}; mark each cook's start, with 1 and 2")
        if symbols.count(start) > 1:
            raise GridError(f"a second start {start}", *divmod(symbols.rindex(start), len(grid[0])))
    for choices in ("P", "S", "D", "OT"):
        if not set(choices) & set(symbols):
            raise GridError("no " + " or ".join(f"{STATION_NAMES[symbol]} ({symbol})" for symbol in choices))
    return grid


class Layout(Settings):
    """Everything that a `.layout` file says, worked out. Recipes are named by their ingredients, such as "OOT"."""

    name: str
    grid: Annotated[tuple[str, ...], AfterValidator(check_grid)]
    """Rows, in the symbols of `.layout` files."""
    orders: Annotated[tuple[tuple[str, Value], ...], Field(min_length=1)] = (("OOO", USUAL_VALUE),)
    """Each recipe on order, with what serving it pays."""
    cook_times: tuple[CookTime, ...] = (USUAL_COOK_TIME,) * len(RECIPES)
    """For O, T, OO, OT, TT, OOO, OOT, OTT and TTT."""
    shaping: tuple[Shaping, Shaping, Shaping] = (3, 3, 5)
    """For potting an ingredient, taking a useful dish and plating a soup."""
    dynamics: Literal["old", "new"] = "new"
    """What the kitchen is played under, unless the game says otherwise."""

    @model_validator(mode="after")
    def _check_recipes(self) -> Self:
        names = [recipe.name for recipe in RECIPES]
        if len(self.cook_times) != len(names):
            raise ValueError(f"cook_times needs one time for each of {', '.join(names)}")
        if stray := next((name for name, _ in self.orders if name not in names), None):
            raise ValueError(f"unknown recipe {stray!r:.20}; choose from {', '.join(names)}")
        return self

    @property
    def tiles(self) -> Int[np.ndarray, "rows columns"]:
        return np.array([[TILE_OF_SYMBOL[symbol] for symbol in row] for row in self.grid], np.int32)

    @property
    def starts(self) -> tuple[int, ...]:
        return tuple("".join(self.grid).index(start) for start in "12")

    @property
    def rewards(self) -> tuple[float, ...]:
        """What serving each of the nine recipes pays."""
        return tuple(dict(self.orders).get(recipe.name, 0) for recipe in RECIPES)


# fmt: off
LAYOUTS = {layout.name: layout for layout in (
    Layout(name="cramped_room", dynamics="old", grid=(
        "XXPXX",
        "O  2O",
        "X1  X",
        "XDXSX",
    )),
    Layout(name="asymmetric_advantages", dynamics="old", grid=(
        "XXXXXXXXX",
        "O XSXOX S",
        "X   P 1 X",
        "X2  P   X",
        "XXXDXDXXX",
    )),
    Layout(name="coordination_ring", dynamics="old", grid=(
        "XXXPX",
        "X 1 P",
        "D2X X",
        "O   X",
        "XOSXX",
    )),
    Layout(name="forced_coordination", dynamics="old", grid=(
        "XXXPX",
        "O X1P",
        "O2X X",
        "D X X",
        "XXXSX",
    )),
    Layout(name="counter_circuit_o_1order", dynamics="old", grid=(
        "XXXPPXXX",
        "X  2   X",
        "D XXXX S",
        "X  1   X",
        "XXXOOXXX",
    )),
    Layout(name="counter_circuit", grid=(
        "XXXPDPXXX",
        "X   2   X",
        "X XXXXX X",
        "X   1   X",
        "XXXOSTXXX",
    ), orders=(("OT", 68), ("OOT", 55), ("OTT", 47)), cook_times=(15, 7, 30, 22, 14, 45, 37, 29, 21)),
    Layout(name="zsceval_counter_circuit_multi", grid=(
        "XXXPPXXX",
        "X  2   X",
        "D XXXX S",
        "X  1   X",
        "XOOXXTTX",
    ), orders=(("OO", 10), ("OT", 10), ("OOO", 20), ("OOT", 20), ("OTT", 20)),
       cook_times=(20, 20, 10, 10, 20, 20, 20, 20, 20)),
    Layout(name="counter_circuit_6x5_2pots_3orders", grid=(
        "XXPPXX",
        "X 2  X",
        "D XX S",
        "X  1 X",
        "XXOTXX",
    ), orders=(("OT", 20), ("OOO", 40), ("TTT", 40))),
    Layout(name="multi_strategy_counter", grid=(
        "XXPPXX",
        "X  2 X",
        "D XX S",
        "X 1  X",
        "XXOTXX",
    ), orders=(("OOO", 20), ("TTT", 20))),
)}
# fmt: on
