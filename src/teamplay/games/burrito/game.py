"""Burrito behind the game protocol."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal, Self

import jax
import jax.numpy as jnp
import numpy as np
import pydantic
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from teamplay.core.errors import TeamplayError
from teamplay.core.settings import Settings
from teamplay.games.burrito import drawing, interactions, observation, rules
from teamplay.games.burrito.contents import READY_AGE, look_up
from teamplay.games.burrito.habits import habits_of
from teamplay.games.burrito.kitchen import ACTIONS, STAY, Kitchen, kitchen_of
from teamplay.games.burrito.layouts import inline_layout
from teamplay.games.burrito.orders import MAX_ORDERS
from teamplay.games.burrito.rules import State
from teamplay.games.burrito.script import script
from teamplay.games.drawing import Artwork, Drawing
from teamplay.games.grid import GridGame, View
from teamplay.games.protocol import Field, Game, Observation, Outcome, Seat


class Shaping(Settings):
    """What a cook is paid for each of its own shaping terms. The defaults are the original's built-in ones."""

    take_meat: float = 0.0
    take_mushroom: float = 0.0
    take_tortilla: float = 0.0
    take_rice: float = 0.0
    plate_tortilla: float = 0.0
    chop: float = 1.0
    take_cut: float = 0.0
    load_grill: float = 1.5
    load_pot: float = 1.5
    plate_from_grill: float = 3.0
    plate_from_pot: float = 3.0
    combine: float = 5.0
    scrub: float = 1.0
    take_washed: float = 0.0
    extinguish: float = 1.0
    bin_charcoal: float = 1.0
    serve: float = 10.0
    burning: float = 0.0
    """Paid to both cooks, each step, for each station on fire."""


class Burrito(GridGame):
    """Two cooks make steak and mushroom burritos against a queue of timed orders."""

    frame_seconds: ClassVar[float] = 0.1
    action_names: ClassVar[tuple[tuple[str, ...], ...]] = (ACTIONS, ACTIONS)
    idle_action: ClassVar[int] = STAY
    event_names: ClassVar[tuple[str, ...]] = interactions.EVENTS
    work_events: ClassVar[tuple[str, ...]] = (
        *("chop", "load_grill", "load_pot", "plate_from_grill", "plate_from_pot", "plate_tortilla"),
        *("scrub", "extinguish", "deliver_listed"),
    )

    layout: Annotated[str, pydantic.BeforeValidator(inline_layout)] = "open"
    """open, ring, hallway, forced_coord, or the path of your own grid."""
    view: View = 7
    """The side of the square that a cook sees, or "full"."""
    max_steps: int = pydantic.Field(2400, ge=1, le=1_000_000)
    """Steps in an episode."""
    start: Literal["fixed", "random"] = "fixed"
    """Whether the cooks start where the layout puts them, or on any two floor cells."""
    shaping: Shaping = Shaping()

    @property
    def kitchen(self) -> Kitchen:
        return kitchen_of(self.layout)

    @property
    def walkable(self) -> Bool[np.ndarray, "rows columns"]:
        return self.kitchen.walkable

    @property
    def fields(self) -> Mapping[str, Field]:
        shape = (*self.walkable.shape, len(observation.Channel))
        return {
            "grid": Field(shape, np.int8, -1, READY_AGE, partial(observation.encode, self.kitchen)),
            "orders": Field((MAX_ORDERS, 2), np.int8, 0, 1),
        }

    def hosting(self, home: Game) -> Self:
        if isinstance(home, Burrito) and home.layout != self.layout:
            raise TeamplayError("it is for another layout of Burrito")
        return super().hosting(home)

    def reset(self, key: PRNGKeyArray) -> State:
        return rules.start(self.kitchen, key if self.start == "random" else None)

    def noise(self, key: PRNGKeyArray) -> Int[Array, ""]:
        """The cook that gets an empty cell which both step into."""
        return jax.random.bernoulli(key).astype(jnp.int32)

    def step(self, state: State, actions: ArrayLike, noise: Int[Array, ""]) -> tuple[State, Outcome]:
        state, report = rules.step(self.kitchen, state, jnp.asarray(actions, jnp.int32), noise)
        weights = [getattr(self.shaping, name) if name in interactions.TERMS else 0 for name in self.event_names]
        earned = look_up((interactions.tables().events @ weights).astype(np.float32), report.event_sets)
        score = jnp.full(2, report.pay, jnp.float32)
        shaping = earned + self.shaping.burning * report.burning
        return state, Outcome(score / 2, score, shaping, report.events, jnp.bool(False), state.time >= self.max_steps)

    def observe(self, state: State, seat: Seat) -> Observation:
        return {"grid": self.map_view(state, seat, self.visible(state, seat)), "orders": observation.order_flags(state)}

    def positions(self, state: State) -> Int[Array, " seats"]:
        return state.cells

    def look(self, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> Int[Array, "*shape channels"]:
        return observation.look(self.kitchen, state, seat, cells)

    def alone(self, state: State, seat: Seat) -> State:
        return state._replace(cells=jnp.where(jnp.arange(2) == seat, state.cells, self.off_map))

    def script(self, state: State, seat: Seat, style: Float[Array, " style"]) -> Float[Array, " actions"]:
        return script(self.kitchen, state, seat, habits_of(style))

    @property
    def artwork(self) -> Artwork:
        return drawing.artwork(self.kitchen)

    def draw(self, state: State) -> Drawing:
        return drawing.draw(
            self.kitchen, state, jnp.stack([self.visible(state, seat) for seat in range(2)]), self.max_steps
        )
