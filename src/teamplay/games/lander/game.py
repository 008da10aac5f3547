"""The lander behind the game protocol."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal

import jax
import jax.numpy as jnp
import numpy as np
import pydantic
from jax.typing import ArrayLike
from jaxtyping import Array, Float, PRNGKeyArray

from teamplay.games.drawing import Artwork, Drawing
from teamplay.games.lander import drawing, rules
from teamplay.games.lander.features import BEHAVIOUR
from teamplay.games.lander.physics import DT
from teamplay.games.lander.published import PUBLISHED
from teamplay.games.lander.rules import LanderState
from teamplay.games.lander.script import pilot_logits
from teamplay.games.lander.terrain import PAD_HALF_WIDTH, WIDTH
from teamplay.games.protocol import Field, Game, Observation, Outcome, Seat, Senses

PUSH_NEWTONS = 1000.0
# Landing is decided by small readings, so networks see them enlarged.
READING_SCALES = np.array([3, 2, 3, 3, 4, 4, 1, 1], np.float32)


class Lander(Game):
    """Seat 0 holds the main engine and seat 1 the side thrusters; they share the reward."""

    frame_seconds = DT
    action_names = (("off", "fire"), ("off", "left", "right"))
    event_names = ("landed", "on_pad", "crashed", "left_screen")
    replays_exactly = False
    senses = Senses("lander", velocities=(2, 3), angles=(4,), inputs=("main_input", "side_input"))
    behaviour = BEHAVIOUR
    published = PUBLISHED

    max_steps: Annotated[int, pydantic.Field(ge=1, le=100_000)] = 1000
    spawn: Literal["random", "centre"] = "random"
    """Anywhere in the middle 60% of the top, or Gymnasium's start."""
    off_pad_penalty: pydantic.NonNegativeFloat = 0.0
    """Taken from a landing outside the flags."""
    impact_penalty: pydantic.NonNegativeFloat = 0.0
    """Taken from a landing for each m/s of its hardest touchdown."""

    @property
    def fields(self) -> Mapping[str, Field]:
        return {
            "lander": Field((8,), np.float32, -np.inf, np.inf, lambda readings: readings * READING_SCALES),
            "side_input": Field((1,), np.float32, -1, 1),
            "main_input": Field((1,), np.float32, 0, 1),
        }

    def default_fields(self, seat: int) -> tuple[str, ...]:
        return ("lander", "side_input")

    def reset(self, key: PRNGKeyArray) -> LanderState:
        draws = jax.random.uniform(key, (15,))
        across = 0.2 + 0.6 * draws[14] if self.spawn == "random" else jnp.float32(0.5)
        return rules.launch(draws[:12], PUSH_NEWTONS * (2 * draws[12:14] - 1), WIDTH * across)

    def noise(self, key: PRNGKeyArray) -> Float[Array, " 2"]:
        return jax.random.uniform(key, (2,), minval=-1.0)

    def step(self, state: LanderState, actions: ArrayLike, noise: Float[Array, " 2"]) -> tuple[LanderState, Outcome]:
        actions = jnp.asarray(actions)
        main = (actions[0] == 1).astype(jnp.float32)
        side = (actions[1] == 2).astype(jnp.float32) - (actions[1] == 1).astype(jnp.float32)
        after, ending = rules.fly(state, main, side, noise)

        on_pad = ending.landed & (jnp.abs(after.craft.origin[0] - WIDTH / 2) <= PAD_HALF_WIDTH)
        landing = 100 - jnp.where(on_pad, 0.0, self.off_pad_penalty) - self.impact_penalty * after.impact
        fuel = rules.MAIN_FUEL * main + rules.SIDE_FUEL * jnp.abs(side)
        flight = rules.potential(after.craft) - rules.potential(state.craft) - fuel
        lost = ending.crashed | ending.left_screen
        reward = jnp.full(2, jnp.where(ending.landed, landing, jnp.where(lost, -100.0, flight)))

        events = jnp.broadcast_to(jnp.stack([ending.landed, on_pad, ending.crashed, ending.left_screen]), (2, 4))
        terminated = ending.landed | lost
        truncated = ~terminated & (after.frame >= self.max_steps)
        return after, Outcome(reward, reward, jnp.zeros(2), events, terminated, truncated)

    def observe(self, state: LanderState, seat: Seat) -> Observation:
        readings = jnp.stack(rules.readings(state.craft))
        return {"lander": readings, "side_input": state.side[None], "main_input": state.main[None]}

    @cached_property
    def artwork(self) -> Artwork:
        return drawing.make_artwork()

    def draw(self, state: LanderState) -> Drawing:
        return drawing.draw(self.artwork, state)

    def script(self, state: LanderState, seat: Seat, style: Float[Array, " style"]) -> Float[Array, " 3"]:
        return pilot_logits(rules.readings(state.craft), style)[seat]
