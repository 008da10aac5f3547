"""The scripted cook. It has no memory: each step it weighs the job that every slot offers, and heads for the best."""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from teamplay.games.burrito import jobs
from teamplay.games.burrito.contents import (
    BURRITOS,
    CONTENTS,
    COOKED,
    CUT,
    DIRTY_PLATES,
    DISPENSERS,
    ITEMS,
    PLATES,
    READY_AGE,
    look_up,
    per_content,
    with_part,
)
from teamplay.games.burrito.habits import Habits
from teamplay.games.burrito.jobs import CARRY_ON, NEVER, Job
from teamplay.games.burrito.kitchen import Kitchen
from teamplay.games.burrito.routes import NO_WAY, SURE, routes_of
from teamplay.games.burrito.rules import State, with_pile
from teamplay.games.protocol import Seat

ACCEPTING = 15.0
"""The least worth of clearing a counter between two rooms of what the partner has passed."""
ITEM_IN = per_content(lambda content: ITEMS.index(content.item) if content.item in ITEMS else 0)


def _next_stations(item: str) -> set[str]:
    """Where `item` can be taken a stage further."""
    if item in PLATES:
        sources = {"S": "grill", "R": "pot", "T": "tortilla"}
        return {station for part, station in sources.items() if with_part(item, part)} or {"window"}
    if item in COOKED:
        return {COOKED[item].partition("_")[0]}
    if item in CUT or item in DIRTY_PLATES:
        return {"board" if item in CUT else "sink"}
    return {"grill", "pot"} if item == "extinguisher" else {"bin"}


@cache
def _usable(kitchen: Kitchen) -> Bool[np.ndarray, "places items"]:
    """Whether a cook can walk to a station that takes the item further."""
    in_reach = [set(kitchen.stations[slots]) for slots in routes_of(kitchen).reachable]
    return np.array([[bool(_next_stations(item) & stations) for item in ITEMS] for stations in in_reach])


def _with_passing(
    kitchen: Kitchen, worth: Array, job: Array, item: Array, between: Array, cells: Array, held: Array
) -> Float[Array, " slots"]:
    """`worth` for cooks in two rooms: what only the partner can use goes over the counters `between` them."""
    mine, theirs = look_up(_usable(kitchen), look_up(routes_of(kitchen).place_of, cells))
    outbound = ~mine & theirs
    # A counter with something for this cook is open too: swapping means that two full counters never jam.
    is_open = between & ~(look_up(outbound, item) & (item != 0))
    fetched = jnp.where(job == Job.TAKE_CUT, item, job)
    pointless = (fetched < Job.NONE) & ~look_up(mine | (theirs & is_open.any()), fetched)
    taking = jnp.where(is_open & (item != 0), jnp.maximum(worth, ACCEPTING), NEVER)
    giving = jnp.where(is_open & look_up(outbound, held), CARRY_ON, NEVER)
    return jnp.where(between, jnp.where(held == 0, taking, giving), jnp.where(pointless, NEVER, worth))


def script(kitchen: Kitchen, state: State, seat: Seat, habits: Habits) -> Float[Array, " actions"]:
    routes, kinds = routes_of(kitchen), state.orders.kinds
    cells, facings, held = (jnp.where(seat == 0, pair, pair[::-1]) for pair in (state.cells, state.facing, state.held))
    direct, partners = (routes.to_slots(cells[cook], facings[cook], kitchen.off_map) for cook in range(2))
    around = routes.to_slots(cells[0], facings[0], cells[1])
    reachable, counter = direct < NO_WAY, kitchen.stations == "counter"
    divided = (routes.reachable[:-1] != routes.reachable[0]).any()
    between = counter & reachable & (partners < NO_WAY) & (reachable != (partners < NO_WAY)).any() & divided

    # Nothing counts that no cook can get at, or that lies where the partner stands in front of it.
    screened = reachable & (around == NO_WAY) & (partners <= 1)
    contents = with_pile(state.contents, state.pile) * (~(counter & screened) & (reachable | (partners < NO_WAY)))
    item = look_up(ITEM_IN, contents)
    stray = counter & ~between & look_up(jobs.is_one_of(*DISPENSERS), item)
    stock = jobs.take_stock(contents * ~stray, held)
    job = look_up(jobs.job_table(), held[0] * len(CONTENTS) + contents)
    worth = look_up(jobs.worths(stock, contents[kitchen.slots_of("grill", "pot")], kinds, held, habits), job)
    if divided:
        worth = _with_passing(kitchen, worth, job, item, between, cells, held[0])

    # A walking partner soon moves on, so it adds little to a walk; otherwise plans would change as it passes.
    walk = jnp.minimum(around, direct + jnp.where(screened, 20, 4))
    age = look_up(jobs.AGE_OF, contents)
    rivalled = (held == 0).all() & (partners < direct + (seat == 1))
    rows, columns = np.divmod(kitchen.slots, kitchen.columns)
    leaning = habits.east * (columns / kitchen.columns) + habits.south * (rows / kitchen.rows)
    merit = worth - jnp.maximum(walk, READY_AGE - age) + age / 40 - habits.deference * rivalled + leaning
    merit = jnp.where(reachable, merit, NEVER)
    slot = jnp.argmax(merit)

    # Serving out of turn ends the streak, so dither while the partner carries the filling that is due first.
    is_first = look_up(jobs.FILLING_OF, held) == kinds[0]
    out_of_turn = look_up(jobs.is_one_of(*BURRITOS), held[0]) & ~is_first[0] & is_first[1]
    reluctance = jnp.where(look_up(age, slot) < READY_AGE, SURE, 3.0 * out_of_turn)
    return routes.logits(cells, facings, slot, merit.max() < NEVER / 2, reluctance, habits)
