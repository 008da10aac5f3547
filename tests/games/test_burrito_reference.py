"""Replays the original engine's traces."""

import jax
import numpy as np
import pytest
from support.reference import read_trace, traces

from teamplay.games.burrito.contents import CONTENTS, ITEMS, NOTHING, PART
from teamplay.games.burrito.game import Burrito
from teamplay.games.burrito.interactions import COUNTERS, TERMS
from teamplay.games.burrito.layouts import LAYOUTS

# Distinct powers of two, so that the shaped reward alone tells which terms fired and how many stations burn.
WEIGHTS = {term: 2.0**power for power, term in enumerate(TERMS)} | {"burning": -(2.0 ** len(TERMS))}
LOOSE_SYMBOLS = {"plate": "o", "dirty_plate": "d", "extinguisher": "e"}


def grid_of(header):
    """The layout as the first image shows it, so that traces of any kitchen can be replayed."""
    image = np.array(header["obs0"])
    symbols = np.full(image.shape[:2], ".")
    for channel, legend in {1: " #s", 2: "   mutr", 4: " hpbgwx"}.items():
        symbols = np.where(image[..., channel] > 0, np.array(list(legend))[image[..., channel]], symbols)
    for x, y, item, _ in header["state"]["items"]:
        symbols[y, x] = LOOSE_SYMBOLS[item]
    for cook, (x, y, *_) in zip("12", header["state"]["cooks"], strict=True):
        symbols[y, x] = cook
    return "\n".join(map("".join, symbols))


def as_recorded(game, state):
    columns, items = game.walkable.shape[1], []
    for cell, number in zip(game.kitchen.slots.tolist(), state.contents.tolist(), strict=True):
        station, item, timer = CONTENTS[number]
        if item != NOTHING:
            timed = item in PART or station == "board" or (station, item) == ("sink", "dirty_plate")
            items.append([cell % columns, cell // columns, item, timer if timed else None])
    cooks = zip(state.cells, state.facing, state.held, strict=True)
    orders = zip(state.orders.kinds, state.orders.due, strict=True)
    return {
        "t": state.time,
        "cooks": [[cell % columns, cell // columns, way, ITEMS[held] if held else None] for cell, way, held in cooks],
        "items": sorted(items),
        "pile": state.pile,
        "orders": [[" SM"[kind], due - state.time] for kind, due in orders if kind],
        "cursor": state.orders.cursor,
        "streak": state.orders.streak,
    }


def check_observations(line, full, windowed):
    flags = [[kind == "S", kind == "M"] for kind, _ in line["state"]["orders"]]
    image = np.array(line["obs0"])
    rows, columns = np.indices(image.shape[:2])
    for seat, (x, y, *_) in enumerate(line["state"]["cooks"]):
        image[..., 0] = image[..., 9] == seat + 1 if seat else image[..., 0]
        np.testing.assert_array_equal(full[seat]["grid"], image)
        near = (abs(rows - y) <= 3) & (abs(columns - x) <= 3)
        np.testing.assert_array_equal(windowed[seat]["grid"], image * near[..., None])
        assert windowed[seat]["orders"].tolist() == flags + [[0, 0]] * (4 - len(flags))


@jax.jit(static_argnums=0)
def replay(game, start, actions, winners):
    def step(state, inputs):
        state, outcome = game.step(state, *inputs)
        return state, (state, outcome)

    return jax.lax.scan(step, start, (actions, winners))[1]


@jax.jit(static_argnums=0)
def observe_both(game, state):
    return [[viewer.observe(state, seat) for seat in range(2)] for viewer in (game.replace(view="full"), game)]


@pytest.mark.reference
@pytest.mark.parametrize("path", traces("burrito"))
def test_trace_replays_exactly(path):
    header, *lines = read_trace(path)
    layout = header["layout"] if header["layout"] in LAYOUTS else grid_of(header)
    game = Burrito(layout=layout, max_steps=header["horizon"], shaping=WEIGHTS)
    start = jax.device_get(game.reset(jax.random.key(0)))
    if header["kind"] != "tidy" or header["layout"] not in LAYOUTS:
        x, y, facing = np.array([cook[:3] for cook in header["state"]["cooks"]], np.int32).T
        start = start._replace(cells=y * game.walkable.shape[1] + x, facing=facing)
    assert as_recorded(game, start) == header["state"]
    check_observations(header, *observe_both(game, start))

    actions = np.array([line["actions"] for line in lines], np.int32)
    # Where no cell was contested the draw must not matter, so those steps get either value.
    winners = np.array([time % 2 if line["winner"] is None else line["winner"] for time, line in enumerate(lines)])
    leaves, structure = jax.tree.flatten(jax.device_get(replay(game, start, actions, winners.astype(np.int32))))
    names = np.array(game.event_names)
    for time, line in enumerate(lines):
        state, outcome = structure.unflatten([leaf[time] for leaf in leaves])
        assert as_recorded(game, state) == line["state"], time
        assert outcome.score.tolist() == [line["reward"]] * 2, time
        assert outcome.reward.tolist() == [line["reward"] / 2] * 2, time
        assert (outcome.terminated, outcome.truncated) == (False, time + 1 == header["horizon"])
        for seat in range(2):
            fired = set(names[outcome.events[seat]].tolist())
            assert fired & set(COUNTERS) == set(line["events"][seat]), time
            assert fired & set(TERMS) == set(line["terms"][seat]), time
            levels = len(fired & {"deliver", "deliver_listed", "deliver_first"})
            assert (None, "unlisted", "listed", "first")[levels] == line["delivery"][seat], time
            shaping = sum(WEIGHTS[term] for term in line["terms"][seat]) + WEIGHTS["burning"] * line["burning"]
            assert outcome.shaping[seat] == shaping, time
        if "obs0" in line:
            check_observations(line, *observe_both(game, state))


@pytest.mark.reference
@pytest.mark.parametrize("path", traces("burrito")[:1])
def test_a_kitchen_can_be_read_from_its_trace(path):
    header = read_trace(path)[0]
    game = Burrito(layout=grid_of(header))
    assert as_recorded(game, jax.device_get(game.reset(jax.random.key(0))))["items"] == header["state"]["items"]
