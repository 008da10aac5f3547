"""The original's 12-channel image and order list, and the short vector that a dense network reads from them."""

from enum import IntEnum
from functools import cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from teamplay.games.burrito.contents import (
    CHOPS,
    CONTENTS,
    FIRE_AGE,
    ITEMS,
    NOTHING,
    PART,
    PLATES,
    READY_AGE,
    SCRUBS,
    STATIONS,
    Content,
    look_up,
    parts_of,
    per_content,
    per_item,
)
from teamplay.games.burrito.kitchen import ACTIONS, STAY, Kitchen
from teamplay.games.burrito.orders import MUSHROOM, STEAK
from teamplay.games.burrito.rules import State
from teamplay.games.protocol import Seat


class Channel(IntEnum):
    OBSERVER, SURFACE, DISPENSER, ITEM, APPLIANCE, PROGRESS, READY_FOR, WARNED_FOR, BURNT, COOK, HELD, FACING = range(
        12
    )


CODES = {
    NOTHING: 0,
    **{"dirty_plate": 1, "dirty_plate_h": 1, "plate": 2, "meat": 3, "mushroom": 4, "tortilla": 5, "rice": 6},
    **{"cut_meat": 7, "charcoal": 20, "grill_steak": 22, "cut_mushroom": 23, "grill_mushroom": 24, "pot_rice": 25},
    **{plate: code for code, plate in enumerate(PLATES[1:], start=9)},
    "extinguisher": 40,
}
SURFACES = {"counter": 1, "window": 2}
APPLIANCES = {"hatch": 1, "pot": 2, "board": 3, "grill": 4, "sink": 5, "bin": 6}
FACING_CODES = np.array([1, 3, 2, 4], np.int32)
"""Clockwise from north, in the order of the actions. The permutation is its own inverse."""


def _channels(content: Content) -> np.ndarray:
    station, item, timer = content
    row = np.zeros(len(Channel), np.int8)
    row[Channel.SURFACE], row[Channel.APPLIANCE] = SURFACES.get(station, 0), APPLIANCES.get(station, 0)
    row[Channel.DISPENSER], row[Channel.ITEM] = CODES.get(station, 0), CODES[item]
    row[Channel.BURNT] = content.burning or item == "charcoal"
    if item != NOTHING:
        row[Channel.PROGRESS] = -1 if item == "dirty_plate_h" else min(timer, READY_AGE)
    if item in PART:
        row[[Channel.READY_FOR, Channel.WARNED_FOR]] = np.clip([timer - 81, timer - 162], -1, [80, 60])
    return row


@cache
def _cell_table() -> np.ndarray:
    """The channels of every content, then of every cook by (is the observer, seat, facing, held item)."""
    held = per_item(CODES.__getitem__)
    observer, seat, facing, item = np.indices((2, 2, STAY, len(held))).reshape(4, -1)
    cooks = np.zeros((len(item), len(Channel)), np.int8)
    cooks[:, Channel.OBSERVER], cooks[:, Channel.COOK] = observer, seat + 1
    cooks[:, Channel.FACING], cooks[:, Channel.HELD] = FACING_CODES[facing], held[item]
    return np.concatenate([per_content(_channels, np.int8), cooks])


def look(kitchen: Kitchen, state: State, seat: Seat, cells: Array | np.ndarray) -> Int[Array, "*shape channels"]:
    fixed, seats = kitchen.slot_of == len(kitchen.slots), np.arange(2, dtype=np.int32)
    by_cell = jnp.where(fixed, kitchen.start_numbers, look_up(state.contents, kitchen.slot_of))
    poses = (2 * (seats == seat) + seats) * STAY + state.facing
    cooks = (len(CONTENTS) + poses * len(ITEMS) + state.held) * (state.cells != kitchen.off_map)
    # A scatter ends XLA's fusion here. With `where`, it would redo all of the above for each channel.
    return look_up(_cell_table(), look_up(by_cell.at[state.cells].set(cooks), cells))


def order_flags(state: State) -> Int[Array, "orders kinds"]:
    return (state.orders.kinds[:, None] == np.array([STEAK, MUSHROOM])).astype(jnp.int8)


