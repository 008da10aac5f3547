"""The picture of a state: the orders and the clock above the kitchen, and shade where cooks cannot see."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool

from teamplay.games import kitchen_art as art
from teamplay.games.drawing import Artwork, Drawing, Polygon, Sprite, ellipse, layers, place
from teamplay.games.grid import pick
from teamplay.games.overcooked.kitchen import Kitchen
from teamplay.games.overcooked.pieces import KINDS, RECIPES, SOUP, Recipe, Tile
from teamplay.games.overcooked.rules import IDLE, State, pot_contents

HEADER = 1.1
TICKET_PITCH = 1.0
ONION = (
    Polygon("#b9822b", ((-0.1, -0.14), (0, -0.36), (0.1, -0.14))),
    ellipse("#b9822b", 0, 0.03, 0.26, 0.24),
    ellipse("#f3cf6b", 0, 0.03, 0.23, 0.21),
    ellipse("#dca943", 0, 0.03, 0.13, 0.21),
    ellipse("#f9e29b", 0, 0.03, 0.1, 0.21),
)
TOMATO = (
    ellipse("#9e1f24", 0, 0.02, 0.26, 0.24),
    ellipse("#e5383b", 0, 0.02, 0.23, 0.21),
    ellipse("#ff9a8f", -0.11, 0, 0.04, 0.06),
    Polygon(
        "#3f9b46", ((-0.16, -0.18), (-0.03, -0.2), (0, -0.31), (0.04, -0.2), (0.16, -0.18), (0.05, -0.12), (0, -0.04))
    ),
)
HEAPS = {1: ((0, 0),), 2: ((-0.12, 0), (0.12, 0)), 3: ((0, -0.11), (-0.12, 0.1), (0.12, 0.1))}


def _heap(things: list[Sprite], scale: float) -> Sprite:
    spread = scale / 0.45
    places = zip(things, HEAPS[len(things)], strict=True)
    return tuple(polygon for thing, (x, y) in places for polygon in art.moved(thing, x * spread, y * spread, scale))


def _ingredients(recipe: Recipe) -> Sprite:
    return _heap([ONION] * recipe.onions + [TOMATO] * recipe.tomatoes, 0.45)


TILES = {
    Tile.COUNTER: (),
    Tile.POT: art.POT,
    Tile.WINDOW: art.WINDOW,
    Tile.ONIONS: art.CRATE + _heap([ONION] * 3, 0.7),
    Tile.TOMATOES: art.CRATE + _heap([TOMATO] * 3, 0.7),
    Tile.DISHES: art.CRATE + tuple(polygon for y in (0.07, 0, -0.07) for polygon in art.moved(art.PLATE, 0, y, 0.85)),
}
BROTH = (ellipse("#c8672c", 0, 0, 0.29),)
SPRITES: dict[str, Sprite] = {
    **art.COMMON_SPRITES,
    **{f"{tile.name.lower()} cell": art.COUNTER + fittings for tile, fittings in TILES.items()},
    # Items follow in their own order, so that an item's sprite is that of nothing plus its number.
    **dict(zip(KINDS[:SOUP], ((), ONION, TOMATO, art.PLATE), strict=True)),
    **{f"soup {recipe.name}": art.PLATE + BROTH + _ingredients(recipe) for recipe in RECIPES},
    **{recipe.name: _ingredients(recipe) for recipe in RECIPES},
    "broth": BROTH,
}
SPRITE = {name: number for number, name in enumerate(SPRITES)}


def artwork(kitchen: Kitchen) -> Artwork:
    return Artwork(kitchen.shape[1], kitchen.shape[0] + HEADER, art.BACKGROUND, SPRITES)


def draw(kitchen: Kitchen, state: State, visible: Bool[Array, "seats rows columns"], max_steps: int) -> Drawing:
    rows, columns = np.divmod(np.arange(kitchen.off_map + 1), kitchen.shape[1])
    x, y = (columns + 0.5).astype(np.float32), (rows + 0.5 + HEADER).astype(np.float32)
    tiles = [SPRITE[f"{Tile(tile).name.lower()} cell"] for tile in kitchen.tiles[:-1]]
    counters = np.flatnonzero(kitchen.tiles == Tile.COUNTER)
    present = state.cells != kitchen.off_map
    return layers(
        place(np.array(tiles), x[:-1], y[:-1]),
        place(SPRITE["nothing"] + pick(state.items, counters).astype(jnp.int32), x[counters], y[counters]),
        _pots(kitchen, state, x[kitchen.pots], y[kitchen.pots]),
        art.cooks(pick(x, state.cells), pick(y, state.cells), state.facings, SPRITE["nothing"] + state.held, present),
        art.shade(x[:-1], y[:-1], visible, present),
        _header(kitchen, 1 - state.time / max_steps),
    )


def _pots(kitchen: Kitchen, state: State, x: np.ndarray, y: np.ndarray) -> Drawing:
    soups, started = pot_contents(kitchen, state), state.timers != IDLE
    cooked = 1 - jnp.maximum(state.timers, 0) / jnp.maximum(pick(kitchen.cook_times, soups), 1)
    colour = jnp.where(state.timers > 0, SPRITE["cooking"], SPRITE["ready"])
    return layers(
        place(SPRITE["broth"], x, y, opacity=started),
        place(SPRITE[RECIPES[0].name] + soups - SOUP, x, y, opacity=soups >= SOUP),
        art.bars(colour, x, y + 0.39, 0.8, jnp.where(started, cooked, -1.0)),
    )


def _header(kitchen: Kitchen, time_left: Array) -> Drawing:
    """A ticket for each order, the best paid first, and the clock."""
    width = kitchen.shape[1]
    soups = [SPRITE[f"soup {name}"] for name, _ in sorted(kitchen.layout.orders, key=lambda order: -order[1])]
    scale = min(1, (width - 0.2) / (len(soups) * TICKET_PITCH))
    x = 0.1 + scale * TICKET_PITCH * (np.arange(len(soups)) + 0.5)
    return layers(
        place(SPRITE["ticket"], x, 0.45, width=0.72 * scale, height=0.8 * scale),
        place(np.array(soups), x, 0.45, width=0.9 * scale, height=0.9 * scale),
        art.bars(SPRITE["cooking"], width / 2, 0.95, width - 0.3, time_left),
    )
