"""Burrito's rules, one worked example at a time, and what holds in any play."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.games.burrito.contents import (
    CONTENT_NUMBERS,
    CONTENTS,
    DIRTY_PLATES,
    ITEMS,
    NOTHING,
    PLATES,
    Content,
)
from teamplay.games.burrito.game import Burrito
from teamplay.games.burrito.interactions import interact
from teamplay.games.burrito.kitchen import EAST, INTERACT, NORTH, SOUTH, STAY, WEST
from teamplay.games.burrito.layouts import LAYOUTS
from teamplay.games.burrito.orders import Orders
from teamplay.games.conformance import check_game

GAME = Burrito(shaping={"burning": -0.25})
STEP, OBSERVE = jax.jit(GAME.step), jax.jit(GAME.observe)
START = jax.device_get(jax.jit(GAME.reset)(jax.random.key(0)))
ROWS, COLUMNS = GAME.walkable.shape
POSES = {
    "counter": (1, 1, NORTH),
    "board": (2, 1, NORTH),
    "hatch": (5, 1, NORTH),
    "window": (6, 1, NORTH),
    "sink": (8, 2, EAST),
    "rice": (3, 2, SOUTH),
    "mushroom": (4, 2, SOUTH),
    "meat": (5, 2, SOUTH),
    "tortilla": (6, 2, SOUTH),
    "bin": (1, 4, WEST),
    "pot": (2, 5, SOUTH),
    "grill": (6, 5, SOUTH),
}
"""Where a cook in `open` stands to use each station."""
ASIDE = (8, 5, NORTH)


def scene(first, second=ASIDE, held=(NOTHING, NOTHING), faced=None, **numbers):
    """A state of `open` with the cooks at poses (x, y, facing), and `faced` in front of cook 0."""
    x, y, facing = np.array([first, second], np.int32).T
    cells, contents = y * COLUMNS + x, START.contents.copy()
    if faced:
        contents[GAME.kitchen.slot_of[GAME.kitchen.ahead[cells[0], facing[0]]]] = CONTENT_NUMBERS[faced]
    hands = np.array([ITEMS.index(item) for item in held], np.int32)
    numbers = {name: np.int32(value) for name, value in numbers.items()}
    return START._replace(cells=cells, facing=facing, held=hands, contents=contents, **numbers)


def step(state, *actions, winner=0):
    return jax.device_get(STEP(state, np.array(actions, np.int32), np.int32(winner)))


def use(held, faced):
    return step(scene(POSES[faced.station], held=(held, NOTHING), faced=faced, pile=1), INTERACT, STAY)


def in_front(state):
    return CONTENTS[state.contents[GAME.kitchen.slot_of[GAME.kitchen.ahead[state.cells[0], state.facing[0]]]]]


def fired(outcome, seat=0):
    return {name for name, flag in zip(GAME.event_names, outcome.events[seat], strict=True) if flag}


def with_orders(state, kinds, left, streak=0):
    places = np.zeros((2, 4), np.int32)
    places[:, : len(kinds)] = [" SM".index(kind) for kind in kinds], state.time + np.array(left)
    return state._replace(orders=Orders(*places, np.int32(0), np.int32(streak)))


def orders_of(state):
    return "".join(" SM"[kind] for kind in state.orders.kinds).strip()


@pytest.mark.parametrize(
    ("held", "faced", "then_held", "then_there", "events", "shaping"),
    [
        ("meat", ("counter",), NOTHING, ("meat",), "put:meat", 0),
        ("plate", ("counter",), NOTHING, ("plate",), "", 0),
        ("meat", ("counter", "rice"), "rice", ("meat",), "take:meat put:meat", 0),
        ("plate_R", ("counter", "tortilla"), "plate_RT", (), "", 0),
        ("tortilla", ("counter", "plate"), "plate_T", (), "", 0),
        ("tortilla", ("counter", "plate_R"), "plate_R", ("tortilla",), "take:tortilla put:tortilla", 0),
        (NOTHING, ("rice",), "rice", (), "take:rice take_rice", 0),
        ("plate_S", ("tortilla",), "plate_ST", (), "plate_tortilla", 0),
        ("meat", ("board",), NOTHING, ("cut_meat", 0), "board_meat", 0),
        (NOTHING, ("board", "cut_meat", 1), NOTHING, ("cut_meat", 2), "chop", 1),
        (NOTHING, ("board", "cut_meat", 2), "cut_meat", (), "take:cut_meat take_cut", 0),
        ("cut_meat", ("grill",), NOTHING, ("grill_steak", 1), "load_grill load_steak", 1.5),
        ("rice", ("pot", "charcoal"), "charcoal", ("pot_rice", 1), "load_pot load_rice", 1.5),
        ("plate", ("pot", "pot_rice", 79), "plate", ("pot_rice", 80), "", 0),
        ("plate", ("pot", "pot_rice", 80), "plate_R", (), "plate_from_pot from_pot:plate_R", 3),
        ("plate_T", ("grill", "grill_steak", 221), "plate_ST", (), "plate_from_grill from_grill:plate_ST combine", 8),
        ("plate_M", ("grill", "grill_steak", 221), "plate_M", ("grill_steak", 222), "", 0),
        ("plate", ("grill", "grill_steak", 222), "plate", ("grill_steak", 222), "", -0.25),
        ("extinguisher", ("pot", "pot_rice", 222), "extinguisher", ("charcoal",), "extinguish", 1),
        ("dirty_plate_h", ("sink",), NOTHING, ("dirty_plate", 0), "put:dirty_plate", 0),
        (NOTHING, ("sink", "dirty_plate", 2), NOTHING, ("plate",), "scrub", 1),
        (NOTHING, ("sink", "plate"), "plate", (), "take:plate take_washed", 0),
        ("plate_SRT", ("bin",), "dirty_plate", (), "bin", 0),
        ("charcoal", ("bin",), NOTHING, (), "bin put:charcoal bin_charcoal", 1),
    ],
)
def test_interaction(held, faced, then_held, then_there, events, shaping):
    state, outcome = use(held, Content(*faced))
    assert (ITEMS[state.held[0]], in_front(state)) == (then_held, Content(faced[0], *then_there))
    assert (fired(outcome), fired(outcome, 1), outcome.shaping[0]) == (set(events.split()), set(), shaping)


@pytest.mark.parametrize(
    ("held", "station"),
    [
        ("meat", "grill"),
        ("rice", "grill"),
        ("cut_meat", "pot"),
        ("rice", "board"),
        ("plate", "sink"),
        ("plate", "bin"),
        ("extinguisher", "bin"),
        ("plate_SR", "window"),
        ("plate_T", "tortilla"),
        ("dirty_plate", "tortilla"),
    ],
)
def test_station_refuses_what_is_not_for_it(held, station):
    state, outcome = use(held, Content(station))
    assert (ITEMS[state.held[0]], in_front(state), fired(outcome)) == (held, Content(station), set())


def test_every_event_and_shaping_term_fires():
    examples = {(held, interact(held, faced).events): (held, faced) for held in ITEMS for faced in CONTENTS[1:]}
    assert set().union(*(fired(use(*example)[1]) for example in examples.values())) == set(GAME.event_names)


@pytest.mark.parametrize(("pile", "then_held", "then_pile"), [(0, NOTHING, 0), (2, "dirty_plate_h", 1)])
def test_hatch_gives_plates_while_it_has_any(pile, then_held, then_pile):
    state, outcome = step(scene(POSES["hatch"], pile=pile), INTERACT, STAY)
    assert (ITEMS[state.held[0]], state.pile, fired(outcome)) == (then_held, then_pile, {"take:dirty_plate"})


def test_cook_1_sees_what_cook_0_did_in_the_same_step():
    state, _ = step(scene(POSES["window"], POSES["hatch"], ("plate_SRT", NOTHING)), INTERACT, INTERACT)
    assert (ITEMS[state.held[1]], state.pile) == ("dirty_plate_h", 0)


@pytest.mark.parametrize(("order", "other_holds"), [(1, NOTHING), (-1, "rice")])
def test_meat_at_a_pot_cancels_the_partners_interaction_for_cook_0_only(order, other_holds):
    state = scene(*[POSES["pot"], POSES["rice"]][::order], ("meat", NOTHING)[::order])
    assert ITEMS[step(state, INTERACT, INTERACT)[0].held[::order][1]] == other_holds


@pytest.mark.parametrize(
    ("columns", "actions", "winner", "then_columns"),
    [
        ((1, 2), (WEST, EAST), 0, [1, 3]),
        ((1, 2), (EAST, WEST), 0, [1, 2]),
        ((1, 2), (EAST, INTERACT), 0, [1, 2]),
        ((1, 2), (EAST, NORTH), 0, [1, 2]),
        ((1, 2), (EAST, EAST), 1, [2, 3]),
        ((1, 3), (EAST, WEST), 0, [2, 3]),
        ((1, 3), (EAST, WEST), 1, [1, 2]),
    ],
    ids=["wall", "exchange", "occupied", "turning", "following", "won by 0", "won by 1"],
)
def test_movement(columns, actions, winner, then_columns):
    state, _ = step(scene(*((x, 1, SOUTH) for x in columns)), *actions, winner=winner)
    assert (state.cells - COLUMNS).tolist() == then_columns
    assert state.facing.tolist() == [SOUTH if action == INTERACT else action for action in actions]


@pytest.mark.parametrize(
    ("kinds", "left", "streak", "pay", "then_kinds", "then_streak"),
    [
        ("SS", 396, 0, 80 + 8, "SM", 1),
        ("SS", 395, 1, 80 + 2 * 5, "SM", 2),
        ("SM", 198, 3, 80 + 2 * 5, "MM", 4),
        ("SM", 197, 4, 80 + 5 * 3, "MM", 5),
        ("MS", 600, 9, 80 + 8, "MM", 0),
        ("MM", 600, 9, 0, "MM", 0),
    ],
)
def test_delivery_pays_by_time_left_and_streak(kinds, left, streak, pay, then_kinds, then_streak):
    start = with_orders(scene(POSES["window"], held=("plate_SRT", NOTHING)), kinds, [left, left], streak)
    state, outcome = step(start, INTERACT, STAY)
    assert (outcome.score.tolist(), outcome.reward.tolist()) == ([pay, pay], [pay / 2, pay / 2])
    assert (orders_of(state), state.orders.streak, state.pile, outcome.shaping[0]) == (then_kinds, then_streak, 1, 10)


def test_unmet_orders_expire_and_the_queue_grows_to_four():
    state, queues = with_orders(START, "SM", [600, 600], streak=3), {}
    for _ in range(1200):
        state, outcome = step(state, STAY, STAY)
        assert not outcome.score.any()
        queues.setdefault((orders_of(state), int(state.orders.streak)), int(state.time))
    assert queues == {
        ("SM", 3): 1,
        ("SMM", 3): 551,
        ("MMM", 0): 600,
        ("MMMS", 0): 701,
        ("MMSS", 0): 1151,
        ("SSMS", 0): 1200,
    }


@pytest.mark.parametrize(("time", "truncated"), [(2398, False), (2399, True)])
def test_only_the_clock_ends_an_episode(time, truncated):
    _, outcome = step(START._replace(time=np.int32(time)), STAY, STAY)
    assert (outcome.terminated, outcome.truncated) == (False, truncated)


def test_a_cook_taken_off_the_map_does_nothing_and_is_not_seen():
    state = jax.device_get(GAME.alone(scene(POSES["rice"], POSES["mushroom"]), 0))
    for action in (INTERACT, WEST, INTERACT):
        state, outcome = step(state, EAST, action)
        assert not outcome.events.any()
    assert state.cells.tolist() == [2 * COLUMNS + 6, GAME.off_map]
    assert np.asarray(OBSERVE(state, 0)["grid"])[..., 9].sum() == 1


def test_random_starts_are_any_two_floor_cells():
    game = Burrito(layout="forced_coord", start="random")
    starts = jax.device_get(jax.jit(jax.vmap(game.reset))(jax.random.split(jax.random.key(0), 2000)))
    assert (starts.cells[:, 0] != starts.cells[:, 1]).all()
    assert set(starts.cells[:, 0]) == set(starts.cells[:, 1]) == set(np.flatnonzero(game.walkable))
    assert (starts.facing == NORTH).all()


def test_no_interaction_makes_or_loses_a_plate():
    def plates(*items):
        return sum(item in PLATES + DIRTY_PLATES for item in items)

    for held in ITEMS:
        for faced in CONTENTS:
            if faced.station not in ("hatch", "window"):
                effect = interact(held, faced)
                assert plates(effect.held, effect.content.item) == plates(held, faced.item)


def random_scene(rng):
    cells = rng.choice(GAME.kitchen.floor, 2, replace=False)
    contents = [rng.choice(CHOICES[station]) for station in GAME.kitchen.stations]
    state = scene(*((cell % COLUMNS, cell // COLUMNS, rng.integers(4)) for cell in cells), rng.choice(ITEMS, 2))
    return state._replace(contents=np.array(contents, np.int32), pile=np.int32(rng.integers(5)))


CHOICES = {
    station: [number for content, number in CONTENT_NUMBERS.items() if content.station == station] for station in POSES
} | {"hatch": [CONTENT_NUMBERS[Content("hatch")]]}


@given(st.integers(0, 2**32), st.integers(0, 1))
def test_nothing_outside_the_view_changes_the_observation(seed, seat):
    rng = np.random.default_rng(seed)
    state, other = random_scene(rng), random_scene(rng)

    def hidden(cells):
        return (abs(np.array(np.divmod(cells, COLUMNS)).T - divmod(state.cells[seat], COLUMNS)) > 3).any(axis=1)

    changed = other._replace(
        contents=np.where(hidden(GAME.kitchen.slots), other.contents, state.contents),
        **{
            name: np.where(hidden(state.cells) & hidden(other.cells), getattr(other, name), getattr(state, name))
            for name in ("cells", "facing", "held")
        },
    )
    seen = OBSERVE(state, seat)
    np.testing.assert_equal(*jax.device_get((OBSERVE(changed, seat), seen)))
    assert not np.array_equal(OBSERVE(state._replace(contents=other.contents), seat)["grid"], seen["grid"])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("view", [7, "full"])
def test_declared_shapes_are_the_real_ones(layout, view):
    game = Burrito(layout=layout, view=view)
    observation = jax.eval_shape(lambda key: game.observe(game.reset(key), 0), jax.random.key(0))
    assert {name: (values.shape, values.dtype) for name, values in observation.items()} == {
        name: (field.shape, field.dtype) for name, field in game.fields.items()
    }


def test_keeps_the_game_protocol():
    check_game(Burrito(layout="forced_coord", start="random", max_steps=600))
