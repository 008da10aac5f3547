"""What a scripted cook knows of a kitchen before play: how far every station is, and what each pot needs."""

from functools import cache

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage

from teamplay.games.grid import UNREACHABLE
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import CONTENTS, POT_SIZE, RECIPES, Recipe, Tile

CLOCKWISE, ANTICLOCKWISE, SHORTEST = range(3)
"""Habits of walking round an island. Two cooks with the same one of the first two seldom meet head on."""
AGAINST_HABIT = 2
"""What a step against the habit counts as."""
MAX_FLOOR_FOR_DETOURS = 80
"""The table of ways round the partner grows with the square of the floor, so larger kitchens go without."""
LEFT_OF, RIGHT_OF = [3, 2, 0, 1], [2, 3, 1, 0]
SOUP_CHORES = 2
"""Plating and serving take about as long as fetching this many ingredients."""


class Routes:
    """A station is a pot, or any other tile beside the floor; pots come first. A spot is a floor cell's number."""

    def __init__(self, kitchen: Kitchen) -> None:
        others = np.setdiff1d(kitchen.ahead[kitchen.floor], [*kitchen.floor, *kitchen.pots])
        self.stations = np.concatenate([kitchen.pots, others]).astype(np.int32)
        self.tiles = kitchen.tiles[self.stations]
        self.nowhere = len(kitchen.floor)
        self.spots = np.full(len(kitchen.tiles), self.nowhere, np.int32)
        self.spots[kitchen.floor] = np.arange(self.nowhere)
        cells = np.append(kitchen.floor, kitchen.off_map)
        self.ahead = kitchen.ahead[cells]
        self.next_spots = self.spots[kitchen.targets[cells, :4]]
        self.step_costs = self._step_costs(kitchen)
        """By habit, spot and direction."""

        obstacles = np.arange(self.nowhere + 1)[-1 if self.nowhere > MAX_FLOOR_FOR_DETOURS else 0 :]
        self.obstacle_rows = np.maximum(self.spots - obstacles[0], 0)
        self.steps = np.stack([self._steps(costs, obstacles) for costs in self.step_costs])
        """By habit, obstacle row and spot: moves until a cook faces each station. The last row has no obstacle."""

        plain = self.steps[SHORTEST, -1].astype(np.int32)
        self.reach = plain < UNREACHABLE
        first, second = self.reach[self.spots[list(kitchen.layout.starts)]]
        self.hatches = (self.tiles == Tile.COUNTER) & first & second & ~np.array_equal(first, second)
        """The counters between two rooms."""
        self.rooms = np.unique(self.reach, axis=0, return_inverse=True)[1].astype(np.int32)
        """By spot. Spots in one room reach the same stations."""
        self.shortcuts = self._shortcuts(plain)
        self.serving_edge = self._serving_edge(plain)
        """By spot: how many steps shorter the way from pot to window is than that from an ingredient to a pot."""
        self.needs = _needs(kitchen)
        """By favourite order and a pot's contents: the onions and tomatoes still to go in."""

    def _step_costs(self, kitchen: Kitchen) -> Float[np.ndarray, "habits spots 4"]:
        blocks, _ = ndimage.label(kitchen.layout.tiles != Tile.FLOOR, np.ones((3, 3)))
        island = np.append((blocks > 0) & (blocks != blocks[0, 0]), False)[self.ahead]
        directions = np.arange(4)

        def passes(side: list[int]) -> Bool[np.ndarray, "spots 4"]:
            return island[:, side] | island[self.next_spots, np.array(side)[directions]]

        walks = self.next_spots != np.arange(self.nowhere + 1)[:, None]
        left, right = passes(LEFT_OF) & walks, passes(RIGHT_OF) & walks
        return np.where([left & ~right, right & ~left, np.zeros_like(left)], AGAINST_HABIT, 1).astype(np.float32)

    def _steps(self, costs: np.ndarray, obstacles: np.ndarray) -> Float[np.ndarray, "obstacles spots stations"]:
        """Bellman's iteration. A move that ends facing the station saves the turn."""
        arrives = self.ahead[self.next_spots, np.arange(4), None] == self.stations
        barred = self.next_spots[..., None] == obstacles[:, None, None, None]
        costs = np.where(barred, UNREACHABLE, costs[..., None]).astype(np.float32)
        steps = np.full((len(obstacles), self.nowhere + 1, len(self.stations)), UNREACHABLE, np.float32)
        while True:
            fewer = np.minimum(steps, (costs + steps[:, self.next_spots] * ~arrives).min(axis=2))
            if np.array_equal(fewer, steps):
                return steps
            steps = fewer

    def _shortcuts(self, steps: np.ndarray) -> Bool[np.ndarray, "spots stations"]:
        """Counters over which an ingredient gets from a spot to a pot sooner than on foot."""
        to_pot = steps[:, self.tiles == Tile.POT].min(axis=1, keepdims=True)
        beside = (self.ahead[..., None] == self.stations).any(axis=1)
        onward = np.where(beside, to_pot, UNREACHABLE).min(axis=0)
        return (self.tiles == Tile.COUNTER) & (steps + onward < to_pot)

    def _serving_edge(self, steps: np.ndarray) -> Int[np.ndarray, " spots"]:
        at_pot = np.isin(self.ahead, self.stations[self.tiles == Tile.POT]).any(axis=1)
        same_room = self.rooms[:, None] == self.rooms[at_pot]

        def from_pot(*tiles: Tile) -> np.ndarray:
            nearest = steps[at_pot][:, np.isin(self.tiles, tiles)].min(axis=1, initial=UNREACHABLE)
            return np.where(same_room, nearest, UNREACHABLE).min(axis=1, initial=UNREACHABLE)

        return (from_pot(Tile.ONIONS, Tile.TOMATOES) - from_pot(Tile.WINDOW)).astype(np.int32)


@cache
def routes_of(kitchen: Kitchen) -> Routes:
    return Routes(kitchen)


def _needs(kitchen: Kitchen) -> Int[np.ndarray, "orders items 2"]:
    """Favourites are ranked by pay for the work, best first. A pot that cannot become one becomes the best it can."""
    stocked = np.isin([Tile.ONIONS, Tile.TOMATOES], kitchen.tiles)
    pays = dict(zip(RECIPES, kitchen.layout.rewards, strict=True))
    ranked = sorted(
        (recipe for recipe in RECIPES if pays[recipe] > 0 and not np.any(recipe * ~stocked)),
        key=lambda recipe: -pays[recipe] / (recipe.size + SOUP_CHORES),
    )

    def missing(contents: Recipe, favourites: list[Recipe]) -> np.ndarray:
        for goal in (*favourites, *ranked):
            if goal.contains(contents):
                return np.subtract(goal, contents)
        # A spoiled pot is cleared by cooking it, which under the old dynamics means filling it with anything.
        return stocked * (kitchen.old_dynamics and 0 < contents.size < POT_SIZE)

    choices = [[recipe] for recipe in ranked] or [[]]
    return np.array([[missing(contents, choice) for contents in CONTENTS] for choice in choices], np.int32)
