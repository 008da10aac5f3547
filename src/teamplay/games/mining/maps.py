"""Maps of the mine: the two that come with the game, and users' own."""

import warnings
from pathlib import Path

import numpy as np
from scipy import ndimage

from teamplay.core.errors import TeamplayError, unknown
from teamplay.core.files import read_text
from teamplay.games.grid import MAX_SIDE

Rows = tuple[str, ...]

WALL_SYMBOL, SITE_SYMBOL, START_SYMBOL = "#", ".", "s"

MAPS: dict[str, Rows] = {
    # The map of Melting Pot's coop_mining.
    "official": (
        "###########################",
        "#.........................#",
        "#.s.........s.....s.....s.#",
        "#........#................#",
        "#........#..........#.....#",
        "#........#..........#.....#",
        "#........#######....#...s.#",
        "#.s.##....#.........#.....#",
        "#.........#..s............#",
        "#.........#.....###.......#",
        "#.........#...............#",
        "#.......................s.#",
        "#.s...###......########...#",
        "#..####...................#",
        "#.....#....#.....s........#",
        "#.....#....#............s.#",
        "#.....#.....#........#....#",
        "#......#.....####....#....#",
        "#.s.....#............#....#",
        "#........#...s..........s.#",
        "#.........#........#......#",
        "#....#.............#......#",
        "#....#.........########...#",
        "#....#............#.......#",
        "#.s......s.......s......s.#",
        "#.........................#",
        "###########################",
    ),
    # The same kinds of wall (bar, corner, diagonal) at a similar density, so that habits carry over to the above.
    "small": (
        "################",
        "#..............#",
        "#.s.....s....s.#",
        "#....#.........#",
        "#....#....###..#",
        "#....###.......#",
        "#..............#",
        "#.s.......#..s.#",
        "#........#.....#",
        "#..###..#......#",
        "#..............#",
        "#.....#....#...#",
        "#.....#...###..#",
        "#.s...#.s....s.#",
        "#..............#",
        "################",
    ),
}


def resolve_layout(layout: object) -> object:
    """Keep a name, and turn a file into its rows, so that settings never depend on a path."""
    if isinstance(layout, str) and layout in MAPS:
        return layout
    if isinstance(layout, str | Path):
        path = Path(layout)
        if not path.suffix and len(path.parts) < 2 and not path.is_file():
            raise unknown("layout", str(layout), MAPS)
        return check_rows(tuple(line.rstrip() for line in read_text(path).rstrip().splitlines()), str(path))
    if isinstance(layout, list | tuple) and all(isinstance(row, str) for row in layout):
        return check_rows(tuple(layout), "layout")
    raise ValueError(f"a layout is {', '.join(MAPS)}, the path of a map file, or a list of rows")


def check_rows(rows: Rows, source: str) -> Rows:
    """Refuse a map that cannot be played, naming `source`, the place and the cause."""

    def refuse_any(faulty: np.ndarray, cause: str) -> None:
        for row, column in np.argwhere(faulty)[:1]:
            raise TeamplayError(f"{source}, row {row + 1}, column {column + 1}: {rows[row][column]!r} {cause}")

    if not any(rows):
        raise TeamplayError(f"{source}: the map is empty")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise TeamplayError(f"{source}, row {number}: {len(row)} cells, where row 1 has {len(rows[0])}")
    if max(len(rows), len(rows[0])) > MAX_SIDE:
        raise TeamplayError(f"{source}: {len(rows)} rows of {len(rows[0])} cells; the limit is {MAX_SIDE} of each")
    symbols = symbol_grid(rows)
    known = np.isin(symbols, [WALL_SYMBOL, SITE_SYMBOL, START_SYMBOL])
    refuse_any(~known, "is an unknown symbol; use '#' (wall), '.' (ore site) or 's' (start)")
    floor = symbols != WALL_SYMBOL
    refuse_any(floor & ~ndimage.binary_erosion(np.ones_like(floor)), "leaves the map open; its edge must be all '#'")
    starts = symbols == START_SYMBOL
    if starts.sum() < 2:
        raise TeamplayError(f"{source}: two players need at least two start cells 's', and it has {starts.sum()}")
    if not (symbols == SITE_SYMBOL).any():
        raise TeamplayError(f"{source}: there is no ore site '.'")
    rooms, _ = ndimage.label(floor)
    for row, column in np.argwhere(floor & ~np.isin(rooms, rooms[starts]))[:1]:
        warnings.warn(f"{source}, row {row + 1}, column {column + 1}: no player can reach this ore site", stacklevel=2)
    return rows


def symbol_grid(rows: Rows) -> np.ndarray:
    return np.array([list(row) for row in rows])
