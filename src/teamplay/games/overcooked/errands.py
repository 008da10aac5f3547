"""Which station a scripted cook heads for. Every station gets a cost, in steps, and the cheapest wins."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.grid import UNREACHABLE, pick
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ITEM_COUNT, NOTHING, ONION, SOUP, SUPPLIES, TOMATO, Tile
from teamplay.games.overcooked.routes import SHORTEST, Routes
from teamplay.games.overcooked.rules import FIRST_FULL_SOUP, IDLE, State
from teamplay.games.overcooked.style import Style

# Tiers of cost: an errand in a later tier is run only when no earlier tier has one.
SPARE, PARK, LAST_RESORT, NEVER = 300.0, 600.0, 900.0, float(UNREACHABLE)
PATIENCE = 24
"""Steps that a ready soup may wait before the cook stops counting on its partner."""
# Costs in steps, rounded from a random search for the best scores on the built-in kitchens.
SHORTAGE_PULL = 2.0
STOCKING_UP = 7.0
DISH_PULL = 6.5
DISH_LEAD = 2.5
DISH_WAIT = 4.0
FULLER_POT_PULL = 15.0
START_PULL = 10.0
SOUP_PULL = 10.0


class Errand(NamedTuple):
    station: Int[Array, ""]
    wait: Int[Array, ""]
    """Steps until the station can be used, at least."""
    exists: Bool[Array, ""]
    keeps_off: Bool[Array, ""]
    """The cook waits for the partner to empty this pot, so it leaves the place in front of it free."""


def choose(kitchen: Kitchen, routes: Routes, state: State, style: Style, steps: Float[Array, " stations"]) -> Errand:
    """The errand of the cook that comes first in `state`, which is `steps` away from each station."""
    held, partner_held = state.held
    spot, partner_spot = spots = pick(routes.spots, state.cells)
    pots = len(kitchen.pots)
    items = pick(state.items, routes.stations).astype(jnp.int32)
    soups, items, tiles, hatches = items[:pots], items[pots:], routes.tiles[pots:], routes.hatches[pots:]
    reach = steps < UNREACHABLE
    bare = (tiles == Tile.COUNTER) & (items == NOTHING) & reach[pots:]
    has_partner = state.cells[1] != kitchen.off_map

    # A cook that reaches no pot works for all of them, through the hatches.
    supplier = ~reach[:pots].any()
    minded = reach[:pots] | supplier
    started = minded & (state.timers != IDLE)
    filling = minded & (state.timers == IDLE)
    favourite = jnp.minimum(style.favourite * len(routes.needs), len(routes.needs) - 1).astype(jnp.int32)
    recipe_rows = favourite * ITEM_COUNT + jnp.where(started, NOTHING, soups)
    needs = {kind: pick(routes.needs[..., kind - ONION].ravel(), recipe_rows) * minded for kind in (ONION, TOMATO)}
    to_start = filling & (soups != NOTHING) & (needs[ONION] + needs[TOMATO] == 0)

    # What the partner holds counts as brought, as long as it minds the same pots and lets no soup go cold.
    partner_reach = pick(routes.reach[:, :pots], partner_spot)
    soonest = jnp.where(started, state.timers, IDLE).min()
    trusted = (partner_reach & minded).any() & (supplier | (soonest > -PATIENCE))
    partner_faces = pick(kitchen.ahead.ravel(), state.cells[1] * 4 + state.facings[1])
    # In separate rooms, each cook takes the job that is shorter on its side.
    own_edge, partner_edge = pick(routes.serving_edge, spots)
    fills, plates = (trusted & ~supplier & longer for longer in (own_edge < partner_edge, own_edge > partner_edge))
    attended = fills | (trusted & ((partner_held == DISH) | (to_start & (kitchen.pots == partner_faces)).any()))

    def brought(kind: int) -> Array:
        return (trusted & (partner_held == kind)) + supplier * jnp.sum(hatches & (items == kind))

    needed = {kind: jnp.sum(need * filling) for kind, need in needs.items()}
    short = {kind: needed[kind] - brought(kind) for kind in needs} | {DISH: started.sum() - brought(DISH)}
    short_soon = {kind: need.sum() - brought(kind) for kind, need in needs.items()}
    free_hatches = jnp.sum(hatches & bare)
    may_stock_up = jnp.where(supplier, free_hatches > 1, attended & started.any())
    shortcuts = pick(routes.shortcuts[:, pots:], spot) & (style.passes > 0) & has_partner
    serves = (reach[pots:] & (tiles == Tile.WINDOW)).any()

    def fetch_cost(kind: int) -> Array:
        liking = style.tomato_first * (1 if kind == ONION else -1) + 3 * style.waiter + plates * SPARE / 2
        spare = (may_stock_up & (short_soon[kind] > 0)) | (~supplier & (needed[kind] > 0))
        urgent = liking - SHORTAGE_PULL * jnp.minimum(short[kind], 2)
        return jnp.where(short[kind] > 0, urgent, jnp.where(spare, liking + STOCKING_UP, NEVER))

    # Empty-handed: start a pot, or fetch something.
    latest = jnp.where(started, state.timers, -IDLE).max()
    dish_due = jnp.where(brought(DISH) > 0, latest, soonest) - DISH_LEAD - 6 * style.early
    dish_cost = jnp.clip(DISH_WAIT * dish_due, 0, SPARE / 3) - DISH_PULL - 3 * style.waiter + fills * PARK
    offered = items + np.array([SUPPLIES.get(tile, NOTHING) for tile in tiles])
    fetch = first_of(
        (hatches & supplier & (offered < SOUP), NEVER),
        (shortcuts & (offered < DISH), NEVER),
        (offered == ONION, fetch_cost(ONION)),
        (offered == TOMATO, fetch_cost(TOMATO)),
        ((offered == DISH) & (short[DISH] > 0), dish_cost),
        ((offered >= SOUP) & (serves | ~hatches), -SOUP_PULL),
    )
    # A supplier that took back something still wanted would only hand it over again.
    shortage = first_of(*((items == kind, count) for kind, count in (short | short_soon).items()), otherwise=-1)
    jammed = (free_hatches == 0) & bare.any() & (~supplier | (shortage < 0))
    fetch = first_of(
        ((fetch < NEVER) & (~supplier | (free_hatches > 0) | (offered >= SOUP)), fetch),
        (hatches & jnp.logical_or(jammed, bare), LAST_RESORT),
    )
    start = first_of((to_start, steps[:pots] - START_PULL))

    # Holding something: use it, pass it on, wait with it, or put it down.
    ingredient = (held == ONION) | (held == TOMATO)
    wanted = first_of((held == ONION, needs[ONION]), (held == TOMATO, needs[TOMATO]), otherwise=0)
    waits = jnp.clip(state.timers, 0, SPARE / 2)
    fullness = pick(np.array([recipe.size for recipe in CONTENTS]), soups)
    partner_steps = pick(routes.steps[SHORTEST, -1, :, :pots], partner_spot)
    taken = trusted & (partner_held == DISH) & (state.timers == soonest) & (partner_steps < steps[:pots])
    use_pot = first_of(
        (filling & (wanted > 0), -FULLER_POT_PULL * fullness),
        (started & (held == DISH) & ~taken, jnp.maximum(waits - steps[:pots], 0)),
        (started & (wanted > 0) & attended, SPARE + waits),
        (filling & ingredient & (soups < FIRST_FULL_SOUP), LAST_RESORT),
    )
    demand = first_of(
        (held == ONION, short_soon[ONION]),
        (held == TOMATO, short_soon[TOMATO]),
        (held == DISH, short[DISH]),
        otherwise=0,
    )
    hands_over = jnp.where(held >= SOUP, ~serves, supplier & (demand > 0))
    laid_out = jnp.sum(shortcuts & (items == held))
    passing = ~supplier & (laid_out < jnp.minimum(style.passes, jnp.sum(wanted * filling)))
    put = first_of(
        ((tiles == Tile.WINDOW) & (held >= SOUP), 0.0),
        (bare & hatches & hands_over, 0.0),
        (bare & shortcuts & passing, -SPARE / 10),
        (bare, np.where(hatches, PARK + SPARE / 2, PARK)),
    )

    empty_handed = held == NOTHING
    at_pots = jnp.where(empty_handed, start, use_pot) - 2 * style.pot_side * np.linspace(-1, 1, pots)
    elsewhere = jnp.where(empty_handed, fetch, put) - 2 * style.supply_side * np.linspace(-1, 1, len(tiles))
    costs = steps + jnp.concatenate([at_pots, elsewhere])
    station = jnp.argmin(costs)
    pot_waits = jnp.where(started, waits + ingredient * IDLE, 0)
    station_waits = jnp.concatenate([pot_waits, (empty_handed & bare) * IDLE]).astype(jnp.int32)
    wait, (own_room, partner_room) = pick(station_waits, station), pick(routes.rooms, spots)
    return Errand(station, wait, costs.min() < NEVER / 2, ingredient & (wait > 0) & (own_room == partner_room))


def first_of(*cases: tuple[Array | np.ndarray, Array | np.ndarray | float], otherwise: Array | float = NEVER) -> Array:
    """The value of the first case that holds."""
    value = jnp.asarray(otherwise)
    for holds, then in reversed(cases):
        value = jnp.where(holds, then, value)
    return value
