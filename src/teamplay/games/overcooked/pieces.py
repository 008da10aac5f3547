"""The numbering of tiles, items and recipes, which states, tables and observations share."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Tile(IntEnum):
    NOWHERE = 0
    FLOOR = 1
    COUNTER = 2
    POT = 3
    WINDOW = 4
    ONIONS = 5
    TOMATOES = 6
    DISHES = 7


class Recipe(NamedTuple):
    onions: int
    tomatoes: int

    @property
    def size(self) -> int:
        return self.onions + self.tomatoes

    @property
    def name(self) -> str:
        return "O" * self.onions + "T" * self.tomatoes

    def contains(self, part: "Recipe") -> bool:
        return self.onions >= part.onions and self.tomatoes >= part.tomatoes


POT_SIZE = 3
RECIPES = tuple(Recipe(size - tomatoes, tomatoes) for size in range(1, POT_SIZE + 1) for tomatoes in range(size + 1))

NOTHING, ONION, TOMATO, DISH, SOUP = range(5)
"""Items. `SOUP + n` is a soup of `RECIPES[n]`."""
ITEM_COUNT = SOUP + len(RECIPES)
KINDS = ("nothing", "onion", "tomato", "dish", "soup")
CONTENTS = (Recipe(0, 0),) * SOUP + RECIPES
"""What each item has in it."""
SUPPLIES = {Tile.ONIONS: ONION, Tile.TOMATOES: TOMATO, Tile.DISHES: DISH}


def soup_of(recipe: Recipe) -> int:
    return SOUP + RECIPES.index(recipe)


def kind_of(item: int) -> str:
    return KINDS[min(item, SOUP)]


def by_item(per_recipe: tuple[float, ...], dtype: type[np.generic]) -> np.ndarray:
    """A table over items from one over recipes, with 0 for whatever is not a soup."""
    return np.array((0,) * SOUP + per_recipe, dtype)
