"""What the scripted cook knows: the job that each interaction does, and what each is worth at the moment.

A thing is only fetched if it has a use, so the cook never takes something just to put it back.
"""

from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.burrito.contents import (
    CONTENT_NUMBERS,
    CONTENTS,
    CUT,
    DIRTY_PLATES,
    ITEMS,
    NOTHING,
    PART,
    PLATES,
    READY_AGE,
    RUBBISH,
    WARNING_AGE,
    Content,
    look_up,
    parts_of,
    per_content,
    per_item,
    with_part,
)
from teamplay.games.burrito.habits import Habits
from teamplay.games.burrito.interactions import interact
from teamplay.games.burrito.orders import MAX_ORDERS, MUSHROOM, NO_ORDER, PLACES, STEAK

NEVER = -1000.0
CARRY_ON = 100.0
"""The worth of taking the item in hand a stage further. Ways to be rid of it are worth less by more than any walk."""
FILLINGS = np.array([STEAK, MUSHROOM])
FILLING_OF = per_item(lambda item: STEAK * ("S" in parts_of(item)) + MUSHROOM * ("M" in parts_of(item)))
AGE_OF = per_content(lambda content: content.timer if content.edible else READY_AGE, np.float32)
"""Anything that is not cooking counts as just ready."""


class Job(IntEnum):
    """The numbers below these stand for fetching that item."""

    NONE = len(ITEMS)
    USE = auto()
    CHOP = auto()
    SCRUB = auto()
    TAKE_CUT = auto()
    ADD_STEAK = auto()
    ADD_MUSHROOM = auto()
    ADD_RICE = auto()
    ADD_TORTILLA = auto()
    RESCUE = auto()
    DISCARD = auto()
    PUT_DOWN = auto()
    SWAP_FOR_RUBBISH = auto()


def _job(held: str, faced: Content) -> int:
    if faced.edible and with_part(held, PART[faced.item]):
        adding = {"S": Job.ADD_STEAK, "M": Job.ADD_MUSHROOM, "R": Job.ADD_RICE}[PART[faced.item]]
        return Job.RESCUE if faced.timer >= WARNING_AGE else adding
    effect = interact(held, faced)
    if "chop" in effect.events or "scrub" in effect.events:
        return Job.CHOP if faced.station == "board" else Job.SCRUB
    if (effect.held, effect.content.item) == (held, faced.item):
        return Job.NONE
    if held == NOTHING:
        return Job.TAKE_CUT if faced.station == "board" else ITEMS.index(effect.held)
    if effect.held == with_part(held, "T") and effect.content.item == NOTHING:
        return Job.ADD_TORTILLA
    if faced.station == "bin":
        return Job.NONE if held in PLATES else Job.DISCARD
    if faced.station != "counter" or effect.content.item != held:
        return Job.USE
    if faced.item == NOTHING:
        return Job.PUT_DOWN
    return Job.SWAP_FOR_RUBBISH if faced.item in RUBBISH else Job.NONE


@cache
def job_table() -> Int[np.ndarray, " pairs"]:
    """At `held * len(CONTENTS) + faced`."""
    return np.array([_job(held, faced) for held in ITEMS for faced in CONTENTS], np.int32)


class Stock(NamedTuple):
    """How many of each thing the kitchen holds. Pairs are steak, then mushroom."""

    raw: Float[Array, "2"]
    cut: Float[Array, "2"]
    grilling: Float[Array, "2"]
    plated: Float[Array, "2"]
    rice: Float[Array, ""]
    plates: Float[Array, ""]
    """Clean and empty, or in a sink."""
    fires: Float[Array, ""]
    free_boards: Float[Array, ""]
    free_grills: Float[Array, ""]
    free_pots: Float[Array, ""]
    free_sinks: Float[Array, ""]


def _stock_of(content: Content) -> list[bool]:
    station, item, _ = content
    return [
        *(item == name for name in (*CUT, *CUT.values())),
        *(content.edible and PART[item] == part for part in "SM"),
        *(part in parts_of(item) for part in "SM"),
        "R" in parts_of(item) or item == "rice" or (content.edible and station == "pot"),
        item in ("plate", "plate_T") or (station == "sink" and item != NOTHING),
        content.burning,
        *(station == name and item in (NOTHING, "charcoal") for name in ("board", "grill", "pot", "sink")),
        False,  # A row of 16 fills one vector register.
    ]


def take_stock(contents: Int[Array, " slots"], held: Int[Array, " seats"]) -> Stock:
    in_hand = look_up(per_item(lambda item: CONTENT_NUMBERS[Content("counter", item)]), held)
    totals = look_up(per_content(_stock_of, np.float32), jnp.concatenate([contents, in_hand])).sum(axis=0)
    return Stock(*totals[:8].reshape(4, 2), *totals[8:-1])


def is_one_of(*items: str) -> Bool[np.ndarray, " items"]:
    return per_item(lambda item: item in items, bool)


def _lacks(part: str) -> Bool[np.ndarray, " items"]:
    return per_item(lambda item: with_part(item, part) is not None, bool)


