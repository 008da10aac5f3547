"""Reads the `.layout` files of the original game: one Python dictionary, which is parsed and never executed."""

import ast
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from teamplay.core.errors import TeamplayError, unknown
from teamplay.core.files import read_text
from teamplay.core.settings import Settings
from teamplay.games.overcooked.kitchen import unreachable_stations
from teamplay.games.overcooked.layouts import (
    MAX_COOK_TIME,
    MAX_VALUE,
    STATION_NAMES,
    USUAL_COOK_TIME,
    USUAL_VALUE,
    CookTime,
    GridError,
    Layout,
    Shaping,
    Value,
    check_grid,
)
from teamplay.games.overcooked.pieces import POT_SIZE, RECIPES, Recipe

VALUE_KEYS = ("delivery_reward", "recipe_values", "onion_value", "tomato_value")
TIME_KEYS = ("cook_time", "recipe_times", "onion_time", "tomato_time")


class Order(Settings):
    ingredients: Annotated[tuple[Literal["onion", "tomato"], ...], Field(min_length=1, max_length=POT_SIZE)]

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.ingredients.count("onion"), self.ingredients.count("tomato"))


class ShapingKeys(Settings):
    PLACEMENT_IN_POT_REW: Shaping = 3
    DISH_PICKUP_REWARD: Shaping = 3
    SOUP_PICKUP_REWARD: Shaping = 5
    # The original accepts these three and never pays them.
    DISH_DISP_DISTANCE_REW: float = 0
    POT_DISTANCE_REW: float = 0
    SOUP_DISTANCE_REW: float = 0


class LayoutKeys(Settings):
    """The keys of a `.layout` file, under the original's names."""

    model_config = ConfigDict(use_attribute_docstrings=False)

    grid: str
    start_all_orders: tuple[Order, ...] | None = None
    start_bonus_orders: tuple[Order, ...] | None = None
    order_bonus: Value = 2
    delivery_reward: Value | None = None
    recipe_values: tuple[Value, ...] | None = None
    onion_value: Value | None = None
    tomato_value: Value | None = None
    cook_time: CookTime | None = None
    recipe_times: tuple[CookTime, ...] | None = None
    onion_time: CookTime | None = None
    tomato_time: CookTime | None = None
    rew_shaping_params: ShapingKeys | None = None
    old_dynamics: bool = False
    max_num_ingredients: Literal[3] = 3
    # Left over from 2019, and without effect in the original too.
    num_items_for_soup: Any = None
    start_order_list: Any = None

    @model_validator(mode="after")
    def _check_rules_agree(self) -> Self:
        for keys in (VALUE_KEYS, TIME_KEYS):
            _, listed, onion, tomato = keys
            given = [key for key in keys if getattr(self, key) is not None]
            if (onion in given) != (tomato in given):
                raise ValueError(f"{given[-1]}: give {onion} and {tomato} together")
            if len(set(given) - {tomato}) > 1:
                raise ValueError(f"{given[1]}: it conflicts with {given[0]}; keep one of them")
            orders = len(self.start_all_orders or ())
            if listed in given and (not orders or len(getattr(self, listed)) != orders):
                raise ValueError(
                    f"{listed}: it needs one number for each order in start_all_orders, which has {orders}"
                )
        return self

    def _figure(self, recipe: Recipe, keys: tuple[str, ...], usual: int) -> Any:
        """A recipe's value or cook time, from the first rule that gives one."""
        for_all, listed, per_onion, per_tomato = (getattr(self, key) for key in keys)
        entries = dict(zip((order.recipe for order in self.start_all_orders or ()), listed or (), strict=False))
        if for_all:
            return for_all
        if recipe in entries:
            return entries[recipe]
        return recipe.onions * per_onion + recipe.tomatoes * per_tomato if per_onion and per_tomato else usual

    def layout(self, name: str) -> Layout:
        on_order = {order.recipe for order in self.start_all_orders or ()} or set(RECIPES)
        bonuses = {order.recipe: self.order_bonus for order in self.start_bonus_orders or ()}
        orders = tuple(
            (recipe.name, self._figure(recipe, VALUE_KEYS, USUAL_VALUE) * bonuses.get(recipe, 1))
            for recipe in RECIPES
            if recipe in on_order
        )
        cook_times = tuple(self._figure(recipe, TIME_KEYS, USUAL_COOK_TIME) for recipe in RECIPES)
        if max(cook_times) > MAX_COOK_TIME or max(value for _, value in orders) > MAX_VALUE:
            raise ValueError(f"a soup may cook for at most {MAX_COOK_TIME:,} steps and pay at most {MAX_VALUE:,}")
        shaping = self.rew_shaping_params or ShapingKeys()
        return Layout(
            name=name,
            grid=check_grid(tuple(row.strip() for row in self.grid.split("\n") if row.strip())),
            orders=orders,
            cook_times=cook_times,
            shaping=(shaping.PLACEMENT_IN_POT_REW, shaping.DISH_PICKUP_REWARD, shaping.SOUP_PICKUP_REWARD),
            dynamics="old" if self.old_dynamics else "new",
        )


