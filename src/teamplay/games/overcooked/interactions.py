"""What one interaction does, in plain Python. A `Kitchen` tabulates it for every case."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from teamplay.games.overcooked.pieces import (
    CONTENTS,
    DISH,
    NOTHING,
    ONION,
    POT_SIZE,
    RECIPES,
    SOUP,
    SUPPLIES,
    TOMATO,
    Recipe,
    Tile,
    kind_of,
    soup_of,
)

# fmt: off
EVENT_NAMES = (
    "drop_onion", "drop_tomato", "drop_dish", "drop_soup",
    "take_onion_counter", "take_onion_supply", "take_tomato_counter", "take_tomato_supply",
    "take_dish_counter", "take_dish_supply", "take_soup_counter", "useful_dish", "plate_soup",
    "pot_any", "pot_viable", "pot_optimal", "pot_ruin", "pot_useless", "pot_onion", "pot_tomato", "start_cook",
    "deliver", "deliver_two", "deliver_three", "deliver_worthless",
    "stay", "move", "idle_move", "idle_interact",
)
# fmt: on


class Stage(IntEnum):
    """How far the soup in a pot is. An empty pot, and any other tile, counts as idle."""

    IDLE = 0
    COOKING = 1
    READY = 2


class Deed(NamedTuple):
    there: int
    """The item on the tile afterwards."""
    held: int
    events: tuple[str, ...] = ()
    reward: float = 0.0


def interact(tile: Tile, stage: Stage, there: int, held: int, orders: Mapping[str, float], old_dynamics: bool) -> Deed:
    """A cook who holds `held` works on a tile that holds `there`."""
    if tile == Tile.POT:
        return _use_pot(stage, there, held, orders, old_dynamics)
    if tile == Tile.COUNTER and held and not there:
        return Deed(held, NOTHING, (f"drop_{kind_of(held)}",))
    if tile == Tile.COUNTER and there and not held:
        return Deed(NOTHING, there, (f"take_{kind_of(there)}_counter",))
    if tile in SUPPLIES and not held:
        return Deed(there, SUPPLIES[tile], (f"take_{kind_of(SUPPLIES[tile])}_supply",))
    if tile == Tile.WINDOW and held >= SOUP:
        recipe = CONTENTS[held]
        events = _true(
            deliver=True,
            deliver_two=recipe.size == 2,
            deliver_three=recipe.size == 3,
            deliver_worthless=recipe.name not in orders,
        )
        return Deed(there, NOTHING, events, orders.get(recipe.name, 0.0))
    return Deed(there, held, _true(idle_interact=not (tile == Tile.WINDOW and held)))


def _use_pot(stage: Stage, there: int, held: int, orders: Mapping[str, float], old_dynamics: bool) -> Deed:
    contents = CONTENTS[there]
    if stage == Stage.IDLE and held in (ONION, TOMATO) and contents.size < POT_SIZE:
        mixed = Recipe(contents.onions + (held == ONION), contents.tomatoes + (held == TOMATO))
        before, after = _best_reward(contents, orders), _best_reward(mixed, orders)
        events = _true(
            pot_any=True,
            pot_viable=after > 0,
            pot_optimal=after == before,
            pot_ruin=before > 0 and after == 0,
            pot_useless=before == 0,
            pot_onion=held == ONION,
            pot_tomato=held == TOMATO,
        )
        return Deed(soup_of(mixed), NOTHING, events)
    if stage == Stage.READY and held == DISH:
        return Deed(NOTHING, there, ("plate_soup",))
    return Deed(there, held, _true(start_cook=stage == Stage.IDLE and there >= SOUP and not (held or old_dynamics)))


def _best_reward(contents: Recipe, orders: Mapping[str, float]) -> float:
    return max(orders.get(recipe.name, 0.0) for recipe in RECIPES if recipe.contains(contents))


def _true(**conditions: bool) -> tuple[str, ...]:
    return tuple(name for name, holds in conditions.items() if holds)
