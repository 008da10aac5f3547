"""A scripted pilot: two proportional-derivative controllers, one for each seat."""

import jax.numpy as jnp
from jaxtyping import Array, Float

from teamplay.games.lander.terrain import Scalar

FIRMNESS = 2000.0


def pilot_logits(readings: tuple[Scalar, ...], style: Float[Array, " style"]) -> Float[Array, "2 3"]:
    """Logits for both seats. The style sets how hard it steers, how much error it lets pass and how fast it sinks."""
    x, y, vx, vy, tilt, spin, right, left = readings
    airborne = right + left == 0
    lean = jnp.clip((0.85 - 0.3 * style[0]) * x + (0.8 + 0.4 * style[1]) * vx, -0.7, 0.7)
    turn = jnp.where(airborne, 0.5 * (lean - tilt) - (0.46 + 0.3 * style[2]) * spin, 0.0)
    slack = 0.027 + 0.02 * style[3]

    sink = 0.15 + (0.9 - 0.3 * style[4]) * (y - 0.36 * jnp.abs(x))
    climb = jnp.where(airborne, -vy - sink, -vy - 0.09)
    zero = jnp.zeros_like(x)
    return FIRMNESS * jnp.stack([jnp.stack([zero, climb, zero - 1]), jnp.stack([zero, turn - slack, -turn - slack])])
