"""One step of Overcooked: interactions, then movement, then cooking."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, UInt8, UInt32

from teamplay.games.grid import pick
from teamplay.games.overcooked.interactions import EVENT_NAMES, Stage
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ITEM_COUNT, NOTHING, POT_SIZE, Recipe, soup_of

ACTION_NAMES = ("north", "south", "east", "west", "stay", "interact")
NORTH, SOUTH, EAST, WEST, STAY, INTERACT = range(len(ACTION_NAMES))
IDLE = 1 << 20
"""The timer of a pot that has not been started."""
FIRST_FULL_SOUP = soup_of(Recipe(POT_SIZE, 0))
assert all(recipe.size == POT_SIZE for recipe in CONTENTS[FIRST_FULL_SOUP:])


class State(NamedTuple):
    time: Int[Array, ""]
    cells: Int[Array, " seats"]
    facings: Int[Array, " seats"]
    held: Int[Array, " seats"]
    items: UInt8[Array, " cells"]
    """What lies on each counter and in each pot. The last entry, for off the map, stays `NOTHING`."""
    timers: Int[Array, " pots"]
    """`IDLE`, or the steps until the soup is ready. It goes on falling while a ready soup waits."""


def opening(kitchen: Kitchen) -> State:
    return State(
        time=jnp.zeros((), jnp.int32),
        cells=jnp.array(kitchen.layout.starts, jnp.int32),
        facings=jnp.full(2, NORTH, jnp.int32),
        held=jnp.full(2, NOTHING, jnp.int32),
        items=jnp.full(kitchen.off_map + 1, NOTHING, jnp.uint8),
        timers=jnp.full(len(kitchen.pots), IDLE, jnp.int32),
    )


def pot_contents(kitchen: Kitchen, state: State) -> Int[Array, " pots"]:
    return pick(state.items, kitchen.pots).astype(jnp.int32)


def advance(
    kitchen: Kitchen, state: State, actions: Int[Array, " seats"]
) -> tuple[State, Float[Array, ""], Bool[Array, "seats events"]]:
    """The next state, the team's reward and each cook's events."""
    present = state.cells != kitchen.off_map
    actions = jnp.where(present & (actions >= 0) & (actions <= INTERACT), actions, STAY)
    soups = pot_contents(kitchen, state)
    # The original counts pots once, before either cook acts, and overlooks those that are full but idle.
    active_pots = jnp.sum((state.timers != IDLE) | ((soups != NOTHING) & (soups < FIRST_FULL_SOUP)))
    state, first_reward, first_events = _interact(kitchen, state, 0, actions[0] == INTERACT, active_pots)
    state, second_reward, second_events = _interact(kitchen, state, 1, actions[1] == INTERACT, active_pots)

    moved = _move(kitchen, state, actions)
    unchanged = (moved.cells == state.cells) & (moved.facings == state.facings)
    events = (
        jnp.stack([first_events, second_events])
        + _flag("stay", present & (actions == STAY))
        + _flag("move", actions < STAY)
        + _flag("idle_move", (actions < STAY) & unchanged)
    )
    bits = np.uint32(1) << np.arange(len(EVENT_NAMES), dtype=np.uint32)
    return _cook(kitchen, moved), first_reward + second_reward, events[:, None] & bits != 0


def shaping(kitchen: Kitchen, events: Bool[Array, "seats events"]) -> Float[Array, " seats"]:
    potted, useful_dish, plated = (
        amount * events[:, EVENT_NAMES.index(name)].astype(jnp.float32)
        for name, amount in zip(("pot_any", "useful_dish", "plate_soup"), kitchen.layout.shaping, strict=True)
    )
    return potted + useful_dish + plated


def _flag(event: str, fired: Array) -> UInt32[Array, "..."]:
    return fired.astype(jnp.uint32) * np.uint32(1 << EVENT_NAMES.index(event))


def _fired(event: str, events: UInt32[Array, "..."]) -> Array:
    return events & np.uint32(1 << EVENT_NAMES.index(event)) != 0


def _interact(
    kitchen: Kitchen, state: State, seat: int, chosen: Bool[Array, ""], active_pots: Int[Array, ""]
) -> tuple[State, Float[Array, ""], UInt32[Array, ""]]:
    faced = pick(kitchen.ahead.ravel(), state.cells[seat] * 4 + state.facings[seat])
    cell = jnp.where(chosen, faced, kitchen.off_map)
    at_pot = kitchen.pots == cell
    stage = jnp.sum(at_pot & (state.timers != IDLE)) + jnp.sum(at_pot & (state.timers <= 0))
    there = pick(state.items, cell).astype(jnp.int32)
    case = ((pick(kitchen.tiles, cell) * len(Stage) + stage) * ITEM_COUNT + there) * ITEM_COUNT + state.held[seat]
    left, held, events, reward = (pick(table, case) for table in kitchen.deeds)
    events = events * chosen.astype(jnp.uint32)

    dish_is_useful = ~jnp.any(state.items == DISH) & (jnp.sum(state.held == DISH) < active_pots)
    timers = jnp.where(at_pot & _fired("start_cook", events), pick(kitchen.cook_times, there), state.timers)
    # Selecting over all cells is several times faster than a batched scatter.
    state = state._replace(
        held=jnp.where(np.arange(2) == seat, held, state.held),
        items=jnp.where(np.arange(len(state.items)) == cell, left.astype(jnp.uint8), state.items),
        timers=jnp.where(at_pot & (left == NOTHING), IDLE, timers),
    )
    return state, reward, events + _flag("useful_dish", _fired("take_dish_supply", events) & dish_is_useful)


def _move(kitchen: Kitchen, state: State, actions: Int[Array, " seats"]) -> State:
    targets = pick(kitchen.targets.ravel(), state.cells * len(ACTION_NAMES) + actions)
    collide = (targets[0] == targets[1]) | ((targets[0] == state.cells[1]) & (targets[1] == state.cells[0]))
    return state._replace(
        cells=jnp.where(collide, state.cells, targets), facings=jnp.where(actions < STAY, actions, state.facings)
    )


def _cook(kitchen: Kitchen, state: State) -> State:
    timers = state.timers
    if kitchen.old_dynamics:
        soups = pot_contents(kitchen, state)
        timers = jnp.where((timers == IDLE) & (soups >= FIRST_FULL_SOUP), pick(kitchen.cook_times, soups), timers)
    return state._replace(time=state.time + 1, timers=jnp.where(timers == IDLE, IDLE, timers - 1))
