"""The queue of orders: deliveries, tips and expiry. Nothing in it is random."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Int

from teamplay.games.burrito.contents import look_up

NO_ORDER, STEAK, MUSHROOM = range(3)
CYCLE = np.array([{"S": STEAK, "M": MUSHROOM}[kind] for kind in "SMMMSSMSMSMSM"], np.int32)
MAX_ORDERS = 4
PLACES = np.arange(MAX_ORDERS, dtype=np.int32)
ORDER_STEPS = 600
THIRD_ORDER_AFTER, FOURTH_ORDER_AFTER = 550, 700
PRICE = 80


class Orders(NamedTuple):
    kinds: Int[Array, " orders"]
    """Oldest first, then `NO_ORDER` in the unused places."""
    due: Int[Array, " orders"]
    """The step at which each order expires."""
    cursor: Int[Array, ""]
    """The place in `CYCLE` of the latest order."""
    streak: Int[Array, ""]
    """Deliveries in a row that met the oldest order."""


class Delivery(NamedTuple):
    pay: Int[Array, ""]
    listed: Bool[Array, ""]
    first: Bool[Array, ""]


def opening_orders() -> Orders:
    kinds, due = [STEAK, MUSHROOM, NO_ORDER, NO_ORDER], [ORDER_STEPS, ORDER_STEPS, 0, 0]
    return Orders(jnp.array(kinds, jnp.int32), jnp.array(due, jnp.int32), jnp.int32(0), jnp.int32(0))


def _length(time: Array) -> Array:
    return 2 + (time > THIRD_ORDER_AFTER).astype(jnp.int32) + (time > FOURTH_ORDER_AFTER).astype(jnp.int32)


def _renew(orders: Orders, source: ArrayLike, kept: Array, time: Array) -> Orders:
    """Fill the first `kept` places from the places `source`, and draw new orders for the rest of the queue."""
    length = _length(time)
    drawn = jnp.where(length > PLACES, look_up(np.tile(CYCLE, 2), orders.cursor + 1 + PLACES - kept), NO_ORDER)
    kinds = jnp.where(kept > PLACES, look_up(orders.kinds, source), drawn)
    due = jnp.where(kept > PLACES, look_up(orders.due, source), (time + ORDER_STEPS) * (length > PLACES))
    return Orders(kinds, due, (orders.cursor + length - kept) % len(CYCLE), orders.streak)


def deliver(orders: Orders, kind: Array, time: Array) -> tuple[Orders, Delivery]:
    """Hand in a burrito of `kind` during the step that starts at `time`. `NO_ORDER` changes nothing."""
    served = kind != NO_ORDER
    place = jnp.min(jnp.where(served & (orders.kinds == kind), PLACES, MAX_ORDERS))
    listed, first = place < MAX_ORDERS, place == 0
    streak = jnp.where(served, (orders.streak + 1) * first, orders.streak)
    left = look_up(orders.due, place) - time
    tip = jnp.where(left >= 396, 8, jnp.where(left >= 198, 5, 3))
    multiplier = jnp.where(streak >= 5, 5, jnp.where(streak >= 2, 2, 1))
    renewed = _renew(orders._replace(streak=streak), PLACES + (place <= PLACES), _length(time) - listed, time)
    return renewed, Delivery((PRICE + multiplier * tip) * listed, listed, first)


def count_down(orders: Orders, time: Array) -> Orders:
    """The queue once the clock has reached `time`. The oldest orders are always the first to expire."""
    expired = jnp.sum((orders.kinds != NO_ORDER) & (orders.due <= time))
    orders = orders._replace(streak=orders.streak * (expired == 0))
    return _renew(orders, PLACES + expired, _length(time - 1) - expired, time)
