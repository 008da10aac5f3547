"""The rules and the observations of Overcooked, by example and by property."""

from functools import cache

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.core.errors import TeamplayError
from teamplay.games.conformance import check_game
from teamplay.games.overcooked.game import Overcooked
from teamplay.games.overcooked.layouts import LAYOUTS, Layout
from teamplay.games.overcooked.pieces import CONTENTS, DISH, ITEM_COUNT, NOTHING, ONION, SOUP, TOMATO, Tile
from teamplay.games.overcooked.rules import EAST, IDLE, NORTH, WEST, State

GALLEY = Layout(
    name="galley",
    grid=("XPXXX", "O1 2X", "XTDSX"),
    orders=(("OO", 10), ("OOO", 30)),
    cook_times=(2,) * 9,
    shaping=(3, 4, 5),
)
NEW = Overcooked(layout=GALLEY, max_steps=60)
OLD = Overcooked(layout=GALLEY.replace(orders=(("OOO", 30),), dynamics="old"))
# The first cook's deeds, each from its start and back to it.
ADD_ONION, ADD_TOMATO, START, SERVE = "WINI", "SINI", "I", "ESIWNIEESIWW"


@cache
def stepper(game):
    return jax.jit(game.step)


def play(game, first, second="", state=None):
    """Each cook's actions are letters of "NSEW.I". Returns the last state and all outcomes, stacked."""
    state, outcomes = game.reset(None) if state is None else state, []
    for letters in zip(first.ljust(len(second), "."), second.ljust(len(first), "."), strict=True):
        state, outcome = stepper(game)(state, np.array(["NSEW.I".index(letter) for letter in letters], np.int32), ())
        outcomes.append(outcome)
    return jax.device_get(state), jax.tree.map(lambda *steps: np.stack(steps), *outcomes)


def fired(outcomes, seat=0):
    return {name for name, count in zip(NEW.event_names, outcomes.events[:, seat].sum(0), strict=True) if count}


def solo(actions, game=NEW):
    return play(game, actions, state=game.alone(game.reset(None), 0))


def test_soup_pays_both_cooks_and_shaping_only_its_maker():
    _, outcomes = solo(ADD_ONION * 2 + START + SERVE)
    assert outcomes.reward.sum(0).tolist() == outcomes.score.sum(0).tolist() == [10, 10]
    assert outcomes.shaping.sum(0).tolist() == [3 + 3 + 4 + 5, 0]


def test_every_event_fires_in_some_episode():
    episodes = [
        ADD_ONION * 3 + START + "ESIWNI" + "ENII" + "ESI",
        ADD_TOMATO * 2 + START + SERVE,
        "WIENII",
        "SIENII",
        "ESINII" + "NI" + "I" + ".",
        "WII",
    ]
    assert set().union(*(fired(solo(actions)[1]) for actions in episodes)) == set(NEW.event_names)


def test_pot_starts_by_itself_only_under_the_old_dynamics():
    assert solo(ADD_ONION * 3)[0].timers == IDLE
    assert solo(ADD_ONION * 2 + START, OLD)[0].timers == IDLE
    assert solo(ADD_ONION * 3, OLD)[0].timers == solo(ADD_ONION * 3 + START)[0].timers == 1


def test_dish_is_not_useful_beside_a_full_pot_that_is_idle():
    assert "useful_dish" in fired(solo(ADD_ONION * 2 + "ESI")[1])
    assert "useful_dish" not in fired(solo(ADD_ONION * 3 + "ESI")[1])


def test_cooks_may_follow_but_not_swap_or_share_a_cell():
    start = NEW.reset(None).cells.tolist()
    state, _ = play(NEW, "E", "W")
    assert (state.cells.tolist(), state.facings.tolist()) == (start, [EAST, WEST])
    assert play(NEW, "EE", ".W")[0].cells.tolist() == [start[0] + 1, start[1]]
    assert play(NEW, "EW", ".W")[0].cells.tolist() == [start[0], start[1] - 1]


def test_absent_partner_does_nothing_and_blocks_nothing():
    state, outcomes = play(NEW, "EE..", "WSI.", NEW.alone(NEW.reset(None), 0))
    assert state.cells.tolist() == [GALLEY.starts[1], NEW.off_map]
    assert (state.facings[1], state.held[1], fired(outcomes, 1)) == (NORTH, NOTHING, set())


def test_clock_truncates_and_nothing_terminates():
    _, outcomes = play(NEW, "." * 60)
    assert np.flatnonzero(outcomes.truncated).tolist() == [59]
    assert not outcomes.terminated.any()


def test_step_compiles_once():
    game = NEW.replace(max_steps=7)
    play(game, ADD_ONION * 2)
    assert stepper(game)._cache_size() == 1


@given(st.text("NSEWII", min_size=40, max_size=40), st.text("NSEWII", min_size=40, max_size=40))
def test_ingredients_are_conserved(first, second):
    state, outcomes = play(NEW, first, second)
    counts = dict(zip(NEW.event_names, outcomes.events.sum((0, 1)), strict=True))
    things = [*state.items, *state.held]
    about = sum((item in (ONION, TOMATO)) + CONTENTS[item].size for item in things)
    served = counts["deliver"] + counts["deliver_two"] + 2 * counts["deliver_three"]
    assert counts["take_onion_supply"] + counts["take_tomato_supply"] == about + served
    assert state.cells[0] != state.cells[1] and NEW.walkable.ravel()[state.cells].all()


