"""Paints any game's drawings into images and GIFs."""

import io
import math

import jax
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from teamplay.games.drawing import Artwork, Drawing
from teamplay.games.protocol import Game, State

OVERSAMPLING = 2
SHORTEST_GIF_FRAME_SECONDS = 0.04
MAX_GIF_FRAMES = 1200


class Painter:
    def __init__(self, artwork: Artwork, longest_side: int = 480) -> None:
        scale = longest_side / max(artwork.width, artwork.height)
        self.size = (round(artwork.width * scale * OVERSAMPLING), round(artwork.height * scale * OVERSAMPLING))
        self.scale = scale * OVERSAMPLING
        self.background = artwork.background
        self.sprites = [
            [(ImageColor.getrgb(polygon.colour), np.array(polygon.points)) for polygon in sprite]
            for sprite in artwork.sprites.values()
        ]

    def paint(self, drawing: Drawing) -> Image.Image:
        image = Image.new("RGB", self.size, self.background)
        pen = ImageDraw.Draw(image, "RGBA")
        sprites, transforms, opacities = (np.asarray(part) for part in drawing)
        for item in np.flatnonzero(opacities > 0):
            transform = transforms[item].reshape(3, 2) * self.scale
            alpha = round(255 * min(float(opacities[item]), 1))
            for colour, points in self.sprites[sprites[item]]:
                pen.polygon((points @ transform[:2] + transform[2]).ravel().tolist(), fill=(*colour, alpha))
        return image.reduce(OVERSAMPLING)


def animate(game: Game, states: State, longest_side: int = 480) -> bytes:
    """A GIF of consecutive `states` (stacked on the first axis) at the game's own speed."""
    count = len(jax.tree.leaves(states)[0])
    stride = max(round(SHORTEST_GIF_FRAME_SECONDS / game.frame_seconds), math.ceil(count / MAX_GIF_FRAMES), 1)
    painter, draw = Painter(game.artwork, longest_side), jax.jit(game.draw)
    states = jax.device_get(states)
    shown = [*range(0, count - 1, stride), count - 1]

    def picture(step: int) -> Image.Image:
        return painter.paint(draw(jax.tree.map(lambda values: values[step], states)))

    # One palette for all frames is faster than one each, and lets the GIF store only what changes.
    samples = np.concatenate([np.asarray(picture(step)) for step in shown[:: math.ceil(len(shown) / 12)]])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (picture(step).quantize(palette=palette, dither=Image.Dither.NONE) for step in shown)
    durations = [round(1000 * stride * game.frame_seconds)] * len(rest) + [1000]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
    return file.getvalue()
