"""The moon's surface: ten straight stretches with a flat pad in the middle. Lengths are in metres, y runs up."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

WIDTH, HEIGHT = 20.0, 40 / 3
CORNERS = 11
STRETCH = WIDTH / (CORNERS - 1)
PAD_HEIGHT = HEIGHT / 4
PAD_HALF_WIDTH = STRETCH

Scalar = Float[Array, ""]


def smooth_terrain(draws: Float[Array, " 12"]) -> Float[Array, " corners"]:
    """The height of each corner, from uniform numbers in [0, 1)."""
    rough = (draws * HEIGHT / 2).at[3:8].set(PAD_HEIGHT)
    # 0.33 rather than a third, as in Gymnasium: the pad lies a little below its nominal height.
    return 0.33 * (jnp.concatenate([rough[-1:], rough[:-2]]) + rough[:-1] + rough[1:])


class Ground(NamedTuple):
    """The two stretches that meet at one corner: all that a craft near that corner can touch."""

    x: Scalar
    y: Scalar
    left_slope: Scalar
    right_slope: Scalar

    @staticmethod
    def near(terrain: Float[Array, " corners"], x: Scalar) -> "Ground":
        corner = jnp.clip(jnp.floor(x / STRETCH + 0.5), 1, CORNERS - 2)
        left, middle, right = (terrain[corner.astype(jnp.int32) + side] for side in (-1, 0, 1))
        return Ground(corner * STRETCH, middle, (middle - left) / STRETCH, (right - middle) / STRETCH)

    def clearance(self, x: Scalar, y: Scalar) -> tuple[Scalar, Scalar, Scalar]:
        """How far a point is above the stretch below it, at a right angle, and that stretch's unit normal."""
        slope = jnp.where(x < self.x, self.left_slope, self.right_slope)
        normal_y = 1 / jnp.sqrt(1 + slope * slope)
        return (y - self.y - slope * (x - self.x)) * normal_y, -slope * normal_y, normal_y
