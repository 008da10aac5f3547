"""Human limits around any agent: delayed hands and eyes that miss small changes (arXiv:2610.31726, section 4)."""

import math
from typing import Annotated, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray
from pydantic import AfterValidator, Field

from teamplay.agents.protocol import Agent, Decision, Memory
from teamplay.core.errors import TeamplayError
from teamplay.core.settings import Settings
from teamplay.games.protocol import Game, Seat, Senses, State

VELOCITY_FLOOR = 0.02


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower end must come first")
    return bounds


Amount = Annotated[float, Field(ge=0, le=10_000)]
Range = Annotated[tuple[Amount, Amount], AfterValidator(_ascending)]


class Profile(NamedTuple):
    """One simulated person's limits."""

    processing_ms: Any
    """The mean delay before a choice reaches the hand."""
    mechanical_ms: Any
    """The mean delay from there to the control."""
    velocity_fraction: Any
    """The least relative change in a velocity that is noticed."""
    angle_fraction: Any


class LimitSettings(Settings):
    """The ranges that profiles are drawn from."""

    processing_ms: Range = (80, 110)
    mechanical_ms: Range = (60, 80)
    velocity_fraction: Range = (0.07, 0.11)
    angle_fraction: Range = (0.045, 0.08)

    def draw(self, seed: int) -> Profile:
        """The delays are independent; one acuity sets both fractions."""
        processing, mechanical, acuity = np.random.default_rng(seed).uniform(size=3)
        places = (processing, mechanical, acuity, acuity)
        ranges = (getattr(self, trait) for trait in Profile._fields)
        return Profile(*(np.float32(low + at * (high - low)) for at, (low, high) in zip(places, ranges, strict=True)))


def delay_frames(mean_frames: ArrayLike, normal: Array, exponential: Array) -> Array:
    """An ex-Gaussian delay with mu = 0.75 m, sigma = 0.12 m and tau = 0.25 m, in whole frames and at least one."""
    return jnp.maximum(jnp.round(mean_frames * (0.75 + 0.12 * normal + 0.25 * exponential)), 1).astype(jnp.int32)


def velocity_threshold(registered: Array, fraction: ArrayLike) -> Array:
    """max(0.02, w |r|)"""
    return jnp.maximum(VELOCITY_FLOOR, fraction * jnp.abs(registered))


def angle_threshold(registered: Array, fraction: ArrayLike) -> Array:
    """w (1 + |r|), halved within 10 degrees of a multiple of 90 and quartered within 2."""
    quarter = math.pi / 2
    off_axis = jnp.abs(registered - quarter * jnp.round(registered / quarter))
    sharpness = jnp.where(off_axis <= math.radians(2), 0.25, jnp.where(off_axis <= math.radians(10), 0.5, 1.0))
    return sharpness * fraction * (1 + jnp.abs(registered))


def notice(senses: Senses, profile: Profile, registered: Array, true: Array) -> Array:
    """Each channel takes its true value once its size has moved by its threshold. Other channels pass."""
    channels = np.arange(len(true))
    threshold = jnp.where(
        np.isin(channels, senses.velocities),
        velocity_threshold(registered, profile.velocity_fraction),
        jnp.where(np.isin(channels, senses.angles), angle_threshold(registered, profile.angle_fraction), 0.0),
    )
    return jnp.where(jnp.abs(jnp.abs(true) - jnp.abs(registered)) >= threshold, true, registered)


class Pipeline(NamedTuple):
    """The hand on each control."""

    held: Int[Array, " controls"]
    committed: Int[Array, " controls"]
    frames_left: Int[Array, " controls"]
    """0 while it is idle."""

    def advance(self, request: Array, delay: Array) -> tuple["Pipeline", Bool[Array, " controls"]]:
        """A new request is executed `delay` frames from now, and others are ignored until then."""
        idle = self.frames_left == 0
        committed = jnp.where(idle, request, self.committed)
        held = jnp.where(self.frames_left == 1, committed, self.held)
        frames_left = jnp.where(idle, jnp.where(request != self.held, delay, 0), self.frames_left - 1)
        return Pipeline(held, committed, frames_left), idle


class LimitedMemory(NamedTuple):
    inner: Memory
    pipeline: Pipeline
    registered: Float[Array, " channels"]
    has_looked: Bool[Array, ""]


class Limited(Agent):
    """`inner` with a person's limits. A scripted player reads the state itself, so only the delays reach it."""

    inner: Agent
    profile: Profile

    def __check_init__(self) -> None:
        if self.game.senses is None:
            raise TeamplayError(f"human limits are not defined for the game {type(self.game).__name__}")

    @property
    def game(self) -> Game:
        return self.inner.game

    @property
    def seats(self) -> tuple[int, ...]:
        return self.inner.seats

    @property
    def fields(self) -> tuple[str, ...]:
        return self.inner.fields

    @property
    def _senses(self) -> Senses:
        assert self.game.senses is not None
        return self.game.senses

    def initial_memory(self, key: PRNGKeyArray) -> LimitedMemory:
        idle = jnp.full(len(self.seats), self.game.idle_action, jnp.int32)
        registered = jnp.zeros(self.game.fields[self._senses.field].shape)
        pipeline = Pipeline(idle, idle, jnp.zeros_like(idle))
        return LimitedMemory(self.inner.initial_memory(key), pipeline, registered, jnp.zeros((), bool))

    def actuation_noise(self, key: PRNGKeyArray) -> Any:
        inner_key, normal_key, exponential_key = jax.random.split(key, 3)
        shape = (2, len(self.seats))
        draws = jax.random.normal(normal_key, shape), jax.random.exponential(exponential_key, shape)
        return self.inner.actuation_noise(inner_key), *draws

    def sense(self, game: Game, state: State, seat: Seat) -> Any:
        return self.inner.sense(game, state, seat)

    def perceive(self, memory: LimitedMemory, sensed: Any) -> tuple[LimitedMemory, Any]:
        if (name := self._senses.field) in self.fields:
            before = jnp.where(memory.has_looked, memory.registered, sensed[name])
            sensed = {**sensed, name: notice(self._senses, self.profile, before, sensed[name])}
            memory = memory._replace(registered=sensed[name], has_looked=jnp.ones((), bool))
        inner, percept = self.inner.perceive(memory.inner, sensed)
        return memory._replace(inner=inner), percept

    def decide(self, memory: LimitedMemory, percept: Any) -> tuple[LimitedMemory, Decision]:
        inner, decision = self.inner.decide(memory.inner, percept)
        return memory._replace(inner=inner), decision

    def actuate(self, memory: LimitedMemory, request: Array, noise: Any) -> tuple[LimitedMemory, Array, Array]:
        inner_noise, normal, exponential = noise
        inner, request, heeded = self.inner.actuate(memory.inner, request, inner_noise)
        # Requests are ignored through both stages, so one timer serves the two.
        delay = sum(
            delay_frames(mean_ms / (1000 * self.game.frame_seconds), normal[stage], exponential[stage])
            for stage, mean_ms in enumerate((self.profile.processing_ms, self.profile.mechanical_ms))
        )
        pipeline, idle = memory.pipeline.advance(request, jnp.asarray(delay))
        return memory._replace(inner=inner, pipeline=pipeline), pipeline.held, heeded & idle
