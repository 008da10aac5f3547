"""The window as an RGB image of the official size, in our own tiles."""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, UInt8
from PIL import ImageColor

from teamplay.games.mining.drawing import COLOURS, SEAT_COLOURS
from teamplay.games.mining.observation import MINER_CODES, PARTNER, SELF
from teamplay.games.mining.rules import BARE, CLAIMED_GOLD, GOLD, IRON, LIT, WALL

TILE = 8

# Bare, iron, gold, claimed gold, wall, beam, and a miner who looks up. A dot lets the floor or the ground through.
_SHEET = """
........ ........ ........ ss....ss WWWWWWWw bbbbbbbb ...ss...
........ ...II... ...GG... s..GG..s Wwwwwwww bbbbbbbb ..mssm..
........ ..IIIi.. ..GGgg.. ..Gssg.. Wwwwwwww bbbssbbb .mmmmmm.
........ .IIIiii. .GGGggg. .Gssssg. WwwwWwww bbssssbb .mmmmmm.
........ .IIiiii. .Gggggg. .Gssssg. Wwwwwwww bbssssbb .mmmmmm.
........ IIiii.Ii ..gggg.. ..gssg.. WwWwwwww bbbssbbb ..mmmm..
........ iiii.Iii G..gg..G s..gg..s Wwwwwwww bbbbbbbb ........
........ .ii...ii gG....Gg ss....ss wwwwwwww bbbbbbbb ........
"""
_INKS = {
    "i": "iron",
    "I": "iron_light",
    "g": "gold",
    "G": "gold_light",
    "w": "rock",
    "W": "rock_light",
    "b": "beam",
    "s": "spark",
}


@cache
def tiles() -> UInt8[np.ndarray, "grounds miners 8 8 3"]:
    """The picture of every pair of symbols. The viewer always has the colour of seat 0."""
    sheet = np.array([[list(part) for part in line.split()] for line in _SHEET.strip().splitlines()])
    *grounds, figure = sheet.transpose(1, 0, 2)
    pictures = np.full((len(grounds), MINER_CODES, TILE, TILE, 3), ImageColor.getrgb(COLOURS["floor"]), np.uint8)
    inks = {letter: COLOURS[name] for letter, name in _INKS.items()}

    def paint(canvas: np.ndarray, letters: np.ndarray, colours: dict[str, str]) -> None:
        for letter, colour in colours.items():
            canvas[:, letters == letter] = ImageColor.getrgb(colour)

    for kind, letters in zip((BARE, IRON, GOLD, CLAIMED_GOLD, WALL, LIT), grounds, strict=True):
        paint(pictures[kind], letters, inks)
    for code, colour in zip((SELF, PARTNER), SEAT_COLOURS, strict=True):
        for facing in range(4):
            paint(pictures[:, code + facing], np.rot90(figure, -facing), inks | {"m": colour})
    return pictures


def render(view: UInt8[Array, "height width 2"]) -> UInt8[Array, "8*height 8*width 3"]:
    height, width, _ = view.shape
    codes = view.astype(jnp.int32)
    mosaic = jnp.asarray(tiles().reshape(-1, TILE, TILE * 3))[codes[..., 0] * MINER_CODES + codes[..., 1]]
    return mosaic.transpose(0, 2, 1, 3).reshape(height * TILE, width * TILE, 3)


def encode(image: UInt8[Array, "height width 3"]) -> Array:
    return image.astype(jnp.float32) / 255
