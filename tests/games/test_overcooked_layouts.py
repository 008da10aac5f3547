"""Users' own `.layout` files, and mistakes in settings."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.core.errors import TeamplayError
from teamplay.games.overcooked.layout_file import read_layout
from teamplay.games.overcooked.pieces import RECIPES
from teamplay.games.registry import describe, make_game, rebuild

GALLEY = '''{
    "grid": """XXPXX
               O1 2T
               XDXSX""",
    "start_all_orders": [{"ingredients": ["tomato", "onion"]}, {"ingredients": ["onion", "onion", "onion"]}],
    "rew_shaping_params": None,
}
'''


def adding(keys):
    """The galley with more keys, on line 7."""
    return GALLEY.removesuffix("}\n") + keys + "}"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("layouts") / "galley.layout"

    def load(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_layout(path)

    return load


@pytest.mark.parametrize(
    ("keys", "orders", "times"),
    [
        ("", {"OT": 20, "OOO": 20}, {"OT": 20, "T": 20}),
        ('"delivery_reward": 7, "cook_time": 3', {"OT": 7, "OOO": 7}, {"OT": 3, "T": 3}),
        ('"delivery_reward": 0, "cook_time": 0', {"OT": 20, "OOO": 20}, {"OT": 20}),
        ('"recipe_values": [5, 0], "recipe_times": [6, 0]', {"OT": 5, "OOO": 0}, {"OT": 6, "OOO": 0, "T": 20}),
        ('"onion_value": 2, "tomato_value": 3, "onion_time": 4, "tomato_time": 5', {"OT": 5, "OOO": 6}, {"OTT": 14}),
        ('"onion_value": 2, "tomato_value": 0', {"OT": 20, "OOO": 20}, {}),
        ('"start_bonus_orders": [{"ingredients": ["onion", "tomato"]}], "order_bonus": 3', {"OT": 60, "OOO": 20}, {}),
        ('"start_bonus_orders": [{"ingredients": ["tomato"]}], "num_items_for_soup": 3', {"OT": 20, "OOO": 20}, {}),
    ],
)
def test_values_and_times_follow_the_first_rule_that_applies(load, keys, orders, times):
    layout = load(adding(keys))
    assert dict(layout.orders) == orders
    assert times.items() <= dict(zip((recipe.name for recipe in RECIPES), layout.cook_times, strict=True)).items()


def test_missing_orders_mean_every_recipe_and_shaping_can_be_set(load):
    layout = load('{"grid": "XPXX\\nO12S\\nXDXX", "rew_shaping_params": {"SOUP_PICKUP_REWARD": 1}}')
    assert layout.rewards == (20,) * 9
    assert layout.shaping == (3, 3, 1)


@pytest.mark.parametrize(
    "text",
    [
        GALLEY.replace("\n", "\r\n"),
        "\ufeff" + GALLEY,
        GALLEY.replace("\n", "  \n\n"),
        GALLEY.replace('"""XXPXX', '"""\n\tXXPXX').replace('XDXSX"""', 'XDXSX\n"""'),
        "# My kitchen\n\n  " + GALLEY + "# The end",
    ],
    ids=["crlf", "bom", "blank rows", "grid on its own lines", "comments"],
)
def test_untidy_file_gives_the_clean_files_layout(load, text):
    assert load(text) == load(GALLEY)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GALLEY.replace("O1 2T", "O1  2T"), "line 3: grid row 2: 6 tiles wide"),
        (GALLEY.replace("XDXSX", "XD SX"), "line 4: grid row 3, column 3: the border is open"),
        (GALLEY.replace("O1 2T", "1O 2T"), "line 3: grid row 2, column 1: the border is open"),
        (GALLEY.replace("O1 2T", "O1?2T"), r"line 3: grid row 2, column 3: unknown symbol '\?'"),
        (GALLEY.replace("O1 2T", "O132T"), "column 3: unknown symbol '3'; there are two cooks"),
        (GALLEY.replace("O1 2T", "O112T"), "line 3: grid row 2, column 3: a second start 1"),
        (GALLEY.replace("O1 2T", "O1  T"), "line 2: grid: no start 2"),
        (GALLEY.replace("XDXSX", "XXXSX"), r"line 2: grid: no dish supply \(D\)"),
        (GALLEY.replace("O1 2T", "X1 2X"), r"no onion supply \(O\) or tomato supply \(T\)"),
        (GALLEY.replace("XXPXX", "X" * 33), "the limit is 32"),
        (GALLEY.replace('"tomato"', '"leek"'), r"line 5: start_all_orders\[0\].ingredients\[0\] = 'leek'"),
        (adding('"cook_tme": 3'), "line 7: unknown key 'cook_tme'; did you mean 'cook_time'"),
        (adding('"cook_time": -3'), "line 7: cook_time = -3"),
        (adding('"cook_time": 3, "cook_time": 4'), "line 7: the key 'cook_time' is given twice"),
        (adding('"onion_time": 3'), "line 7: onion_time: give onion_time and tomato_time together"),
        (adding('"cook_time": 3, "recipe_times": [1, 2]'), "line 7: recipe_times: it conflicts with cook_time"),
        (adding('"recipe_values": [1]'), "line 7: recipe_values: it needs one number for each order"),
        (adding('"onion_time": 9000, "tomato_time": 1'), "at most 10,000 steps"),
        (adding('"start_state": {}'), "line 7: start_state is not supported"),
        (adding('"order_bonus": float("inf")'), "line 7: 'order_bonus' holds code"),
        (adding('"cook_time" 3'), "line 7: not a Python dictionary"),
        ("{}", "the key grid is missing"),
        ("", "line 1: a layout is one dictionary"),
        ("[" * 5000, "not a Python dictionary"),
        (GALLEY.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: f"{value[-30:]}",
)
def test_bad_file_is_refused_with_its_name_the_place_and_the_cause(load, text, message):
    with pytest.raises(TeamplayError, match=rf"galley\.layout.*{message}") as caught:
        load(text)
    assert "\n" not in str(caught.value)


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, len(GALLEY)), st.integers(0, 3), st.text('XPO12 \n"{}[],:-*', max_size=3))
def test_typo_gives_a_layout_or_a_one_line_error(load, position, cut, typed):
    try:
        load(GALLEY[:position] + typed + GALLEY[position + cut :])
    except TeamplayError as error:
        assert "galley.layout" in str(error) and "\n" not in str(error)


def test_code_in_a_file_is_not_run(load, tmp_path):
    with pytest.raises(TeamplayError, match="holds code"):
        load(adding(f'"cook_time": open({str(tmp_path / "ran")!r}, "w")'))
    assert not (tmp_path / "ran").exists()


def test_station_out_of_reach_gets_a_warning(load):
    with pytest.warns(UserWarning, match=r"galley\.layout, line 2: grid row 1, column 1: no cook can reach this pot"):
        load(GALLEY.replace("XXPXX", "PXPXX"))


def test_description_holds_the_layout_and_not_its_path(tmp_path):
    path = tmp_path / "galley.layout"
    path.write_text(GALLEY)
    game = make_game("overcooked", layout=str(path))
    path.unlink()
    description = json.dumps(describe(game))
    assert tmp_path.name not in description
    assert rebuild(json.loads(description)) == game
    assert hash(game.replace(view=3).replace(view=5)) == hash(game)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layout": "cramped"}, "unknown layout 'cramped'; did you mean 'cramped_room'"),
        ({"layout": "absent.layout"}, "absent.layout: No such file"),
        ({"layout": 3}, "game.layout = 3: give a layout's name"),
        ({"layout": {"name": "open", "grid": ["XP X", "O12S", "XDXX"]}}, "row 1, column 3: the border is open"),
        ({"dynamics": "old"}, "has OT on order, but under the old dynamics"),
        ({"view": 4}, "game.view = 4: .*odd number"),
    ],
)
def test_bad_setting_is_refused(settings, message):
    with pytest.raises(TeamplayError, match=message):
        make_game("overcooked", **settings)
