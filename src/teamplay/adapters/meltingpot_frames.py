"""Reads what Melting Pot shows a miner back into the observation of our own game."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np
from jaxtyping import UInt8

from teamplay.core.errors import TeamplayError
from teamplay.games.mining import pixels
from teamplay.games.mining.observation import NOBODY, PARTNER, SELF
from teamplay.games.mining.rules import BARE, CLAIMED_GOLD, COOLDOWN, GOLD, IRON, LIT, WALL

# A few pixels, as (row, column) within a tile, tell all official tiles apart. No figure covers the first two.
GROUND_PIXEL, SPARK_PIXEL, BODY_PIXEL = (7, 0), (2, 0), (5, 3)
BLACK = (0, 0, 0)
GROUND_COLOURS = {BARE: BLACK, IRON: (70, 60, 70), GOLD: (90, 90, 20), WALL: (95, 95, 95), LIT: (255, 202, 202)}
BODY_COLOURS = ((45, 110, 220), (125, 50, 200))
"""For each seat."""
EYE_COLOUR, EYE_ROW = (60, 60, 60), 3
EYE_COLUMNS = {1: (3, 5), 2: (2, 5), 3: (2, 4)}
"""For each facing, counted from the viewer's. A figure that faces the viewer's way shows no eyes."""


_render = jax.jit(pixels.render)


def read_frame(frame: UInt8[np.ndarray, "8*height 8*width 3"], seat: int) -> UInt8[np.ndarray, "height width 2"]:
    """The field `view`, from a frame of a game for two: the window of `seat`, or the whole map."""
    if frame.shape[2:] != (3,) or any(side % pixels.TILE for side in frame.shape[:2]):
        raise TeamplayError(f"a frame of coop_mining is an RGB image of 8x8 tiles, not of the shape {frame.shape}")

    def has(row: int, column: int, colour: tuple[int, int, int]) -> np.ndarray:
        return np.all(frame[row :: pixels.TILE, column :: pixels.TILE] == colour, axis=-1)

    ground = np.select([has(*GROUND_PIXEL, colour) for colour in GROUND_COLOURS.values()], list(GROUND_COLOURS), -1)
    for row, column in np.argwhere(ground < 0)[:1]:
        raise TeamplayError(f"the frame's tile in row {row + 1}, column {column + 1} is none of coop_mining's")
    ground[(ground == GOLD) & ~has(*SPARK_PIXEL, BLACK)] = CLAIMED_GOLD

    eyes = [has(EYE_ROW, left, EYE_COLOUR) & has(EYE_ROW, right, EYE_COLOUR) for left, right in EYE_COLUMNS.values()]
    facing = np.select(eyes, list(EYE_COLUMNS), 0)
    figures = [has(*BODY_PIXEL, BODY_COLOURS[who]) for who in (seat, 1 - seat)]
    miner = np.select(figures, [SELF + facing, PARTNER + facing], NOBODY)
    return np.stack([ground, miner], axis=-1).astype(np.uint8)


def read_observation(official: Mapping[str, Any], seat: int) -> dict[str, np.ndarray]:
    """Every field of `Mining`, from one player's official observation. `rgb` is redrawn in our own tiles."""
    view = read_frame(np.asarray(official["RGB"]), seat)
    cooldown = round(COOLDOWN * (1 - float(official["READY_TO_SHOOT"])))
    return {"view": view, "cooldown": np.array([cooldown], np.uint8), "rgb": np.asarray(_render(view))}