LOOSE_ITEMS = {
    "dirty_plate": (-1, 0, 0, 0),
    "meat": (0, 0.5, 0, 0),
    "cut_meat": (0, 1, 0, 0),
    "mushroom": (0, -0.5, 0, 0),
    "cut_mushroom": (0, -1, 0, 0),
    "rice": (0, 0, 1, 0),
    "charcoal": (0, 0, -1, 0),
    "tortilla": (0, 0, 0, 1),
    "extinguisher": (0, 0, 0, -1),
}


def _item_features() -> np.ndarray:
    """By item code: plate, filling, rice and tortilla, each with a second meaning below zero."""
    table = np.zeros((max(CODES.values()) + 1, 4), np.float32)
    for item, features in LOOSE_ITEMS.items():
        table[CODES[item]] = features
    for plate in PLATES:
        steak, mushroom, rice, tortilla = (part in parts_of(plate) for part in "SMRT")
        table[CODES[plate]] = 1, steak - mushroom, rice, tortilla
    return table


ITEM_FEATURES = _item_features()
HELD_CODES = np.unique(per_item(CODES.__getitem__))


def _work_features(cells: Int[Array, "cells channels"]) -> Float[Array, "cells 8"]:
    """What is going on at a grill, pot, board or sink; zeros for one that is out of view."""
    item, appliance, progress = (cells[:, channel] for channel in (Channel.ITEM, Channel.APPLIANCE, Channel.PROGRESS))

    def holds(*items: str) -> Array:
        return (item[:, None] == np.array([CODES[name] for name in items])).any(axis=1)

    at_board, at_sink, food = appliance == APPLIANCES["board"], appliance == APPLIANCES["sink"], holds(*PART)
    needed = jnp.where(at_board, CHOPS, jnp.where(at_sink, SCRUBS, READY_AGE))
    overdue = (cells[:, Channel.READY_FOR] + cells[:, Channel.WARNED_FOR] + 2) * food / (FIRE_AGE - READY_AGE)
    burning = food & (cells[:, Channel.BURNT] > 0)
    flags = [
        (appliance > 0) & (item == 0),
        holds("cut_meat", "grill_steak", "pot_rice", "dirty_plate"),
        holds("cut_mushroom", "grill_mushroom", "plate"),
        holds("charcoal"),
        (progress == needed) & ~burning,
        burning,
    ]
    return jnp.stack([*flags, progress / needed, overdue], axis=1).astype(jnp.float32)


def encode(kitchen: Kitchen, image: Int[Array, "rows columns channels"]) -> Float[Array, " features"]:
    """Only what can change, always at the same input: both cooks, the faced cell, work stations and counters.

    It reads nothing but `image` and the layout, and serves for the own, the joint and the full view alike.
    """
    cells = image.reshape(-1, len(Channel)).astype(jnp.int32)
    floor = cells[kitchen.floor]
    here = floor[:, Channel.OBSERVER]
    there = (floor[:, Channel.COOK] > 0) * (1 - here)
    cell, partner_cell = here @ kitchen.floor, there @ kitchen.floor
    # Cell 0 is a corner, so a partner out of view reads as a cook with no facing and empty hands.
    me, partner = look_up(cells, cell), look_up(cells, partner_cell)
    facing = look_up(FACING_CODES, me[Channel.FACING] - 1) - 1
    ahead = look_up(kitchen.ahead.ravel(), cell * len(ACTIONS) + facing)
    faced = look_up(cells, ahead)
    kinds = np.array([(*STATIONS, "floor").index(content.station) for content in kitchen.start_contents], np.int32)
    features = [
        here,
        me[Channel.COOK] == 2,
        me[Channel.FACING] == FACING_CODES,
        me[Channel.HELD] == HELD_CODES,
        look_up(ITEM_FEATURES, jnp.stack([me[Channel.HELD], partner[Channel.HELD], faced[Channel.ITEM]])),
        look_up(kinds, ahead) == np.arange(len(STATIONS)),
        partner_cell // kitchen.columns == np.arange(1, kitchen.rows - 1),
        partner_cell % kitchen.columns == np.arange(1, kitchen.columns - 1),
        partner[Channel.FACING] == FACING_CODES,
        (look_up(kitchen.ahead[:, :STAY], cell) == partner_cell),
        _work_features(jnp.concatenate([faced[None], cells[kitchen.slots[kitchen.slots_of(*STATIONS[:4])]]])),
        look_up(ITEM_FEATURES, cells[kitchen.slots[kitchen.slots_of("counter")], Channel.ITEM]),
    ]
    return jnp.concatenate([jnp.ravel(part).astype(jnp.float32) for part in features])