def random_states(game, count, seed):
    """Any cooks on the floor, any items in hands and on counters within reach, and any soups in pots."""
    kitchen, random = game.kitchen, np.random.default_rng(seed)
    counters = np.intersect1d(kitchen.ahead, np.flatnonzero(kitchen.tiles == Tile.COUNTER))
    items = np.zeros((count, game.off_map + 1), np.uint8)
    items[:, counters] = random.integers(ITEM_COUNT, size=(count, len(counters)))
    items[:, kitchen.pots] = random.choice([NOTHING, *range(SOUP, ITEM_COUNT)], (count, len(kitchen.pots)))
    timers = np.where(items[:, kitchen.pots] > 0, random.choice([IDLE, 0, 1, 2, 20], (count, len(kitchen.pots))), IDLE)
    cells = random.permuted(np.tile(kitchen.floor, (count, 1)), axis=1)[:, :2]
    facings, held = random.integers(4, size=(count, 2)), random.integers(ITEM_COUNT, size=(count, 2))
    return State(np.zeros(count, np.int32), cells, facings, held, items, timers)


def test_changing_what_is_out_of_sight_changes_no_observation():
    game = Overcooked()
    states, others = random_states(game, 500, 0), random_states(game, 500, 1)
    rows, columns = np.divmod(np.arange(game.off_map + 1), game.kitchen.shape[1])
    own = states.cells[:, :1]
    hidden = np.maximum(abs(rows - rows[own]), abs(columns - columns[own])) > 2
    partner_hidden = np.take_along_axis(hidden, np.stack([states.cells[:, 1], others.cells[:, 1]], 1), 1).all(1)
    swap = partner_hidden[:, None] & [False, True]
    changed = states._replace(
        cells=np.where(swap, others.cells, states.cells),
        facings=np.where(swap, others.facings, states.facings),
        held=np.where(swap, others.held, states.held),
        items=np.where(hidden, others.items, states.items),
        timers=np.where(hidden[:, game.kitchen.pots], others.timers, states.timers),
    )
    observe = jax.jit(jax.vmap(game.observe, (0, None)))
    assert partner_hidden.sum() > 50
    np.testing.assert_equal(jax.device_get(observe(changed, 0)), jax.device_get(observe(states, 0)))
    assert (observe(changed, 1)["view"] != observe(states, 1)["view"]).any()


@pytest.mark.parametrize("view", [5, "full"])
def test_encoding_tells_apart_every_two_views_that_differ(view):
    game = Overcooked(view=view)
    states, others = random_states(game, 3000, 0), random_states(game, 3000, 1)
    # Neighbours of one state, each differing in one number: a lost detail makes two of them collide.
    first, parts = jax.tree.map(lambda values: values[:1], states), []
    for name in ("facings", "held", "items", "timers"):
        width = getattr(states, name).shape[1]
        one = np.arange(width) == np.arange(3000)[:, None] % width
        near = jax.tree.map(lambda values: np.repeat(values, 3000, 0), first._replace(cells=np.array([[12, 13]])))
        near = near._replace(items=np.where(np.isin(np.arange(46), game.kitchen.pots), SOUP, near.items))
        varied = np.where(one, getattr(others, name), getattr(near, name))
        if name == "items":
            near = near._replace(timers=np.full_like(near.timers, IDLE))
        parts.append(near._replace(**{name: varied}))
    states = jax.tree.map(lambda *values: np.concatenate(values), states, *parts)

    @jax.jit
    @jax.vmap
    def read(state):
        view = game.observe(state, 0)["view"]
        return view.ravel(), game.fields["view"].encode(view)

    views, inputs = (np.asarray(part) for part in read(states))
    assert len({row.tobytes() for row in views}) == len({row.tobytes() for row in inputs}) > 2000
    assert abs(inputs).max() <= 1.5


def test_window_shows_tiles_items_timers_and_cooks():
    state, _ = play(NEW, ADD_ONION + START + "ESI", "N")
    state = state._replace(timers=np.array([7], np.int32))
    view = np.asarray(jax.jit(NEW.observe)(state, 0)["view"])
    assert view[2, 2].tolist() == [Tile.FLOOR, DISH, 0, 2]
    assert view[2, 3].tolist() == [Tile.FLOOR, NOTHING, 0, 5]
    assert view[1, 1].tolist() == [Tile.POT, SOUP, 8, 0]
    assert not view[[0, 4]].any()


def test_agent_of_a_window_plays_any_kitchen_and_one_of_a_full_view_only_its_own():
    home = Overcooked(layout="cramped_room", view=7, channels=26)
    assert Overcooked().hosting(home) == Overcooked(view=7, channels=26)
    with pytest.raises(TeamplayError, match="whole of the layout cramped_room"):
        Overcooked().hosting(home.replace(view="full"))


@pytest.mark.parametrize(
    "settings",
    [
        {"layout": name, "view": (5, "full", 3)[number % 3], "channels": (4, 26)[number // 6]}
        for number, name in enumerate(LAYOUTS)
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_game_keeps_the_protocol(settings):
    check_game(Overcooked(**settings), episodes=2)
