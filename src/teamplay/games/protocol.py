"""What a game is: pure functions of a state, with all chance passed in as noise."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike, DTypeLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from teamplay.core.errors import TeamplayError
from teamplay.core.settings import Settings
from teamplay.games.drawing import Artwork, Drawing

State = Any
"""A pytree of arrays, usually a NamedTuple."""
Noise = Any
"""A pytree of arrays that holds every random outcome of one step."""
Observation = dict[str, Array]
Seat = int | Int[Array, ""]

STYLE_SIZE = 16
"""How many uniform numbers set the style of a scripted player."""


class Outcome(NamedTuple):
    """What one step gave."""

    reward: Float[Array, " seats"]
    """What each seat is paid by the rules."""
    score: Float[Array, " seats"]
    """What the step adds to the reported score, as seen from each seat: the team's total, or the seat's own."""
    shaping: Float[Array, " seats"]
    """The rule book's extra training reward. It is never part of a score."""
    events: Bool[Array, "seats events"]
    """In the order of `Game.event_names`."""
    terminated: Bool[Array, ""]
    """The rules ended the episode: nothing more could be earned."""
    truncated: Bool[Array, ""]
    """The clock ended the episode."""


def as_floats(values: Array) -> Array:
    return values.astype(jnp.float32)


@dataclass(frozen=True)
class Field:
    """One named part of an observation."""

    shape: tuple[int, ...]
    dtype: DTypeLike
    low: float
    high: float
    encode: Callable[[Array], Array] = as_floats
    """From one value of the field to the floats that a network reads, of about unit size."""


@dataclass(frozen=True)
class Senses:
    """Where human limits apply."""

    field: str
    """The vector field that holds the physical state."""
    velocities: tuple[int, ...]
    """Positions within that field."""
    angles: tuple[int, ...]
    inputs: tuple[str, ...]
    """For each seat, the field that shows its input as last executed. A player's own is its efference copy."""


@dataclass(frozen=True)
class Behaviour:
    """Numbers that describe how an episode was played, by which agents are compared with people."""

    labels: Mapping[str, str]
    """Each feature's name, and what a report calls it, with its unit."""
    measure: Callable[[State, np.ndarray, np.ndarray], Mapping[str, float]]
    """From every state of an episode, its actions and its rewards to the features; NaN for one that it lacks."""
    signed: tuple[str, ...] = ()
    """The features that can be negative. The intervals of the others stop at zero."""


class Finding(NamedTuple):
    """One cross-play result of a paper."""

    kind: Literal["score", "overall", "away", "hardest", "unconstrained", "constrained", "deviation"]
    names: tuple[str, ...]
    """A method and a pool for `score` and `hardest`, a method for `overall` and `away`, a pool for `deviation`,
    and two methods for a contrast on `unconstrained` or `constrained` partners."""
    figure: tuple[float, ...] = ()
    """The value, then the ends of its interval, as far as the paper gives them."""
    sign: Literal[-1, 0, 1] | None = None
    """For a difference: whether the paper finds it below zero, not distinguishable from zero, or above."""
    span: tuple[float, float] | None = None
    """Where the paper gives only a range."""


@dataclass(frozen=True)
class Published:
    """A paper's figures, which reports set beside their own."""

    source: str
    caveat: str
    """Why the comparison is rough."""
    pools: tuple[str, ...]
    findings: tuple[Finding, ...]
    feature_means: Mapping[str, Mapping[str, float]]
    """By feature, then by group: people, constrained and unconstrained."""
    likeness: str
    """What the paper found when it compared its agents with people, in a sentence or two."""


class Game(Settings):
    """A game's rules. The instance's fields are its settings; it holds no state of play.

    `reset`, `noise`, `step`, `observe`, `draw` and `script` must work under `jax.jit` and `jax.vmap`.
    `teamplay.check_game` tests an implementation.
    """

    rules_version: ClassVar[int] = 1
    """Raised whenever a rule or an observation changes, which makes older agents and recordings misfits."""
    frame_seconds: ClassVar[float]
    action_names: ClassVar[tuple[tuple[str, ...], ...]]
    """For each seat."""
    idle_action: ClassVar[int] = 0
    event_names: ClassVar[tuple[str, ...]] = ()
    interchangeable_seats: ClassVar[bool] = False
    """Whether an agent made for one seat can take any other."""
    replays_exactly: ClassVar[bool] = True
    """False where floats drift between machines; recordings then keep every state."""
    senses: ClassVar[Senses | None] = None
    """Set by games that human limits apply to."""
    behaviour: ClassVar[Behaviour | None] = None
    published: ClassVar[Published | None] = None

    max_steps: int
    """Steps after which an episode is cut off."""

    @property
    def seats(self) -> int:
        return len(self.action_names)

    @property
    def action_counts(self) -> tuple[int, ...]:
        return tuple(len(names) for names in self.action_names)

    @property
    @abstractmethod
    def fields(self) -> Mapping[str, Field]:
        """Everything that `observe` returns."""

    def default_fields(self, seat: int) -> tuple[str, ...]:
        """The fields that a player in `seat` is meant to see. Adapters show these."""
        return tuple(self.fields)

    def hosting(self, home: "Game") -> Self:
        """This game as it is observed by an agent that was made for `home`."""
        if type(home) is not type(self):
            raise TeamplayError(f"it is for the game {type(home).__name__}, not {type(self).__name__}")
        return self

    @abstractmethod
    def reset(self, key: PRNGKeyArray) -> State: ...

    @abstractmethod
    def noise(self, key: PRNGKeyArray) -> Noise: ...

    @abstractmethod
    def step(self, state: State, actions: ArrayLike, noise: Noise) -> tuple[State, Outcome]:
        """Advance by one step, given one action for each seat."""

    @abstractmethod
    def observe(self, state: State, seat: Seat) -> Observation: ...

    @property
    @abstractmethod
    def artwork(self) -> Artwork: ...

    @abstractmethod
    def draw(self, state: State) -> Drawing: ...

    def script(self, state: State, seat: Seat, style: Float[Array, " style"]) -> Float[Array, " actions"]:
        """Logits of a hand-written player that sees the whole state and has no memory.

        `style` is `STYLE_SIZE` uniform numbers that stay fixed for an episode; zeros give the plainest strong player.
        There is one logit for each action of the seat that has most.
        """
        raise TeamplayError(f"the game {type(self).__name__} has no scripted player")
