"""One step of the kitchen: interactions, movement, orders, cooking."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int, PRNGKeyArray

from teamplay.games.burrito import interactions
from teamplay.games.burrito.contents import CONTENTS, HATCH, look_up, per_content
from teamplay.games.burrito.kitchen import ACTIONS, INTERACT, NORTH, STAY, Kitchen
from teamplay.games.burrito.orders import Orders, count_down, deliver, opening_orders

MAX_PILE = 4
AGES = per_content(lambda content: content.edible)
BURNS = per_content(lambda content: content.burning)


class State(NamedTuple):
    time: Int[Array, ""]
    cells: Int[Array, " seats"]
    facing: Int[Array, " seats"]
    """Numbered like the actions."""
    held: Int[Array, " seats"]
    """Positions in `ITEMS`."""
    contents: Int[Array, " slots"]
    """Positions in `CONTENTS`."""
    pile: Int[Array, ""]
    """Dirty plates that wait at the hatch."""
    orders: Orders


class Report(NamedTuple):
    pay: Int[Array, ""]
    """For the team."""
    event_sets: Int[Array, " seats"]
    """Rows of the interaction tables' `events`."""
    events: Bool[Array, "seats events"]
    burning: Int[Array, ""]


def start(kitchen: Kitchen, key: PRNGKeyArray | None) -> State:
    """The layout's own start, or with a `key` the cooks on two random floor cells."""
    cells, facing = jnp.asarray(kitchen.starts), kitchen.start_facing
    if key is not None:
        count = len(kitchen.floor)
        first, offset = jax.random.randint(key, (2,), jnp.array([0, 1]), count)
        cells, facing = look_up(kitchen.floor, jnp.stack([first, (first + offset) % count])), NORTH
    contents = jnp.asarray(kitchen.start_numbers[kitchen.slots])
    empty_hands = jnp.zeros(2, jnp.int32)
    return State(jnp.int32(0), cells, empty_hands + facing, empty_hands, contents, jnp.int32(0), opening_orders())


def with_pile(contents: Array, pile: Array) -> Array:
    """`contents` with hatches marked as stocked while dirty plates wait. No observation shows this."""
    return contents + ((contents == HATCH) & (pile > 0))


def _move(kitchen: Kitchen, cells: Array, actions: Array, winner: Array) -> Array:
    wanted = look_up(kitchen.wanted.ravel(), cells * len(ACTIONS) + actions)
    exchange = (wanted[0] == cells[1]) & (wanted[1] == cells[0])
    occupied = (wanted[0] == cells[0]) | (wanted[1] == cells[1])
    stopped = exchange | ((wanted[0] == wanted[1]) & (occupied | (winner != np.arange(2))))
    return jnp.where(stopped, cells, wanted)


def step(kitchen: Kitchen, state: State, actions: Array, winner: Array) -> tuple[State, Report]:
    """`winner` is the cook that gets an empty cell which both step into."""
    tables, slots = interactions.tables(), np.arange(len(kitchen.slots), dtype=np.int32)
    faced = look_up(kitchen.slot_of[kitchen.ahead].ravel(), state.cells * len(ACTIONS) + state.facing)
    contents, pile, orders, cancelled = state.contents, state.pile, state.orders, jnp.int32(0)
    per_cook = []
    for seat in range(2):
        acts = (actions[seat] == INTERACT) & (faced[seat] < len(slots)) & (cancelled == 0)
        # Content 0 is the floor, where an interaction does nothing.
        before = with_pile(look_up(contents, faced[seat]), pile) * acts
        result = look_up(tables.results, state.held[seat] * len(CONTENTS) + before)
        held, after, event_set, served, pile_change, cancelled = result
        contents = jnp.where(acts & (faced[seat] == slots), after, contents)
        pile = jnp.minimum(pile + pile_change, MAX_PILE)
        orders, delivery = deliver(orders, served, state.time)
        per_cook.append((held, event_set, *delivery))
    held, event_sets, pay, listed, first = (jnp.stack(values) for values in zip(*per_cook, strict=True))

    names = np.array(interactions.EVENTS)
    events = look_up(tables.events, event_sets)
    events |= (listed[:, None] & (names == "deliver_listed")) | (first[:, None] & (names == "deliver_first"))

    time, stoves = state.time + 1, kitchen.slots_of("grill", "pot")
    food = contents[stoves]
    contents = jnp.concatenate([food + look_up(AGES, food), contents[stoves.stop :]])
    cells, facing = _move(kitchen, state.cells, actions, winner), jnp.where(actions < STAY, actions, state.facing)
    report = Report(pay.sum(), event_sets, events, look_up(BURNS, food).sum())
    return State(time, cells, facing, held, contents, pile, count_down(orders, time)), report
