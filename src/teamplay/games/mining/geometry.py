"""Tables that answer every question about a map's shape with one look-up."""

from functools import cached_property, lru_cache

import numpy as np
from jaxtyping import Int

from teamplay.games.mining.maps import SITE_SYMBOL, START_SYMBOL, WALL_SYMBOL, Rows, symbol_grid

ACTIONS = ("wait", "forward", "backward", "step_left", "step_right", "turn_left", "turn_right", "mine")
WAIT, FORWARD, BACKWARD, STEP_LEFT, STEP_RIGHT, TURN_LEFT, TURN_RIGHT, MINE = range(len(ACTIONS))
DIRECTIONS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)], np.int32)
"""Rows down and columns right for north, east, south and west."""
BEAM_LENGTH = 3


class Geometry:
    """A *pose* is `4 * cell + facing`. Tables have entries for `off_map` too, where nothing moves or shoots."""

    def __init__(self, rows: Rows) -> None:
        symbols = symbol_grid(rows)
        self.walkable = symbols != WALL_SYMBOL
        self.off_map = symbols.size
        self.is_site = np.append(symbols == SITE_SYMBOL, False)
        self.starts = np.flatnonzero(symbols == START_SYMBOL).astype(np.int32)
        self.is_floor = np.append(self.walkable, False)
        self.cell, self.facing = np.divmod(np.arange(4 * self.off_map + 4, dtype=np.int32), 4)

    def _neighbour(self, cell: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The next cell that way, or `off_map` if either is not floor. Maps are closed, so this never wraps."""
        stride = DIRECTIONS @ (self.walkable.shape[1], 1)
        beside = np.where(self.is_floor[cell], cell + stride[direction % 4], self.off_map)
        return np.where(self.is_floor[beside], beside, self.off_map)

    @cached_property
    def next_pose(self) -> Int[np.ndarray, "poses actions"]:
        """Where each action leads if no player is in the way."""
        poses = np.repeat((4 * self.cell + self.facing)[:, None], len(ACTIONS), axis=1)
        for action, quarter_turns in {FORWARD: 0, STEP_RIGHT: 1, BACKWARD: 2, STEP_LEFT: 3}.items():
            target = self._neighbour(self.cell, self.facing + quarter_turns)
            poses[:, action] = 4 * np.where(target == self.off_map, self.cell, target) + self.facing
        for action, quarter_turns in {TURN_RIGHT: 1, TURN_LEFT: 3}.items():
            poses[:, action] = 4 * self.cell + (self.facing + quarter_turns * self.is_floor[self.cell]) % 4
        return poses

    @cached_property
    def rays(self) -> Int[np.ndarray, "poses beam"]:
        """The cells that a beam can reach, nearest first; `off_map` from the first wall on."""
        cells = [self.cell]
        for _ in range(BEAM_LENGTH):
            cells.append(self._neighbour(cells[-1], self.facing))
        return np.stack(cells[1:], axis=1).astype(np.int32)


@lru_cache(maxsize=16)
def geometry_of(rows: Rows) -> Geometry:
    return Geometry(rows)
