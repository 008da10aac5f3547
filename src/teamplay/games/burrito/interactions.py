"""What the interact action does, as plain Python, and the tables that are made from it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from teamplay.games.burrito.contents import (
    BURRITOS,
    CHOPS,
    CONTENT_NUMBERS,
    CONTENTS,
    COOKED,
    CUT,
    DIRTY_PLATES,
    DISPENSERS,
    ITEMS,
    NOTHING,
    PART,
    PLATES,
    READY_AGE,
    RUBBISH,
    SCRUBS,
    Content,
    parts_of,
    with_part,
)

COUNTED_ITEMS = tuple(item for item in ITEMS if item not in (NOTHING, "dirty_plate_h"))
LOAD_EVENTS = {"cut_meat": "load_steak", "cut_mushroom": "load_mushroom", "rice": "load_rice"}
COUNTERS = (
    *(f"take:{item}" for item in COUNTED_ITEMS),
    *(f"put:{item}" for item in COUNTED_ITEMS if item != "plate"),
    *(f"from_grill:{plate}" for plate in PLATES if {"S", "M"} & set(parts_of(plate))),
    *(f"from_pot:{plate}" for plate in PLATES if "R" in parts_of(plate)),
    *LOAD_EVENTS.values(),
    *("board_meat", "board_mushroom", "chop", "scrub", "extinguish", "bin"),
    *("deliver", "deliver_listed", "deliver_first"),
)
"""The original's event counters."""
TERMS = (
    *(f"take_{ingredient}" for ingredient in DISPENSERS),
    *("plate_tortilla", "chop", "take_cut", "load_grill", "load_pot", "plate_from_grill", "plate_from_pot"),
    *("combine", "scrub", "take_washed", "extinguish", "bin_charcoal", "serve"),
)
"""The original's shaping terms. One that shares its name with a counter fires exactly when the counter does."""
EVENTS = tuple(dict.fromkeys(COUNTERS + TERMS))


class Effect(NamedTuple):
    held: str
    content: Content
    events: tuple[str, ...] = ()


def _take(item: str) -> tuple[str, ...]:
    return () if item == NOTHING else (f"take:{item.removesuffix('_h')}",)


def _put(item: str) -> tuple[str, ...]:
    return () if item in (NOTHING, "plate") else (f"put:{item.removesuffix('_h')}",)


def _at_counter(held: str, faced: Content) -> Effect:
    if faced.item == "tortilla" and (wrapped := with_part(held, "T")):
        return Effect(wrapped, Content("counter"))
    if held == "tortilla" and faced.item == "plate":
        return Effect("plate_T", Content("counter"))
    # In a swap, the original names the item that was held in both events.
    taken = held if NOTHING not in (held, faced.item) else faced.item
    return Effect(faced.item, Content("counter", held), _take(taken) + _put(held))


def _at_dispenser(held: str, faced: Content) -> Effect | None:
    if held == NOTHING:
        return Effect(faced.station, faced, (f"take_{faced.station}", *_take(faced.station)))
    if faced.station == "tortilla" and (wrapped := with_part(held, "T")):
        return Effect(wrapped, faced, ("plate_tortilla",))
    return None


def _at_board(held: str, faced: Content) -> Effect | None:
    if faced.item == NOTHING:
        return Effect(NOTHING, Content("board", CUT[held]), (f"board_{held}",)) if held in CUT else None
    if held != NOTHING:
        return None
    if faced.timer < CHOPS:
        return Effect(NOTHING, faced._replace(timer=faced.timer + 1), ("chop",))
    return Effect(faced.item, Content("board"), ("take_cut", *_take(faced.item)))


def _at_stove(held: str, faced: Content) -> Effect | None:
    stove = faced.station
    if faced.burning:
        return Effect(held, Content(stove, "charcoal"), ("extinguish",)) if held == "extinguisher" else None
    if faced.item in PART:
        if faced.timer < READY_AGE or not (plate := with_part(held, PART[faced.item])):
            return None
        combined = ("combine",) if parts_of(held) else ()
        return Effect(plate, Content(stove), (f"plate_from_{stove}", f"from_{stove}:{plate}", *combined))
    if COOKED.get(held, "").startswith(stove):
        return Effect(faced.item, Content(stove, COOKED[held]), (f"load_{stove}", LOAD_EVENTS[held]))
    return Effect(faced.item, Content(stove)) if held == NOTHING else None


def _at_hatch(held: str, faced: Content) -> Effect | None:
    if held != NOTHING:
        return None
    return Effect("dirty_plate_h" if faced.timer else NOTHING, Content("hatch"), _take("dirty_plate"))


def _at_sink(held: str, faced: Content) -> Effect | None:
    if faced.item == NOTHING:
        return Effect(NOTHING, Content("sink", "dirty_plate"), _put(held)) if held in DIRTY_PLATES else None
    if held != NOTHING:
        return None
    if faced.item == "plate":
        return Effect("plate", Content("sink"), ("take_washed", *_take("plate")))
    scrubbed = faced._replace(timer=faced.timer + 1) if faced.timer + 1 < SCRUBS else Content("sink", "plate")
    return Effect(NOTHING, scrubbed, ("scrub",))


def _at_bin(held: str, faced: Content) -> Effect | None:
    if parts_of(held):
        return Effect("dirty_plate", faced, ("bin",))
    if held in RUBBISH:
        return Effect(NOTHING, faced, ("bin", *_put(held), *(("bin_charcoal",) if held == "charcoal" else ())))
    return None


def _at_window(held: str, faced: Content) -> Effect | None:
    return Effect(NOTHING, faced, ("serve", "deliver")) if held in BURRITOS else None


RULES = {
    "counter": _at_counter,
    "board": _at_board,
    "grill": _at_stove,
    "pot": _at_stove,
    "hatch": _at_hatch,
    "sink": _at_sink,
    "bin": _at_bin,
    "window": _at_window,
    **dict.fromkeys(DISPENSERS, _at_dispenser),
}


def interact(held: str, faced: Content) -> Effect:
    """What a cook's hand and the faced cell hold afterwards. Orders and the pile of plates are left to the caller."""
    effect = RULES[faced.station](held, faced) if faced.station in RULES else None
    return effect or Effect(held, faced._replace(timer=0) if faced.station == "hatch" else faced)


def _blocks_partner(held: str, faced: Content) -> bool:
    """A quirk of the original: this interaction by cook 0 cancels cook 1's in the same step."""
    return faced.station == "pot" and not faced.burning and held in ("tortilla", *CUT, *CUT.values())


class Tables(NamedTuple):
    results: np.ndarray
    """Row `held * len(CONTENTS) + faced`: item held, content, row of `events`, burrito served, pile change, quirk."""
    events: np.ndarray
    """Every set of events that can fire together. Row 0 is the empty set."""


@cache
def tables() -> Tables:
    event_sets: dict[tuple[str, ...], int] = {(): 0}
    results = []
    for held in ITEMS:
        for faced in CONTENTS:
            effect = interact(held, faced)
            served = BURRITOS.index(held) + 1 if "serve" in effect.events else 0
            collected = faced.station == "hatch" and effect.held != held
            fired = event_sets.setdefault(effect.events, len(event_sets))
            after = ITEMS.index(effect.held), CONTENT_NUMBERS[effect.content]
            results.append((*after, fired, served, bool(served) - collected, _blocks_partner(held, faced)))
    return Tables(np.array(results, np.int32), np.array([[name in fired for name in EVENTS] for fired in event_sets]))
