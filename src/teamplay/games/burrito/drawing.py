"""The picture of a state: the queue of orders and the clock above the kitchen, and shade where cooks cannot see."""

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool

from teamplay.games.burrito import contents
from teamplay.games.burrito.contents import Content, look_up, per_content, per_item
from teamplay.games.burrito.kitchen import Kitchen
from teamplay.games.burrito.orders import NO_ORDER, ORDER_STEPS, PLACES, STEAK
from teamplay.games.burrito.rules import MAX_PILE, State
from teamplay.games.burrito.sprites import BACKGROUND, SPRITES
from teamplay.games.drawing import Artwork, Drawing, layers, place

HEADER = 1.4
TICKET_PITCH = 1.4
NARROWEST = 4 * TICKET_PITCH + 0.2
SPRITE = {name: number for number, name in enumerate(SPRITES)}
ANGLES = np.array([-0.5, 0.5, 0, 1], np.float32) * np.pi
"""Of a cook that faces north, south, east or west."""


def artwork(kitchen: Kitchen) -> Artwork:
    return Artwork(max(kitchen.columns, NARROWEST), kitchen.rows + HEADER, BACKGROUND, SPRITES)


def _timer(content: Content) -> tuple[int, float]:
    """The colour and the length of the bar under a station; the length is negative where there is none."""
    if content.edible and content.timer >= contents.READY_AGE:
        left = (contents.FIRE_AGE - content.timer) / (contents.FIRE_AGE - contents.READY_AGE)
        return SPRITE["late" if content.timer >= contents.WARNING_AGE else "ready"], left
    needed = {"board": contents.CHOPS, "sink": contents.SCRUBS}.get(content.station, contents.READY_AGE)
    if content.edible or (content.station in ("board", "sink") and content.item not in ("nothing", "plate")):
        return SPRITE["ready" if content.timer == needed else "cooking"], content.timer / needed
    return 0, -1.0


def _bars(colour: ArrayLike, x: ArrayLike, y: ArrayLike, width: float, filled: Array) -> Drawing:
    left, shown = x - width / 2, filled >= 0
    return layers(
        place(SPRITE["track"], left, y, width=width, height=0.12, opacity=shown),
        place(colour, left, y, width=width * filled, height=0.12, opacity=filled > 0),
    )


def _header(kitchen: Kitchen, state: State, max_steps: int) -> Drawing:
    x, listed = 0.1 + TICKET_PITCH * (PLACES + 0.5), state.orders.kinds != NO_ORDER
    steak = state.orders.kinds == STEAK
    left = jnp.where(listed, (state.orders.due - state.time) / ORDER_STEPS, -1.0)
    # The colours change where the tip does.
    colour = jnp.where(left >= 0.66, SPRITE["ready"], jnp.where(left >= 0.33, SPRITE["cooking"], SPRITE["late"]))
    burrito = jnp.where(steak, SPRITE["plate_SRT"], SPRITE["plate_MRT"])
    filling = jnp.where(steak, SPRITE["meat"], SPRITE["mushroom"])
    width = artwork(kitchen).width
    return layers(
        place(SPRITE["ticket"], x, 0.6, opacity=listed),
        place(burrito, x - 0.25, 0.5, width=0.85, height=0.85, opacity=listed),
        place(filling, x + 0.32, 0.5, width=0.8, height=0.8, opacity=listed),
        _bars(colour, x, 0.93, 1.08, left),
        _bars(SPRITE["cooking"], width / 2, 1.23, width - 0.36, 1 - state.time / max_steps),
    )


def draw(kitchen: Kitchen, state: State, visible: Bool[Array, "seats rows columns"], max_steps: int) -> Drawing:
    def centres(cells: np.ndarray | Array) -> tuple[np.ndarray | Array, np.ndarray | Array]:
        return cells % kitchen.columns + 0.5, cells // kitchen.columns + 0.5 + HEADER

    everywhere, (x, y) = centres(np.arange(kitchen.off_map)), centres(kitchen.slots)
    tiles = np.array([SPRITE[f"{content.station} cell"] for content in kitchen.start_contents[:-1]])
    hatch, plates = kitchen.slots_of("hatch"), np.arange(MAX_PILE)[:, None]
    colour, filled = look_up(per_content(_timer, np.float32), state.contents).T
    (cook_x, cook_y), angle = centres(state.cells), look_up(ANGLES, state.facing)
    present = state.cells != kitchen.off_map
    hands = cook_x + 0.33 * jnp.cos(angle), cook_y + 0.33 * jnp.sin(angle)
    watchers = visible.astype(jnp.int32).sum(axis=0).ravel()
    return layers(
        place(tiles, *everywhere),
        place(SPRITE["dirty_plate"], x[hatch], y[hatch] + 0.06 - 0.05 * plates, opacity=state.pile > plates),
        place(look_up(per_content(lambda content: SPRITE[content.item]), state.contents), x, y),
        place(SPRITE["fire"], x, y, opacity=look_up(per_content(lambda content: content.burning), state.contents)),
        _bars(colour, x, y + 0.39, 0.8, filled),
        place(np.array([SPRITE["cook 0"], SPRITE["cook 1"]]), cook_x, cook_y, angle=angle, opacity=present),
        place(look_up(per_item(SPRITE.__getitem__), state.held), *hands, width=0.8, height=0.8, opacity=present),
        place(SPRITE["shade"], *everywhere, opacity=jnp.where(watchers == 0, 0.55, 0.18 * (watchers < present.sum()))),
        _header(kitchen, state, max_steps),
    )
