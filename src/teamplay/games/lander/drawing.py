"""The lander's picture."""

import jax.numpy as jnp
import numpy as np

from teamplay.games.drawing import Artwork, Drawing, Polygon, box, ellipse, layers, place
from teamplay.games.lander.physics import HULL, LEG_BOTTOM, LEG_INNER, LEG_OUTER, LEG_TOP, SIDES
from teamplay.games.lander.rules import LanderState
from teamplay.games.lander.terrain import CORNERS, HEIGHT, PAD_HALF_WIDTH, STRETCH, WIDTH

SKY = HEIGHT + 1
"""A little more than the game's height, so that the craft is in the picture when it starts."""


def make_artwork() -> Artwork:
    stars = np.random.default_rng(7).uniform((0, 0, 0.015), (WIDTH, SKY - 3, 0.05), (70, 3))
    flame = (
        Polygon("#ff8a3d", ((-0.24, 0), (0.24, 0), (0.16, 0.5), (0, 1), (-0.16, 0.5))),
        Polygon("#ffe9a8", ((-0.12, 0), (0.12, 0), (0, 0.6))),
    )
    sprites = {
        "sky": (
            *(box("#aab4d8", x - size, y - size, x + size, y + size) for x, y, size in stars.tolist()),
            ellipse("#3f7fd0", 16.8, 2.4, 0.7),
            ellipse("#7cc79a", 16.65, 2.25, 0.33, 0.24),
            ellipse("#7cc79a", 17.05, 2.7, 0.18, 0.14),
        ),
        "flame": flame,
        "ground": (box("#6f7488", 0, 0, STRETCH + 0.02, SKY), box("#b4b9cc", 0, 0, STRETCH + 0.02, 0.14)),
        "pad": (
            box("#ffd24d", -PAD_HALF_WIDTH, 0, PAD_HALF_WIDTH, 0.14),
            *(box("#e8ebf5", x - 0.03, -1.5, x + 0.03, 0) for x in (-PAD_HALF_WIDTH, PAD_HALF_WIDTH)),
            *(Polygon("#ffd24d", ((x, -1.5), (x + 0.7, -1.27), (x, -1.04))) for x in (-PAD_HALF_WIDTH, PAD_HALF_WIDTH)),
        ),
        "leg": (
            Polygon("#8f97b3", ((0.3, 0.1), (0.36, 0.03), (LEG_OUTER, -LEG_TOP), (LEG_INNER, 0.1 - LEG_TOP))),
            box("#c9cfe3", LEG_INNER, -LEG_TOP, LEG_OUTER, -LEG_BOTTOM),
        ),
        "hull": (
            Polygon("#eef0f8", tuple((x, -y) for x, y in HULL)),
            box("#e0a63c", HULL[2][0], 0.06, HULL[3][0], -HULL[2][1]),
            ellipse("#27345f", 0, -0.24, 0.22),
            ellipse("#7fd1ff", 0, -0.24, 0.16),
        ),
    }
    return Artwork(WIDTH, SKY, "#0d1226", sprites)


def draw(artwork: Artwork, state: LanderState) -> Drawing:
    craft, sprite = state.craft, artwork.index
    x, y = craft.origin

    def on_hull(right: jnp.ndarray | float, up: float) -> tuple[jnp.ndarray, jnp.ndarray]:
        return x + right * craft.cos - up * craft.sin, SKY - (y + right * craft.sin + up * craft.cos)

    flicker = 1 + 0.12 * (state.frame % 3)
    leg_angles = jnp.stack([craft.tilt + side * leg.spread for side, leg in zip(SIDES, craft.legs, strict=True)])
    slopes = (state.terrain[:-1] - state.terrain[1:]) / STRETCH
    return layers(
        place(sprite("sky"), 0, 0),
        place(sprite("flame"), *on_hull(0.0, -0.3), angle=-craft.tilt, height=flicker, opacity=state.main),
        place(
            sprite("flame"),
            *on_hull(-0.47 * state.side, 0.42),
            angle=state.side * np.pi / 2 - craft.tilt,
            width=0.45,
            height=0.5 * flicker,
            opacity=jnp.abs(state.side),
        ),
        place(sprite("ground"), STRETCH * np.arange(CORNERS - 1), SKY - state.terrain[:-1], shear=slopes),
        place(sprite("pad"), WIDTH / 2, SKY - state.terrain[CORNERS // 2]),
        place(sprite("leg"), x, SKY - y, angle=-leg_angles, width=np.array(SIDES)),
        place(sprite("hull"), x, SKY - y, angle=-craft.tilt),
    )
