"""Users' own grids, and mistakes in them and in settings."""

import warnings

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.core.errors import TeamplayError
from teamplay.games.burrito.kitchen import EAST, SOUTH
from teamplay.games.burrito.layouts import LAYOUTS, MAX_SIDE, SYMBOLS
from teamplay.games.registry import describe, make_game, rebuild

VAN = """\
#mutrbg#
o1....2p
#xwhse##
"""

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("grids") / "van.txt"

    def load(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return make_game("burrito", layout=str(path))

    return load


def test_own_grid_sets_the_size_and_the_start(load):
    game = load(VAN)
    state = game.reset(jax.random.key(0))
    assert game.fields["grid"].shape == (3, 8, 12)
    assert (state.cells.tolist(), state.facing.tolist()) == ([9, 14], [SOUTH, SOUTH])
    assert load(VAN + 'Facing = "East"').reset(jax.random.key(0)).facing.tolist() == [EAST, EAST]


def test_a_saved_game_carries_its_grid_and_needs_no_file(load):
    game = load(VAN)
    description = describe(game)
    load(VAN.replace("o", "d"))
    assert "van.txt" not in str(description)
    assert rebuild(description) == game


@pytest.mark.parametrize(
    "saved",
    [
        VAN.replace("\n", "\r\n"),
        VAN.replace("\n", "\r"),
        "\ufeff" + VAN,
        VAN.strip(),
        "\n\n" + VAN.replace("\n", "  \n\n\t"),
        VAN.upper(),
    ],
    ids=["crlf", "cr", "bom", "no last newline", "blanks", "capitals"],
)
def test_the_way_a_file_was_saved_makes_no_difference(load, saved):
    assert load(saved) == load(VAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": holds no grid"),
        (VAN.replace("2p", "2"), ", line 2, column 8: the grid is ragged"),
        (VAN.replace("e##", "e###"), ", line 3, column 9: the grid is ragged"),
        (VAN.replace("e##", "e.#"), ", line 3, column 7: the grid is open"),
        ("\n  " + VAN.replace("t", "?"), r", line 2, column 6: unknown symbol '\?'"),
        (VAN.replace("1.", "1 "), ", line 2, column 3: unknown symbol ' '"),
        (VAN.replace("1.", "11"), ", line 2, column 3: a second start for cook 1"),
        (VAN.replace("2", "."), ": the grid has no start for cook 2"),
        (VAN.replace("w", "#"), r": the grid has no sink \('w'\)"),
        (VAN.replace("r", "#"), ": the grid has no rice dispenser"),
        (VAN.replace("o", "#"), ": the grid has no plate"),
        (VAN + "faceing = north", ", line 4: unknown key 'faceing'; did you mean 'facing'"),
        (VAN + "facing = up", ", line 4: unknown direction 'up'"),
        (VAN + "facing = north\nfacing = east", ", line 5: facing is set twice"),
        (VAN + "facing = str('north')", ", line 4: unknown direction"),
        ('{"grid": "#" * 8}', ", line 1, column 1: unknown symbol '{'"),
        ("#" * (MAX_SIDE + 1), f", line 1, column {MAX_SIDE + 1}: a grid has at most"),
        ("#\n" * (MAX_SIDE + 1), f", line {MAX_SIDE + 1}, column 1: a grid has at most"),
        (VAN.encode("utf-16"), ": not UTF-8"),
    ],
)
def test_a_mistake_is_refused_with_its_file_place_and_cause(load, text, message):
    with pytest.raises(TeamplayError, match=rf"van\.txt{message}"):
        load(text)


@given(st.integers(0, len(VAN) - 1), st.text([*SYMBOLS, "\n", " ", "=", "é"], max_size=2))
def test_any_typing_slip_gives_a_playable_game_or_one_line(load, place, typed):
    try:
        with warnings.catch_warnings(action="ignore"):
            game = load(VAN[:place] + typed + VAN[place + 1 :])
    except TeamplayError as error:
        assert "van.txt" in str(error)
        assert "\n" not in str(error)
    else:
        assert game.walkable.ravel()[game.kitchen.starts].all()
        assert np.isin(game.kitchen.wanted[game.kitchen.floor], game.kitchen.floor).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n " + VAN.replace("#m", "gm"), "line 2, column 2: no cook can reach this grill"),
        (VAN + "#.#.####\n###b####", "line 5, column 4: no cook can reach this board"),
    ],
    ids=["corner", "empty room"],
)
def test_a_station_out_of_reach_gets_one_warning(load, text, message):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        rebuild(describe(load(text).replace(view=3)))
    assert [str(warning.message).partition("van.txt, ")[2] for warning in heard] == [message]


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_benchmarks_are_valid_as_own_grids(load, name):
    assert load(LAYOUTS[name]).kitchen.start_contents == make_game("burrito", layout=name).kitchen.start_contents


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layout": "forced-coord"}, "unknown layout 'forced-coord'; did you mean 'forced_coord'"),
        ({"layout": "grids/none.txt"}, "none.txt: No such file"),
        ({"layout": ""}, "unknown layout ''"),
        ({"layout": 3}, "game.layout = 3"),
        ({"view": 6}, "game.view = 6: .*odd"),
        ({"start": "middle"}, "game.start = 'middle'"),
        ({"max_steps": 0}, "game.max_steps = 0"),
        ({"shaping": {"chopp": 1}}, "did you mean 'game.shaping.chop'"),
        ({"shaping": {"chop": float("nan")}}, "game.shaping.chop = nan"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(TeamplayError, match=message):
        make_game("burrito", **settings)


def test_an_agent_keeps_its_view_but_cannot_change_kitchens():
    ring = make_game("burrito", layout="ring")
    assert ring.hosting(ring.replace(view="full")).view == "full"
    with pytest.raises(TeamplayError, match="another layout"):
        ring.hosting(make_game("burrito"))
