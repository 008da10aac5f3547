"""Coop mining behind the game protocol."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Annotated, ClassVar, Self

import jax.numpy as jnp
import numpy as np
import pydantic
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from teamplay.core.errors import TeamplayError
from teamplay.games.drawing import Artwork, Drawing
from teamplay.games.grid import GridGame, View
from teamplay.games.mining import observation, pixels, rules
from teamplay.games.mining.drawing import draw_mine, make_artwork
from teamplay.games.mining.geometry import ACTIONS, Geometry, geometry_of
from teamplay.games.mining.maps import MAPS, Rows, resolve_layout
from teamplay.games.mining.rules import Noise, State
from teamplay.games.mining.script import script_logits, traits_of
from teamplay.games.protocol import Field, Game, Observation, Outcome, Seat


class Mining(GridGame):
    """Melting Pot's coop_mining for two: iron pays its miner 1, and gold pays both 8 if both hit it in time."""

    frame_seconds: ClassVar[float] = 0.125
    action_names: ClassVar[tuple[tuple[str, ...], ...]] = (ACTIONS, ACTIONS)
    event_names: ClassVar[tuple[str, ...]] = rules.EVENTS
    work_events: ClassVar[tuple[str, ...]] = ("iron", "gold")

    layout: Annotated[str | Rows, pydantic.BeforeValidator(resolve_layout)] = "official"
    """The map: "official" (27x27), "small" (16x16), the path of a map file, or a list of rows."""
    view: View = observation.OFFICIAL_VIEW
    """The side of the window, which turns with the player and shows one row behind it; or "full"."""
    max_steps: int = pydantic.Field(1000, ge=1, le=rules.LAST_STEP)
    """Steps after which an episode is cut off. From step 1,099 on, the rules may end it sooner by chance."""

    @property
    def geometry(self) -> Geometry:
        return geometry_of(MAPS[self.layout] if isinstance(self.layout, str) else self.layout)

    @property
    def walkable(self) -> Bool[np.ndarray, "rows columns"]:
        return self.geometry.walkable

    @property
    def fields(self) -> Mapping[str, Field]:
        height, width = self.walkable.shape if self.view == "full" else (self.view, self.view)
        # In a window the viewer's own place and facing never change, so a network need not read them.
        miners = (observation.SELF, observation.PARTNER) if self.view == "full" else (observation.PARTNER,)
        encode_view = partial(observation.encode_view, miners=miners)
        return {
            "view": Field((height, width, 2), jnp.uint8, 0, observation.MINER_CODES - 1, encode_view),
            "cooldown": Field((1,), jnp.uint8, 0, rules.COOLDOWN, observation.encode_cooldown),
            "rgb": Field((height * pixels.TILE, width * pixels.TILE, 3), jnp.uint8, 0, 255, pixels.encode),
        }

    def default_fields(self, seat: int) -> tuple[str, ...]:
        return ("view", "cooldown")

    def hosting(self, home: Game) -> Self:
        hosted = super().hosting(home)
        assert isinstance(home, Mining)
        if home.view == "full" and home.walkable.shape != self.walkable.shape:
            sizes = ("x".join(map(str, game.walkable.shape)) for game in (home, self))
            raise TeamplayError("it reads the whole of a {} map, so it cannot play a {} one".format(*sizes))
        return hosted

    def reset(self, key: PRNGKeyArray) -> State:
        return rules.start(self.geometry, key)

    def noise(self, key: PRNGKeyArray) -> Noise:
        return rules.draw_noise(self.geometry, key)

    def step(self, state: State, actions: ArrayLike, noise: Noise) -> tuple[State, Outcome]:
        state, reward, events = rules.advance(self.geometry, state, jnp.asarray(actions, jnp.int32), noise)
        terminated = rules.has_ended(state.time, noise)
        truncated = (state.time >= self.max_steps) & ~terminated
        return state, Outcome(reward, reward, jnp.zeros_like(reward), events, terminated, truncated)

    def observe(self, state: State, seat: Seat) -> Observation:
        view = self.own_view(state, seat)
        return {"view": view, "cooldown": state.cooldown[seat][None].astype(jnp.uint8), "rgb": pixels.render(view)}

    def positions(self, state: State) -> Int[Array, " seats"]:
        return state.cell

    def window(self, state: State, seat: Seat) -> Int[Array, "height width"]:
        if self.view == "full":
            return super().window(state, seat)
        return jnp.asarray(observation.windows(self.geometry, self.view))[state.pose[seat]].astype(jnp.int32)

    def look(self, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> Int[Array, "*shape 2"]:
        return observation.symbols(state, seat, cells, up=0)

    def own_view(self, state: State, seat: Seat) -> Int[Array, "height width 2"]:
        """Facings turn with the window: no frame tells a player which way north is."""
        up = 0 if self.view == "full" else state.facing[seat]
        return observation.symbols(state, seat, self.window(state, seat), up)

    def alone(self, state: State, seat: Seat) -> State:
        return state._replace(cell=jnp.where(np.arange(2) == seat, state.cell, self.off_map))

    @cached_property
    def artwork(self) -> Artwork:
        return make_artwork(self.walkable)

    def draw(self, state: State) -> Drawing:
        seen = jnp.stack([self.visible(state, seat) for seat in range(self.seats)])
        return draw_mine(self.geometry, self.artwork, state, seen)

    def script(self, state: State, seat: Seat, style: Float[Array, " style"]) -> Float[Array, " actions"]:
        return script_logits(self.geometry, state, seat, traits_of(style))
