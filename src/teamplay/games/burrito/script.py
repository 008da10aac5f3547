"""The scripted cook. It has no memory: each step it values the job that every station offers, and heads for the best.

A job is only ever started if its result has a use, so the cook never takes something just to put it back.
"""

from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.burrito.contents import (
    BURRITOS,
    CONTENT_NUMBERS,
    CONTENTS,
    COOKED,
    CUT,
    DIRTY_PLATES,
    ITEMS,
    NOTHING,
    PART,
    PLATES,
    READY_AGE,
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
from teamplay.games.burrito.kitchen import Kitchen
from teamplay.games.burrito.orders import MAX_ORDERS, MUSHROOM, NO_ORDER, PLACES, STEAK
from teamplay.games.burrito.routes import NO_WAY, SURE, Routes, routes_of
from teamplay.games.burrito.rules import State, with_pile
from teamplay.games.protocol import Seat

NEVER = -1000.0
CARRY_ON, THROW_AWAY, CLEAR_HATCHWAY = 100.0, -50.0, 15.0


class Job(IntEnum):
    """What an interaction would do. The numbers below these stand for fetching that item."""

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
    SWAP = auto()


def _job(held: str, faced: Content) -> int:
    if faced.edible and with_part(held, PART[faced.item]):
        adding = {"S": Job.ADD_STEAK, "M": Job.ADD_MUSHROOM, "R": Job.ADD_RICE}[PART[faced.item]]
        return Job.RESCUE if faced.timer >= WARNING_AGE and adding != Job.ADD_RICE else adding
    effect = interact(held, faced)
    if (effect.held, effect.content.item) == (held, faced.item) and not {"chop", "scrub"} & set(effect.events):
        return Job.NONE
    if held == NOTHING:
        if faced.station == "board":
            return Job.CHOP if "chop" in effect.events else Job.TAKE_CUT
        return Job.SCRUB if "scrub" in effect.events else ITEMS.index(effect.held)
    if effect.held == with_part(held, "T"):
        return Job.ADD_TORTILLA
    if faced.station == "bin":
        return Job.NONE if held in PLATES else Job.DISCARD
    if faced.station == "counter" and effect.content.item == held:
        return Job.PUT_DOWN if faced.item == NOTHING else Job.SWAP
    return Job.USE


def _next_stations(item: str) -> set[str]:
    """Where `item` can be taken a stage further."""
    if item in PLATES:
        sources = {"S": "grill", "R": "pot", "T": "tortilla"}
        return {station for part, station in sources.items() if with_part(item, part)} or {"window"}
    if item in COOKED:
        return {COOKED[item].partition("_")[0]}
    if item in CUT or item in DIRTY_PLATES:
        return {"board" if item in CUT else "sink"}
    return {"grill", "pot"} if item == "extinguisher" else {"bin"}


class Stock(NamedTuple):
    """How many of each thing the kitchen holds. Pairs are (steak, mushroom)."""

    raw: Int[Array, "2"]
    cut: Int[Array, "2"]
    grilling: Int[Array, "2"]
    plated: Int[Array, "2"]
    rice: Int[Array, ""]
    plates: Int[Array, ""]
    """Clean, or in a sink."""
    fires: Int[Array, ""]
    free_boards: Int[Array, ""]
    free_grills: Int[Array, ""]
    free_pots: Int[Array, ""]
    free_sinks: Int[Array, ""]


def _stock_of(content: Content) -> list[bool]:
    station, item, _ = content
    return [
        *(item == name for name in (*CUT, *CUT.values())),
        *(content.edible and PART[item] == part for part in "SM"),
        *(part in parts_of(item) for part in "SM"),
        "R" in parts_of(item) or item == "rice" or (content.edible and station == "pot"),
        item in PLATES or (station == "sink" and item != NOTHING),
        content.burning,
        *(station == name and item in (NOTHING, "charcoal") for name in ("board", "grill", "pot", "sink")),
        False,
    ]


class Knowledge:
    """The tables that the cook consults in one kitchen."""

    def __init__(self, kitchen: Kitchen) -> None:
        self.routes: Routes = routes_of(kitchen)
        self.jobs = _jobs()
        self.stock = per_content(_stock_of, np.float32)
        self.item_in = per_content(lambda content: ITEMS.index(content.item) if content.item in ITEMS else 0)
        self.on_counter = per_item(lambda item: CONTENT_NUMBERS[Content("counter", item)])
        self.age = per_content(lambda content: content.timer if content.edible else READY_AGE, np.float32)
        self.part = per_content(lambda content: "SMR".index(PART[content.item]) if content.edible else -1)
        reachable = self.routes.unhindered < NO_WAY
        within = [set(kitchen.stations[slots]) for slots in reachable]
        usable = np.array([per_item(lambda item: bool(_next_stations(item) & near), bool) for near in within])  # noqa: B023
        self.usable = (usable << np.arange(len(ITEMS))).sum(axis=1).astype(np.int32)
        self.can_use = usable
        self.divided = bool((reachable[:-1] != reachable[0]).any())
        """Whether the cooks can be in rooms apart, and so have to pass things over counters."""


@cache
def _jobs() -> np.ndarray:
    return np.array([[_job(held, faced) for faced in CONTENTS] for held in ITEMS], np.int32).ravel()


@cache
def _knowledge_of(kitchen: Kitchen) -> Knowledge:
    return Knowledge(kitchen)


def _first_unmet(kinds: Array, made: Array) -> tuple[Array, Array]:
    """The kind and the place of the oldest order that the fillings `made` do not cover."""
    earlier = ((kinds[:, None] == kinds) & (PLACES[:, None] > PLACES)).sum(axis=1)
    unmet = (kinds != NO_ORDER) & (earlier >= jnp.where(kinds == STEAK, made[0], made[1]))
    place = jnp.min(jnp.where(unmet, PLACES, MAX_ORDERS))
    return look_up(kinds, place) * (place < MAX_ORDERS), place


def _is(*items: str) -> np.ndarray:
    return per_item(lambda item: item in items, bool)


def _lacks(part: str) -> np.ndarray:
    return per_item(lambda item: with_part(item, part) is not None, bool)


def _worths(kitchen: Kitchen, state: State, held: Array, counted: Array, habits: Habits) -> Float[Array, " jobs"]:
    """The worth of every job. `held` is the cook's own item, then its partner's."""
    known, kinds = _knowledge_of(kitchen), state.orders.kinds
    totals = look_up(known.stock, jnp.concatenate([counted, look_up(known.on_counter, held)])).sum(axis=0)
    stock = Stock(*totals[:8].reshape(4, 2), *totals[8:15])

    def room_for(free: Array, *items: str) -> Array:
        return free > look_up(_is(*items), held[1])

    to_plate, _ = _first_unmet(kinds, stock.plated)
    to_grill, _ = _first_unmet(kinds, stock.plated + stock.grilling)
    to_start, place = _first_unmet(kinds, stock.plated + stock.grilling + stock.cut + stock.raw)
    start = (place < habits.lookahead) & room_for(stock.free_boards, *CUT)
    grill = room_for(stock.free_grills, *CUT.values())
    boil = (stock.rice < habits.lookahead) & room_for(stock.free_pots, "rice")
    wash = (stock.plates < habits.spare_plates) & room_for(stock.free_sinks, *DIRTY_PLATES)

    # Fillings go onto plates in the order of the orders, unless that would leave the grills full for good.
    fillings = np.array([STEAK, MUSHROOM])
    next_up = fillings == to_plate
    platable = next_up | (to_plate == NO_ORDER) | (~(next_up & (stock.grilling > 0)).any() & (stock.free_grills == 0))
    stoves = state.contents[kitchen.slots_of("grill", "pot")]
    part, age = look_up(known.part, stoves), look_up(known.age, stoves)
    old, rice = age >= WARNING_AGE, part == 2
    filling = (part >= 0) & ~rice & (old | ((part == 0) & platable[0]) | ((part == 1) & platable[1]))
    holding = held[0] != 0
    soon = age >= READY_AGE - habits.notice - 10 * holding
    filling_due = (filling & soon).sum() > look_up(_lacks("S"), held[1]) * ~holding
    rice_due = (rice & soon).sum() > look_up(_lacks("R"), held[1]) * ~holding
    # Food that is about to burn is worth a trip of its own, and so is ready food to a cook with a plate in hand.
    pressing = old | (holding & (age >= READY_AGE))
    urgent = (_lacks("S") & (filling & pressing).any()) | (_lacks("R") & (rice & pressing).any())
    completable = (~_lacks("S") | filling_due) & (~_lacks("R") | rice_due)
    worth_carrying = _is(*PLATES) & (completable | urgent)
    head = per_item(lambda item: ("S" in parts_of(item)) * STEAK + ("M" in parts_of(item)) * MUSHROOM) == kinds[0]
    plate_worth = habits.plating + 6 * per_item(lambda item: len(parts_of(item))) + 10 * head + 30 * urgent

    offers = [
        (_is("meat") & start & (to_start == STEAK), habits.filling),
        (_is("mushroom") & start & (to_start == MUSHROOM), habits.filling),
        (_is("cut_meat") & grill & (to_grill == STEAK), habits.chopping),
        (_is("cut_mushroom") & grill & (to_grill == MUSHROOM), habits.chopping),
        (_is("rice") & boil, habits.rice),
        (_is(*DIRTY_PLATES) & wash, habits.washing),
        (_is("extinguisher") & (stock.fires > 0), 30.0),
        (worth_carrying, plate_worth),
    ]
    fetch = jnp.select(*zip(*offers, strict=True), NEVER)
    carrying = look_up(worth_carrying, held[0])
    jobs = {
        Job.NONE: NEVER,
        Job.USE: CARRY_ON,
        Job.CHOP: habits.chopping,
        Job.SCRUB: habits.washing + 10,
        Job.TAKE_CUT: jnp.where(grill, habits.chopping, NEVER),
        Job.ADD_STEAK: jnp.where(carrying & platable[0], CARRY_ON, NEVER),
        Job.ADD_MUSHROOM: jnp.where(carrying & platable[1], CARRY_ON, NEVER),
        Job.ADD_RICE: jnp.where(carrying, CARRY_ON, NEVER),
        Job.ADD_TORTILLA: jnp.where(carrying, CARRY_ON + habits.tortilla, NEVER),
        Job.RESCUE: CARRY_ON + 10,
        Job.DISCARD: jnp.where(look_up(_is(*CUT.values()), held[0]), THROW_AWAY - 100, THROW_AWAY + 50),
        Job.PUT_DOWN: THROW_AWAY,
        Job.SWAP: THROW_AWAY - 200,
    }
    return jnp.concatenate([fetch, jnp.stack([jnp.float32(jobs[job]) for job in Job])])


def script(kitchen: Kitchen, state: State, seat: Seat, habits: Habits) -> Float[Array, " actions"]:
    known = _knowledge_of(kitchen)
    routes, slots = known.routes, np.arange(len(kitchen.slots))
    cells, facings, held = (jnp.where(seat == 0, pair, pair[::-1]) for pair in (state.cells, state.facing, state.held))
    direct, partners = routes.to_slots(cells[0]), routes.to_slots(cells[1])
    direct, partners = (
        steps * (slots != routes.faced_slot(cells[i], facings[i])) for i, steps in enumerate((direct, partners))
    )
    around = routes.to_slots(cells[0], cells[1]) * (direct > 0)
    screened = (around == NO_WAY) & (partners <= 1) & (direct < NO_WAY)
    walk = jnp.minimum(around, direct + jnp.where(screened, 20, 4))

    contents = with_pile(state.contents, state.pile)
    item = look_up(known.item_in, contents)
    counter = kitchen.stations == "counter"
    mine, theirs = look_up(known.can_use, look_up(routes.place_of, cells))
    apart = ((direct < NO_WAY) != (partners < NO_WAY)).any() & (cells[1] != kitchen.off_map) if known.divided else False
    between = counter & (direct < NO_WAY) & (partners < NO_WAY) & apart
    # A raw ingredient left lying about is not on its way to becoming anything, unless it is being passed over.
    stray = counter & ~between & ((item <= ITEMS.index("rice")) | screened)
    contents = contents * ~(counter & screened)
    job = look_up(known.jobs, held[0] * len(CONTENTS) + contents)
    worth = look_up(_worths(kitchen, state, held, contents * ~stray, habits), job)
    worth = jnp.where((job == Job.SWAP) & (item > ITEMS.index("charcoal")), NEVER, worth)

    if known.divided:
        outbound = ~mine & theirs
        leaving, passing = look_up(outbound, item), look_up(outbound, held[0])
        open_to_me = between & ~leaving
        fetching_for_partner = (job < Job.NONE) & look_up(outbound, job) | (job == Job.TAKE_CUT) & outbound[
            ITEMS.index("cut_meat")
        ]
        useless = (job < Job.NONE) & ~look_up(mine | theirs, job)
        worth = jnp.where((fetching_for_partner & ~open_to_me.any()) | useless, NEVER, worth)
        taking = jnp.where(open_to_me & (item != 0), jnp.maximum(worth, CLEAR_HATCHWAY), NEVER)
        giving = jnp.where(open_to_me & passing, CARRY_ON, NEVER)
        worth = jnp.where(between, jnp.where(held[0] == 0, taking, giving), worth)

    wait = READY_AGE - look_up(known.age, contents)
    rivalled = (held == 0).all() & (partners + 0.5 * (seat == 0) < direct + 0.25)
    rows, columns = np.divmod(kitchen.slots, kitchen.columns)
    leaning = habits.east * (columns / kitchen.columns) + habits.south * (rows / kitchen.rows)
    merit = worth - jnp.maximum(walk, wait) - habits.deference * rivalled + leaning
    merit = jnp.where(direct < NO_WAY, merit, NEVER)
    slot = jnp.argmax(merit)

    # Serving out of turn ends the streak, so dither while the partner carries the burrito that is due first.
    kind = look_up(per_item(lambda item: ("S" in parts_of(item)) * STEAK + ("M" in parts_of(item)) * MUSHROOM), held)
    out_of_turn = (
        look_up(_is(*BURRITOS), held[0]) & (kind[0] != state.orders.kinds[0]) & (kind[1] == state.orders.kinds[0])
    )
    eagerness = jnp.where(look_up(wait, slot) > 0, -SURE, jnp.where(out_of_turn, -3.0, 1.0))
    return routes.logits(cells, facings, slot, merit.max() < NEVER / 2, eagerness, habits)