def read_layout(path: Path) -> Layout:
    """The layout in a file. It warns of stations that no cook can reach."""
    nodes = _entries(path)
    values = {key: _literal(path, key, node) for key, node in nodes.items()}

    def place(key: object, row: int | None = None) -> str:
        if (node := nodes.get(str(key))) is None:
            return str(path)
        if row is None or node.end_lineno == node.lineno:
            return f"{path}, line {node.lineno}"
        filled = [index for index, text in enumerate(values["grid"].split("\n")) if text.strip()]
        return f"{path}, line {node.lineno + filled[row]}"

    try:
        layout = LayoutKeys.model_validate(values).layout(path.stem)
    except ValidationError as error:
        cause = _describe(error.errors()[0])
        key = next(iter(error.errors()[0]["loc"]), cause.partition(":")[0])
        raise TeamplayError(f"{place(key)}: {cause}") from None
    except GridError as error:
        raise TeamplayError(f"{place('grid', error.row)}: {error}") from None
    except ValueError as error:
        raise TeamplayError(f"{path}: {error}") from None
    for row, column in unreachable_stations(layout):
        fault = GridError(f"no cook can reach this {STATION_NAMES[layout.grid[row][column]]}", row, column)
        warnings.warn(f"{place('grid', row)}: {fault}", stacklevel=2)
    return layout


def _entries(path: Path) -> dict[str, ast.expr]:
    try:
        # The brackets let the dictionary be indented, and keep its line numbers.
        tree = ast.parse(f"({read_text(path)}\n)", mode="eval").body
    except SyntaxError as error:
        raise TeamplayError(f"{path}, line {error.lineno or 1}: not a Python dictionary ({error.msg})") from None
    except (ValueError, RecursionError, MemoryError):
        raise TeamplayError(f"{path}: not a Python dictionary (it is binary, or nested too deeply)") from None
    if not isinstance(tree, ast.Dict):
        raise TeamplayError(f'{path}, line {tree.lineno}: a layout is one dictionary, such as {{"grid": """..."""}}')
    entries = {}
    for key, node in zip(tree.keys, tree.values, strict=True):
        if not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
            raise TeamplayError(f"{path}, line {node.lineno}: a key must be a name in quotes")
        if key.value in entries:
            raise TeamplayError(f"{path}, line {key.lineno}: the key {key.value!r:.60} is given twice")
        entries[key.value] = node
    return entries


def _literal(path: Path, key: str, node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        raise TeamplayError(
            f"{path}, line {node.lineno}: {key!r:.60} holds code, which is never run; "
            "write numbers, strings, lists, dictionaries, True, False or None"
        ) from None


def _describe(fault: Mapping[str, Any]) -> str:
    keys = fault["loc"]
    name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
    if keys == ("start_state",):
        return "start_state is not supported; remove it, and mark the cooks' starts in the grid"
    if fault["type"] == "extra_forbidden":
        table = LayoutKeys if len(keys) == 1 else ShapingKeys if keys[0] == "rew_shaping_params" else Order
        return str(unknown("key", keys[-1], table.model_fields))
    if fault["type"] == "missing":
        return f"the key {name} is missing"
    cause = "should be a dictionary" if fault["type"] == "model_type" else fault["msg"].removeprefix("Value error, ")
    return f"{name} = {fault['input']!r:.40}: {cause[0].lower()}{cause[1:]}" if keys else cause
