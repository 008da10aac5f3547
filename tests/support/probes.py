"""Tiny games whose values and best play are known."""

from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from teamplay import Artwork, Field, Game, Outcome
from teamplay.games.drawing import box, place


class Clock(NamedTuple):
    step: jax.Array
    cue: jax.Array


class Probe(Game):
    """A cue is shown on the first step only. Each seat is paid for naming it on the last."""

    frame_seconds = 0.1
    action_names = (("low", "high"), ("low", "high"))
    event_names = ("named",)
    interchangeable_seats = True

    max_steps: int = 4

    @property
    def fields(self):
        return {"cue": Field((1,), np.float32, -1, 1)}

    def reset(self, key):
        return Clock(jnp.int32(0), jax.random.bernoulli(key).astype(jnp.int32))

    def noise(self, key):
        return ()

    def step(self, state, actions, noise):
        last = state.step + 1 >= self.max_steps
        named = last & (jnp.asarray(actions) == state.cue)
        paid = named.astype(jnp.float32)
        return state._replace(step=state.step + 1), Outcome(
            paid, paid, jnp.zeros(2), named[:, None], last, jnp.bool_(False)
        )

    def observe(self, state, seat):
        return {"cue": jnp.where(state.step == 0, 2.0 * state.cue - 1, 0.0)[None]}

    @property
    def artwork(self):
        return Artwork(4, 1, "#ffffff", {"dot": (box("#000000", 0, 0, 1, 1),)})

    def draw(self, state):
        return place(0, state.step, 0)


class Wage(Probe):
    """Every step pays 1, and one in four ends the episode, by the rules or by the clock."""

    ending: Literal["terminated", "truncated"] = "terminated"

    def noise(self, key):
        return jax.random.bernoulli(key, 0.25)

    def step(self, state, actions, noise):
        ends = noise & (self.ending == "terminated"), noise & (self.ending == "truncated")
        return state, Outcome(jnp.ones(2), jnp.ones(2), jnp.zeros(2), jnp.zeros((2, 1), bool), *ends)

    def observe(self, state, seat):
        return {"cue": jnp.ones(1)}


class Poisoned(Probe):
    """Pays NaN now and then."""

    def noise(self, key):
        return jax.random.uniform(key)

    def step(self, state, actions, noise):
        state, outcome = super().step(state, actions, noise)
        return state, outcome._replace(reward=jnp.where(noise < 2e-4, jnp.nan, outcome.reward))
