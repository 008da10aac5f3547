"""Overcooked as a `GridGame`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import jax.numpy as jnp
import numpy as np
import pydantic
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt8

from teamplay.core.errors import TeamplayError, unknown
from teamplay.games.drawing import Artwork, Drawing
from teamplay.games.grid import GridGame, View
from teamplay.games.overcooked import drawing, encoding, observation, rules, script
from teamplay.games.overcooked.interactions import EVENT_NAMES
from teamplay.games.overcooked.kitchen import Kitchen, kitchen_of
from teamplay.games.overcooked.layout_file import read_layout
from teamplay.games.overcooked.layouts import LAYOUTS, Layout
from teamplay.games.overcooked.pieces import POT_SIZE, Tile
from teamplay.games.overcooked.rules import State
from teamplay.games.protocol import Field, Game, Observation, Outcome, Seat


def _resolve_layout(given: Any) -> str | Layout:
    """A built-in kitchen stays a name. A file becomes its contents, so that saved settings never depend on it."""
    if isinstance(given, Layout) or (isinstance(given, str) and given in LAYOUTS):
        return given
    if isinstance(given, Mapping):
        return Layout.parse(given, prefix="game.layout.")
    if not isinstance(given, str | Path):
        raise ValueError("give a layout's name, or the path of a .layout file")
    if isinstance(given, str) and not Path(given).suffix and Path(given).name == given:
        raise unknown("layout", given, LAYOUTS)
    return read_layout(Path(given).expanduser())


class Overcooked(GridGame):
    """Two cooks fill pots, plate soups and serve them."""

    frame_seconds: ClassVar[float] = 0.15
    action_names: ClassVar[tuple[tuple[str, ...], ...]] = (rules.ACTION_NAMES,) * 2
    idle_action: ClassVar[int] = rules.STAY
    event_names: ClassVar[tuple[str, ...]] = EVENT_NAMES
    work_events: ClassVar[tuple[str, ...]] = (
        "take_onion_supply",
        "take_tomato_supply",
        "useful_dish",
        "pot_viable",
        "plate_soup",
        "deliver",
    )

    layout: Annotated[str | Layout, pydantic.BeforeValidator(_resolve_layout)] = "counter_circuit"
    """A kitchen's name, or the path of a .layout file."""
    dynamics: Literal["usual", "old", "new"] = "usual"
    """Under "old" a full pot starts by itself; under "new" a cook starts it. "usual" leaves it to the layout."""
    view: View = 5
    """The side of the square that a cook sees, or "full"."""
    channels: Literal[4, 26] = 4
    """Of each cell in the view: 4 codes, or the original's 26-channel encoding."""
    max_steps: Annotated[int, pydantic.Field(ge=1, le=1_000_000)] = 400
    """Steps in an episode."""

    @pydantic.model_validator(mode="after")
    def _check_orders_can_cook(self) -> Self:
        short = [name for name, _ in self.plan.orders if len(name) < POT_SIZE]
        if self.old_dynamics and short:
            raise TeamplayError(
                f"the layout {self.plan.name} has {short[0]} on order, but under the old dynamics every order needs "
                f'{POT_SIZE} ingredients; list only those in start_all_orders, or set dynamics to "new"'
            )
        return self

    @property
    def plan(self) -> Layout:
        """The layout itself, however it was named."""
        return LAYOUTS[self.layout] if isinstance(self.layout, str) else self.layout

    @property
    def old_dynamics(self) -> bool:
        return (self.plan.dynamics if self.dynamics == "usual" else self.dynamics) == "old"

    @property
    def kitchen(self) -> Kitchen:
        return kitchen_of(self.plan, self.old_dynamics)

    @property
    def walkable(self) -> Bool[np.ndarray, "rows columns"]:
        return self.kitchen.tiles[:-1].reshape(self.kitchen.shape) == Tile.FLOOR

    @property
    def fields(self) -> Mapping[str, Field]:
        rows, columns = self.kitchen.shape if self.view == "full" else (self.view, self.view)
        if self.channels == observation.LOSSLESS_CHANNELS:
            shape, encode = (columns, rows, self.channels), encoding.encode_lossless
            return {"view": Field(shape, jnp.uint8, 0, observation.LONGEST_TIMER, encode)}
        encode = partial(encoding.encode_map, self.kitchen) if self.view == "full" else encoding.encode_window
        return {
            "view": Field((rows, columns, self.channels), jnp.uint8, 0, observation.LONGEST_TIMER, encode),
            "hurry": Field((1,), jnp.uint8, 0, 1),
        }

    def hosting(self, home: Game) -> Self:
        hosted = super().hosting(home)
        assert isinstance(home, Overcooked)
        if home.view == "full" and not np.array_equal(home.plan.tiles, self.plan.tiles):
            raise TeamplayError(
                f"it reads the whole of the layout {home.plan.name}, so it cannot play {self.plan.name}"
            )
        return hosted if home.channels == self.channels else hosted.replace(channels=home.channels)

    def reset(self, key: PRNGKeyArray) -> State:
        return rules.opening(self.kitchen)

    def noise(self, key: PRNGKeyArray) -> tuple[()]:
        return ()

    def step(self, state: State, actions: ArrayLike, noise: tuple[()]) -> tuple[State, Outcome]:
        state, reward, events = rules.advance(self.kitchen, state, jnp.asarray(actions, jnp.int32))
        paid, shaping = jnp.full(2, reward), rules.shaping(self.kitchen, events)
        return state, Outcome(paid, paid, shaping, events, jnp.zeros((), bool), state.time >= self.max_steps)

    def observe(self, state: State, seat: Seat) -> Observation:
        view, hurry = self.own_view(state, seat), self.max_steps - state.time < observation.HURRY_STEPS
        if self.channels == observation.LOSSLESS_CHANNELS:
            return {"view": observation.lossless(view, hurry)}
        return {"view": view, "hurry": hurry[None].astype(jnp.uint8)}

    def positions(self, state: State) -> Int[Array, " seats"]:
        return state.cells

    def look(self, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> UInt8[Array, "*shape 4"]:
        return observation.look(self.kitchen, state, seat, cells)

    def alone(self, state: State, seat: Seat) -> State:
        return state._replace(cells=jnp.where(np.arange(2) == seat, state.cells, self.off_map))

    @property
    def artwork(self) -> Artwork:
        return drawing.artwork(self.kitchen)

    def draw(self, state: State) -> Drawing:
        visible = jnp.stack([self.visible(state, seat) for seat in range(self.seats)])
        return drawing.draw(self.kitchen, state, visible, self.max_steps)

    def script(self, state: State, seat: Seat, style: Float[Array, " style"]) -> Float[Array, " actions"]:
        return script.logits(self.kitchen, state, seat, style)
