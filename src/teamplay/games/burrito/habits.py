"""What differs between scripted cooks, and how a style's uniform numbers set it."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

Number = float | Float[Array, ""]


class Habits(NamedTuple):
    """Worth is counted in steps: a cook takes the job whose worth, less the walk to it, is greatest."""

    filling: Number
    """The worth of fetching meat or a mushroom."""
    chopping: Number
    """The worth of chopping, and of taking the result to a grill."""
    rice: Number
    washing: Number
    plating: Number
    """The worth of fetching a plate to fill it."""
    tortilla: Number
    """How much sooner than the other parts the tortilla goes on."""
    east: Number
    """How much more a job is worth at the east wall than at the west wall."""
    south: Number
    lookahead: Number
    """How many orders the kitchen works on at once."""
    notice: Number
    """How many steps before food is ready a plate is fetched for it."""
    deference: Number
    """How much less a job is worth when the partner is free and nearer to it."""
    detour: Number
    """The most extra steps that the cook walks to get round its partner."""
    balance: Number
    """How much it matters that rice and fillings go on in turn."""
    sideways: Number
    """The lead of east and west over north and south, in logits, between equally short routes."""
    dawdling: Number
    """The logit of pausing in the middle of a job."""
    spare_plates: Number
    """How many empty plates the cook likes to have clean."""


PLAIN = Habits(9.0, 22.0, 15.0, 9.5, 6.0, -3.0, 0.0, 0.0, 2.5, 20.0, 8.0, 20.0, 4.0, 0.0, 0.0, 0.5)
SPREAD = Habits(20.0, 15.0, 20.0, 20.0, 20.0, 15.0, 15.0, 15.0, 1.0, 15.0, 8.0, 10.0, 6.0, 4.0, 6.0, 0.0)


def habits_of(style: Float[Array, " style"]) -> Habits:
    """Each number is the share of its spread by which one habit moves.

    A late binary digit picks the direction, so that styles drawn from a narrow range still differ both ways.
    """
    signed = jnp.where(style * 1024 % 2 < 1, style, -style)
    return Habits(*(np.array(PLAIN, np.float32) + np.array(SPREAD, np.float32) * signed))
