"""The four kitchens of the benchmark, and the text format in which they and users' own are written."""

import os
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from teamplay.core.errors import TeamplayError, unknown
from teamplay.core.files import read_text
from teamplay.games.burrito.contents import STATIONS, Content

MAX_SIDE = 20
"""Below the limit of other grid games, because the scripted cook's routes grow with the cube of the area."""
DIRECTIONS = ("north", "south", "east", "west")
COOKS = "12"
SYMBOLS = {
    **dict.fromkeys("." + COOKS, Content("floor")),
    **{symbol: Content(station) for symbol, station in zip("gpbwhsxmutr#", STATIONS, strict=True)},
    "o": Content("counter", "plate"),
    "d": Content("counter", "dirty_plate"),
    "e": Content("counter", "extinguisher"),
}

LAYOUTS = {
    "open": """
        ##bb#hss##
        #........#
        o1.......w
        o..rumt..o
        x.....2..o
        #........e
        ##pp##gg##
    """,
    "ring": """
        ####hss###
        #umr1.2ew#
        t........x
        #.######.#
        #.######.#
        #.###ooo.#
        #........#
        #b#b#ggpp#
    """,
    "hallway": """
        ##pp########
        u....d.....e
        t1...#2....w
        #....#.....#
        d....d#....g
        h....#b....g
        s....#b....m
        s....#d....r
        #..........x
        ############
        facing = north
    """,
    "forced_coord": """
        ########
        #..go..#
        w1.gb.2e
        #...#..s
        u..#o..s
        m..#o..h
        t...#..#
        r..pb..x
        x..p#..#
        ########
    """,
}


class Layout(NamedTuple):
    rows: tuple[str, ...]
    facing: str
    origins: tuple[tuple[int, int], ...]
    """The line and the column at which each row starts in its source."""
    source: str

    def place(self, row: int, column: int) -> str:
        line, first = self.origins[row]
        return f"{self.source}, line {line}, column {first + column}"

    @property
    def text(self) -> str:
        return "\n".join([*self.rows, f"facing = {self.facing}"])

    @property
    def symbols(self) -> np.ndarray:
        return np.array([list(row) for row in self.rows])

    @property
    def floor(self) -> np.ndarray:
        return np.isin(self.symbols, list("." + COOKS))


def parse_layout(text: str, source: str = "layout") -> Layout:
    """Read a grid and an optional `facing = ...` line. `source` names the text in errors."""
    rows, origins, facings = [], [], []
    for number, line in enumerate(text.lower().splitlines(), start=1):
        if "=" in line:
            facings.append(_parse_facing(line, f"{source}, line {number}"))
            if len(facings) > 1:
                raise TeamplayError(f"{source}, line {number}: facing is set twice")
        elif row := line.strip():
            rows.append(row)
            origins.append((number, line.index(row) + 1))
    layout = Layout(tuple(rows), facings[0] if facings else "south", tuple(origins), source)
    place = layout.place

    if not rows:
        raise TeamplayError(f"{source}: holds no grid")
    for y, row in enumerate(rows):
        for x, symbol in enumerate(row):
            if symbol not in SYMBOLS:
                raise TeamplayError(f"{place(y, x)}: unknown symbol {symbol!r}; choose from {' '.join(SYMBOLS)}")
            if max(x, y) >= MAX_SIDE:
                raise TeamplayError(f"{place(y, x)}: a grid has at most {MAX_SIDE} rows and {MAX_SIDE} columns")
        if len(row) != len(rows[0]):
            where = place(y, min(len(row), len(rows[0])))
            raise TeamplayError(f"{where}: the grid is ragged; this row has {len(row)} cells, the first {len(rows[0])}")

    edge = np.ones_like(layout.floor)
    edge[1:-1, 1:-1] = False
    for y, x in np.argwhere(layout.floor & edge):
        raise TeamplayError(f"{place(y, x)}: the grid is open; its edge must be counters or stations")
    for cook in COOKS:
        for y, x in np.argwhere(layout.symbols == cook)[1:]:
            raise TeamplayError(f"{place(y, x)}: a second start for cook {cook}")
    _check_complete("".join(rows), source)
    return layout


def _parse_facing(line: str, place: str) -> str:
    key, _, value = (part.strip() for part in line.partition("="))
    if key != "facing":
        raise TeamplayError(f"{place}: {unknown('key', key[:40], ['facing'])}")
    if (facing := value.strip("\"'")) not in DIRECTIONS:
        raise TeamplayError(f"{place}: {unknown('direction', facing[:40], DIRECTIONS)}")
    return facing


def _check_complete(symbols: str, source: str) -> None:
    needs = {cook: f"start for cook {cook}" for cook in COOKS} | {"od": "plate"}
    needs |= {symbol: _describe(symbol) for symbol, content in SYMBOLS.items() if content.station in STATIONS[:-1]}
    for options, name in needs.items():
        if not set(options) & set(symbols):
            raise TeamplayError(f"{source}: the grid has no {name} ({' or '.join(map(repr, options))})")


def _describe(symbol: str) -> str:
    station, item, _ = SYMBOLS[symbol]
    return item.replace("_", " ") if station == "counter" else f"{station} dispenser" if symbol in "mutr" else station


def _warn_of_unreachable(layout: Layout) -> None:
    rooms, _ = ndimage.label(layout.floor)
    reached = ndimage.binary_dilation(np.isin(rooms, rooms[np.isin(layout.symbols, list(COOKS))]))
    for y, x in np.argwhere(~reached & ~layout.floor & (layout.symbols != "#")):
        name = _describe(layout.rows[y][x])
        warnings.warn(f"{layout.place(y, x)}: no cook can reach this {name}", stacklevel=2)


def inline_layout(layout: Any) -> Any:
    """The value that settings keep: a benchmark's name, or the tidied text of a grid given as text or as a path."""
    if not isinstance(layout, str | Path) or layout in LAYOUTS:
        return layout
    if isinstance(layout, str) and "\n" in layout:
        source, text = "layout", layout
    elif re.fullmatch(r"[\w -]*", str(layout)) and not os.path.lexists(layout):
        raise unknown("layout", str(layout), LAYOUTS)
    else:
        source, text = str(layout), read_text(Path(layout))
    parsed = parse_layout(text, source)
    # The tidied text is checked again whenever settings are copied or loaded; its author has been warned already.
    if text != parsed.text or source != "layout":
        _warn_of_unreachable(parsed)
    return parsed.text