def _first_unmet(kinds: Array, made: Array) -> tuple[Array, Array]:
    """The kind and the place of the oldest order that the fillings `made` do not cover."""
    earlier = ((kinds[:, None] == kinds) & (PLACES[:, None] > PLACES)).sum(axis=1)
    unmet = (kinds != NO_ORDER) & (earlier >= jnp.where(kinds == STEAK, made[0], made[1]))
    place = jnp.min(jnp.where(unmet, PLACES, MAX_ORDERS))
    return look_up(kinds, place) * (place < MAX_ORDERS), place


def _platable(kinds: Array, stock: Stock) -> Bool[Array, "2"]:
    """Fillings go onto plates in the order of the orders, unless that would leave the grills full until they burn."""
    next_kind, _ = _first_unmet(kinds, stock.plated)
    is_next = next_kind == FILLINGS
    return is_next | (next_kind == NO_ORDER) | (~(is_next & (stock.grilling > 0)).any() & (stock.free_grills == 0))


def _plates_to_carry(stoves: Array, held: Array, platable: Array, notice: Array | float) -> tuple[Array, Array]:
    """By item: whether it is a plate that one trip can complete, and whether food needs it now even if not."""
    part = look_up(per_content(lambda content: "SMR".index(PART[content.item]) if content.edible else -1), stoves)
    age, holding = look_up(AGE_OF, stoves), held[0] != 0
    old = age >= WARNING_AGE
    filling = ((part == 0) & (platable[0] | old)) | ((part == 1) & (platable[1] | old))
    # A cook waits a little longer with a plate in hand than it would have fetched one for.
    soon, pressing = age >= READY_AGE - notice - 10 * holding, old | (holding & (age >= READY_AGE))
    completable, urgent = jnp.asarray(is_one_of(*PLATES)), jnp.zeros(len(ITEMS), bool)
    for lacking, offered in ((_lacks("S"), filling), (_lacks("R"), part == 2)):
        claimed = look_up(lacking, held[1]) & ~holding
        completable &= ~lacking | ((offered & soon).sum() > claimed)
        urgent |= lacking & (offered & pressing).any()
    return completable, urgent


def worths(stock: Stock, stoves: Array, kinds: Array, held: Array, habits: Habits) -> Float[Array, " jobs"]:
    """The worth of every job. `held` is the cook's own item, then its partner's."""

    def room_for(free: Array, *items: str) -> Array:
        return free > look_up(is_one_of(*items), held[1])

    fillings = stock.plated + stock.grilling + stock.cut + stock.raw
    to_grill, _ = _first_unmet(kinds, stock.plated + stock.grilling)
    to_start, place = _first_unmet(kinds, fillings)
    start = (place < habits.lookahead) & room_for(stock.free_boards, *CUT)
    grill = room_for(stock.free_grills, *CUT.values())
    boil = (stock.rice < habits.lookahead) & room_for(stock.free_pots, "rice")
    wash = (stock.plates < habits.spare_plates) & room_for(stock.free_sinks, *DIRTY_PLATES)
    # Rice and fillings that go on in turn are ready together.
    rice_lead = habits.balance * jnp.clip(stock.rice - fillings.sum(), -1, 1)
    platable = _platable(kinds, stock)
    completable, urgent = _plates_to_carry(stoves, held, platable, habits.notice)
    fullness = per_item(lambda item: len(parts_of(item)))

    offers = [
        (is_one_of("meat") & start & (to_start == STEAK), habits.filling + rice_lead),
        (is_one_of("mushroom") & start & (to_start == MUSHROOM), habits.filling + rice_lead),
        (is_one_of("cut_meat") & grill & (to_grill == STEAK), habits.chopping),
        (is_one_of("cut_mushroom") & grill & (to_grill == MUSHROOM), habits.chopping),
        (is_one_of("rice") & boil, habits.rice - rice_lead),
        (is_one_of(*DIRTY_PLATES) & wash, habits.washing),
        (is_one_of("extinguisher") & (stock.fires > 0), 30),
        (completable | urgent, habits.plating + 6 * fullness + 10 * (kinds[0] == FILLING_OF) + 30 * urgent),
    ]
    fetching = jnp.full(len(ITEMS), NEVER)
    for wanted, worth in offers:
        fetching = jnp.where(wanted, worth, fetching)

    adding = jnp.where(look_up(completable | urgent, held[0]), CARRY_ON, NEVER)
    others = {
        Job.NONE: NEVER,
        Job.USE: CARRY_ON,
        Job.CHOP: habits.chopping,
        Job.SCRUB: habits.washing + 10,
        Job.TAKE_CUT: jnp.where(grill, habits.chopping, NEVER),
        Job.ADD_STEAK: jnp.where(platable[0], adding, NEVER),
        Job.ADD_MUSHROOM: jnp.where(platable[1], adding, NEVER),
        Job.ADD_RICE: adding,
        Job.ADD_TORTILLA: adding + habits.tortilla,
        Job.RESCUE: CARRY_ON + 3,
        # A cut filling is worth keeping. Other rubbish goes to the bin unless that is a long way further.
        Job.DISCARD: jnp.where(look_up(is_one_of(*CUT.values()), held[0]), -2 * CARRY_ON, 20 - CARRY_ON),
        Job.PUT_DOWN: -CARRY_ON,
        Job.SWAP_FOR_RUBBISH: -3 * CARRY_ON,
    }
    return jnp.concatenate([fetching, jnp.stack([jnp.asarray(others[job], jnp.float32) for job in Job])])
