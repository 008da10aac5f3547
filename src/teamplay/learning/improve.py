"""One round of learning: collect a rollout, turn it into experience, update."""

from typing import Annotated, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PRNGKeyArray
from pydantic import Field, NonNegativeFloat

from teamplay.agents.protocol import action_mask
from teamplay.agents.trained import map_network, trained_part
from teamplay.core.settings import Settings
from teamplay.games.protocol import Game
from teamplay.learning import ppo
from teamplay.learning.compiled import compiled
from teamplay.learning.ppo import Experience, Losses, PPOSettings
from teamplay.learning.rollout import Arena, Step, collect
from teamplay.learning.table import Lineup, Role, Table

FadeEnd = Annotated[float, Field(gt=0, le=1)]


class GuidanceSettings(Settings):
    """Help early in training. It fades linearly to nothing, and never reaches a network's input."""

    shaping: NonNegativeFloat = 0.0
    """The first weight of the game's shaping reward."""
    shaping_until: FadeEnd = 0.8
    """The share of training after which none is left."""
    imitation: NonNegativeFloat = 0.0
    """The first weight of the loss for acting unlike the game's script."""
    imitation_until: FadeEnd = 0.8
    sharpness: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """How much of the policy's entropy counts as unlike the script. A learner that cannot see what the script sees
    then commits to its best guess, where it would otherwise dither between the script's possible moves."""
    restarts: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The first chance, at each step, that an episode is cut short, so that a beginner leaves its own mess behind."""
    restarts_until: FadeEnd = 0.8
    style_spread: Annotated[float, Field(ge=0, le=1)] = 1.0
    """Each learner's script has a style of its own; 0 gives them all the plainest."""

    @property
    def end(self) -> float:
        """The share of training after which no guidance is left."""
        return max(
            self.shaping_until * bool(self.shaping),
            self.imitation_until * bool(self.imitation),
            self.restarts_until * bool(self.restarts),
        )


def fading(weight: float, until: float, progress: Array) -> Array:
    return weight * jnp.maximum(1 - progress / until, 0.0)


class Tally(NamedTuple):
    """What a rollout and its update came to."""

    episodes: Array
    score_sum: Array
    losses: Losses


def experience_of(
    game: Game, settings: PPOSettings, index: int, role: Role, steps: Step, shaping: Array, style: Array | None
) -> Experience:
    """The steps of the role at `index`. The rollout's last step only lends its value."""
    values = steps.turn.moves[index].decision.value
    steps = jax.tree.map(lambda values: values[:-1], steps)
    move, outcome, played = steps.turn.moves[index], steps.turn.outcome, ~steps.over
    seat = jnp.broadcast_to(Table(None, (), steps.shift).seat_of(game, role), played.shape)
    paid = jnp.take_along_axis(outcome.reward + shaping * outcome.shaping, seat[..., None], -1)[..., 0]
    advantage = ppo.advantages(
        paid * settings.reward_scale, values, outcome.terminated, played, settings.discount, settings.gae_lambda
    )

    def advise(state: Array, seat: Array) -> Array:
        assert style is not None
        seats = (seat,) if game.interchangeable_seats else role.agent.seats
        logits = jnp.stack([game.script(state, seat, style) for seat in seats])
        return jax.nn.softmax(logits + action_mask(game, role.agent.seats))

    return Experience(
        percept=move.percept,
        hidden=move.decision.hidden,
        fresh=steps.fresh,
        played=played,
        request=move.request,
        heeded=move.heeded,
        log_probability=ppo.joint_log_probability(ppo.log_policy_of(move.decision.logits), move.request, move.heeded),
        advantage=advantage,
        target=advantage + values[:-1],
        advice=None if style is None else jax.lax.map(lambda step: jax.vmap(advise)(*step), (steps.state, seat)),
    )


@compiled("game", "settings", "guidance", "learners")
def improve(
    game: Game,
    settings: PPOSettings,
    guidance: GuidanceSettings,
    learners: tuple[int, ...],
    lineup: Lineup,
    optimiser_state: optax.OptState,
    arena: Arena,
    key: PRNGKeyArray,
    number: Array,
    progress: Array,
    style: Float[Array, " style"],
) -> tuple[Lineup, optax.OptState, Arena, Tally]:
    """Update number `number`. The roles at `learners` share one network, which learns from them all."""
    rollout_key, update_key = jax.random.split(jax.random.fold_in(key, number))
    if guidance.restarts:
        chance = fading(guidance.restarts, guidance.restarts_until, progress) * (settings.horizon + 1)
        update_key, restart_key = jax.random.split(update_key)
        arena = arena._replace(over=arena.over | jax.random.bernoulli(restart_key, chance, arena.over.shape))
    arena, steps = collect(game, lineup, arena, rollout_key, settings.horizon + 1)

    shaping = fading(guidance.shaping, guidance.shaping_until, progress)
    teacher = style if guidance.imitation else None
    each = [experience_of(game, settings, index, lineup[index], steps, shaping, teacher) for index in learners]
    experience = jax.tree.map(lambda *parts: jnp.concatenate(parts, axis=1), *each)

    imitation = fading(guidance.imitation, guidance.imitation_until, progress)
    learner = trained_part(lineup[learners[0]].agent)
    network, optimiser_state, losses = ppo.update(
        settings, learner, optimiser_state, experience, update_key, progress, imitation, guidance.sharpness
    )
    lineup = tuple(
        map_network(lambda _: network, role) if index in learners else role for index, role in enumerate(lineup)
    )
    ended = steps.ends_episode
    return lineup, optimiser_state, arena, Tally(ended.sum(), jnp.where(ended, steps.score, 0.0).sum(), losses)
