"""The habits of a scripted cook, from uniform numbers. Zeros give the plainest strong one."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float


class Style(NamedTuple):
    habit: Array
    """Which way round an island it walks."""
    favourite: Array
    """Its favourite order, from 0 for the best to 1 for the worst."""
    waiter: Array
    """From -1, leaving dishes to the partner, to 1, leaving the ingredients."""
    tomato_first: Array
    """From -1 to 1."""
    pot_side: Array
    """From -1, liking the first pot in reading order, to 1, liking the last."""
    supply_side: Array
    """The same for supplies, counters and windows."""
    passes: Array
    """How many ingredients of a kind it lays out on an island before it carries one round."""
    early: Array
    """From -1, fetching a dish late, to 1, fetching it early."""
    courtesy: Array
    """From -1, seldom giving way, to 1, often."""
    dawdling: Array
    """The chance of standing still for a step."""

    @classmethod
    def of(cls, numbers: Float[Array, " style"]) -> "Style":
        def signed(index: int) -> Array:
            return 2 * numbers[index] - jnp.where(numbers[index] > 0.5, 2, 0)

        def upper_half(index: int) -> Array:
            return jnp.maximum(2 * numbers[index] - 1, 0)

        return cls(
            habit=jnp.minimum(numbers[0] * 3, 2).astype(jnp.int32),
            favourite=upper_half(1),
            waiter=signed(2),
            tomato_first=signed(3),
            pot_side=signed(4),
            supply_side=signed(5),
            passes=jnp.ceil(upper_half(6) * 3),
            early=signed(7),
            courtesy=signed(8),
            dawdling=0.3 * upper_half(9),
        )
