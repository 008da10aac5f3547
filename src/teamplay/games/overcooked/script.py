"""The scripted cook: it picks an errand, walks there, and sorts out who gives way.

It has no memory, but its facing tells it where it came from: a cook with its back to the short way is on a detour.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from teamplay.games.grid import UNREACHABLE, pick
from teamplay.games.overcooked import errands
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.routes import SHORTEST, Routes, routes_of
from teamplay.games.overcooked.rules import ACTION_NAMES, INTERACT, STAY, State
from teamplay.games.overcooked.style import Style
from teamplay.games.protocol import Seat

DIRECTIONS = np.arange(4)
BEHIND = np.array([1, 0, 3, 2])
STAYING, INTERACTING = np.eye(len(ACTION_NAMES), dtype=np.float32)[[STAY, INTERACT]]
SLIP = 1e-4
"""The least chance of any action, which keeps logits finite."""
# Chances of giving way in one step.
WITH_PRIORITY = 0.2
WITHOUT_PRIORITY = 0.85
QUEUEING = 0.04
FOLLOWING = 0.01
SIDESTEP = 0.85
PUSHED = 0.6
# In steps.
SHORT_DETOUR = 7
OCCUPIED = 7.5
SHORT_WAIT = 4


def logits(kitchen: Kitchen, state: State, seat: Seat, numbers: Float[Array, " style"]) -> Float[Array, " actions"]:
    routes, style = routes_of(kitchen), Style.of(numbers)

    def own_first(pair: Array) -> Array:
        return jnp.where(seat == 0, pair, pair[::-1])

    state = state._replace(cells=own_first(state.cells), facings=own_first(state.facings), held=own_first(state.held))
    style = style._replace(habit=jnp.where(state.cells[1] == kitchen.off_map, SHORTEST, style.habit))
    chances = _chances(kitchen, routes, state, style)
    return jnp.log(chances + style.dawdling * (STAYING - chances) + SLIP)


def _chances(kitchen: Kitchen, routes: Routes, state: State, style: Style) -> Float[Array, " actions"]:
    spot, partner_spot = pick(routes.spots, state.cells)
    facing, partner_facing = state.facings
    _, obstacles, spots, stations = routes.steps.shape
    clear = (style.habit * obstacles + obstacles - 1) * spots
    barred = (style.habit * obstacles + pick(routes.obstacle_rows, state.cells[1])) * spots
    table = routes.steps.reshape(-1, stations)
    faced, partner_faced = pick(kitchen.ahead.ravel(), state.cells * 4 + state.facings)

    steps = pick(table, clear + spot)
    steps = jnp.where(routes.stations == faced, 0, jnp.minimum(pick(table, barred + spot), steps + OCCUPIED))
    errand = errands.choose(kitchen, routes, state, style, steps)
    goal = pick(routes.stations, errand.station)

    # How far the goal is by way of each move: if the partner were not there, and round it.
    next_spots = pick(routes.next_spots, spot)
    step_costs = pick(routes.step_costs.reshape(-1, 4), style.habit * spots + spot)
    arrives = pick(routes.ahead.ravel(), next_spots * 4 + DIRECTIONS) == goal
    walks, bumps = next_spots != spot, next_spots == partner_spot

    def by_way_of(row: Array) -> Array:
        onward = pick(table.ravel(), (row + next_spots) * stations + errand.station)
        return jnp.where(arrives, step_costs, jnp.where(walks, step_costs + onward, UNREACHABLE))

    direct, around = by_way_of(clear), jnp.where(bumps, UNREACHABLE, by_way_of(barred))
    detour = around.min() - direct.min()
    has_detour = around.min() < UNREACHABLE
    best = jnp.where(detour == 0, around, direct) == direct.min()
    # Backing off, a cook steps out of the partner's line if it can.
    room = walks & ~bumps
    aside = room & (partner_facing != DIRECTIONS)
    back_off = _any_of(aside | (room & ~aside.any()))

    pushed = partner_faced == state.cells[0]
    partner_walks = pick(routes.spots, partner_faced) != routes.nowhere
    blocked = (best & bumps).any()
    contested = (faced == partner_faced) & (best & walks & (facing == DIRECTIONS)).any()
    turned_back = (best & walks & (facing == BEHIND)).any() & (detour > 0) & (has_detour | pushed)
    own_cost, partner_cost = pick(
        routes.step_costs.ravel(), (style.habit * spots + jnp.stack([spot, partner_spot])) * 4 + state.facings
    )
    has_priority = own_cost * 4 + facing < partner_cost * 4 + partner_facing
    gives_way = jnp.where(
        contested | (blocked & pushed),
        jnp.where(has_priority, WITH_PRIORITY, WITHOUT_PRIORITY),
        blocked * jnp.where(detour <= SHORT_DETOUR, SIDESTEP, jnp.where(partner_walks, FOLLOWING, QUEUEING)),
    )
    gives_way = jnp.where(turned_back, 1.0, gives_way ** (1 - style.courtesy / 2))
    giving_way = jnp.where(
        contested & ((detour <= SHORT_DETOUR) | ~has_detour),
        STAYING,
        jnp.where(has_detour, _any_of(around == around.min()), back_off),
    )
    walking = _mix(_any_of(best), giving_way, gives_way)

    in_front = (pick(routes.ahead, spot) == goal).any()
    nearly_there = (best & (pick(routes.ahead, next_spots) == goal).any(axis=1)).any()
    waiting = _mix(STAYING, back_off, PUSHED * (pushed & ((errand.wait > SHORT_WAIT) | ~errand.exists)))
    return errands.first_of(
        (~errand.exists, waiting),
        (errand.keeps_off & in_front, back_off),
        (errand.keeps_off & nearly_there, waiting),
        ((faced == goal) & (errand.wait > 0), waiting),
        (faced == goal, INTERACTING),
        otherwise=walking,
    )


def _any_of(directions: Bool[Array, "4"]) -> Float[Array, " actions"]:
    """Even chances of `directions`; staying if there is none."""
    chosen = jnp.concatenate([directions, ~directions.any()[None], jnp.zeros(1, bool)]).astype(jnp.float32)
    return chosen / chosen.sum()


def _mix(usual: Array | np.ndarray, other: Array, chance: Array) -> Array:
    return usual + chance * (other - usual)
