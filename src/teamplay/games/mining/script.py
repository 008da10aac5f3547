"""A scripted miner: it prices every ore, walks to the cheapest and fires.

Ore outside its window costs extra, so that a learner who sees only the window can tell why it does what it does.
"""

from functools import lru_cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, UInt8

from teamplay.games.mining.geometry import (
    ACTIONS,
    FORWARD,
    MINE,
    STEP_LEFT,
    STEP_RIGHT,
    TURN_LEFT,
    TURN_RIGHT,
    WAIT,
    Geometry,
)
from teamplay.games.mining.observation import OFFICIAL_VIEW, windows
from teamplay.games.mining.rules import GOLD, IRON, State, trace_beam
from teamplay.games.protocol import Seat

STEP = 2
"""Effort is counted in half steps."""
EFFORT = np.array([2, 2, 4, 3, 3, 2, 2, 2], np.int32)
"""For each action. Walking sideways or backwards is dearer, which makes the miner look where it goes."""
NO_WAY = 255
SWEEP_PERIOD = 128
"""Each period of this many steps may end with a sweep for iron, so no partner keeps the miner waiting for ever."""
USUAL_BACKLOG = 0.06
"""The share of sites with iron that a working team seldom exceeds."""
UNLIKELY = -8.0
"""The logit of an action that the miner has no reason for."""


class Traits(NamedTuple):
    """A style in the miner's own terms. Prices are in steps."""

    gold_appeal: Array
    """How much farther it goes for gold than for iron."""
    helpfulness: Array
    """How much farther again for gold that the partner has claimed."""
    short_sight: Array
    """The extra price of ore outside the window."""
    company: Array
    """1 prices iron by both miners' ways to it, so they travel together; 0 by its own way alone."""
    patience: Array
    """It holds fire on iron for a partner who is this near to a shot, since a joint hit pays both."""
    sweep_share: Array
    """The least part of each period in which it seeks iron alone, and gold only when the partner has claimed it."""
    pull_south: Array
    pull_east: Array
    """How much cheaper ore gets with each row and each column."""
    sidestep_liking: Array
    right_handedness: Array
    """Half steps that it gladly wastes to step sideways, and to go right rather than left."""
    dawdling: Array
    """The chance that it stands still where it could walk."""
    signalling: Array
    """The chance that it fires into the air on its way to gold."""
    sharpness: Array
    """Logits lost for each half step wasted."""


def traits_of(style: Float[Array, " style"]) -> Traits:
    # From -1 to 1, and 0 at style 0, for the traits that can lean either way.
    lean = 2 * style - 2 * (style >= 0.5).astype(jnp.float32)
    return Traits(
        gold_appeal=8 + 12 * lean[0],
        helpfulness=6 + 6 * lean[1],
        short_sight=8 + 6 * lean[2],
        company=1 - style[3],
        patience=3 + 3 * lean[4],
        sweep_share=style[5] ** 4,
        pull_south=0.4 * lean[6],
        pull_east=0.4 * lean[7],
        sidestep_liking=1.2 * lean[8],
        right_handedness=0.5 * lean[9],
        dawdling=0.3 * style[10] ** 3,
        signalling=0.25 * style[11] ** 4,
        sharpness=3 - 2 * style[12],
    )


@lru_cache(maxsize=16)
def aiming_effort(geometry: Geometry) -> UInt8[np.ndarray, "poses cells+1"]:
    """The least effort from each pose to one whose beam reaches each cell, with ore and players ignored."""
    poses = np.arange(len(geometry.rays))
    effort = np.full((len(poses), geometry.off_map + 1), NO_WAY, np.int16)
    effort[poses[:, None], geometry.rays] = 0
    effort[:, geometry.off_map] = NO_WAY
    while True:
        before = effort.copy()
        for action in range(FORWARD, MINE):
            np.minimum(effort, effort[geometry.next_pose[:, action]] + int(EFFORT[action]), out=effort)
        if np.array_equal(effort, before):
            return effort.astype(np.uint8)


@lru_cache(maxsize=16)
def out_of_sight(geometry: Geometry) -> UInt8[np.ndarray, "poses cells+1"]:
    """1 for each cell outside the official window of each pose."""
    seen = windows(geometry, OFFICIAL_VIEW)
    hidden = np.ones((len(seen), geometry.off_map + 1), np.uint8)
    hidden[np.arange(len(seen))[:, None, None], seen] = 0
    return hidden


def script_logits(geometry: Geometry, state: State, seat: Seat, traits: Traits) -> Float[Array, " actions"]:
    sweeping = is_sweeping(geometry, state, traits)
    target = choose_ore(geometry, state, seat, traits, sweeping)
    partner, effort = 1 - seat, jnp.asarray(aiming_effort(geometry))
    ray = jnp.asarray(geometry.rays)[state.pose[seat]]
    hit, kind, _ = trace_beam(geometry, state.ground, ray)

    partner_delay = jnp.maximum(effort[state.pose[partner], hit] / STEP, state.cooldown[partner] - 1)
    holds_fire = (hit == target) & (partner_delay > 0) & (partner_delay <= traits.patience) & ~sweeping
    worth_gold = (kind == GOLD) & ((hit == target) | (hit == state.claim[partner]))
    fires = (state.cooldown[seat] <= 1) & (worth_gold | ((kind == IRON) & ~holds_fire))

    # Between shots it walks up to the ore: past other ore that screens it, and out of a following partner's way.
    in_range = effort[state.pose[seat], target] == 0
    stays = (ray[0] == target) | ((ray[0] == state.cell[partner]) & (hit == target))
    choice = jnp.where(fires, MINE, jnp.where(stays, WAIT, FORWARD))
    decided = fires | stays | (in_range & (ray[0] != state.cell[partner]))
    certain = jnp.where(np.arange(len(ACTIONS)) == choice, 0.0, UNLIKELY)
    return jnp.where(decided, certain, _walk(geometry, state, seat, traits, target))


def is_sweeping(geometry: Geometry, state: State, traits: Traits) -> Bool[Array, ""]:
    """Iron that piles up shows, without a memory, that waiting for this partner does not pay."""
    backlog = (state.ground == IRON).astype(jnp.float32).sum() / geometry.is_site.sum()
    share = traits.sweep_share + jnp.clip(2 * (backlog / USUAL_BACKLOG - 1), 0, 0.5)
    return state.time % SWEEP_PERIOD >= SWEEP_PERIOD * (1 - share)


def choose_ore(geometry: Geometry, state: State, seat: Seat, traits: Traits, sweeping: Bool[Array, ""]) -> Array:
    """The cell of the cheapest ore, or `off_map`."""
    steps = jnp.asarray(aiming_effort(geometry))[state.pose].astype(jnp.float32) / STEP
    unseen = jnp.asarray(out_of_sight(geometry))[state.pose].astype(jnp.float32)
    cells = np.arange(geometry.off_map + 1, dtype=np.int32)
    rows, columns = np.divmod(cells, geometry.walkable.shape[1])

    # Both seats reckon the same price for going together, and so agree on where to go.
    together = (steps[0] + steps[1]) / 2 + traits.short_sight * unseen[0] * unseen[1]
    apart = jnp.where(seat == 0, steps[0] + traits.short_sight * unseen[0], steps[1] + traits.short_sight * unseen[1])
    has_partner = state.cell[1 - seat] != geometry.off_map
    company = jnp.where(has_partner & ~sweeping, traits.company, 0.0)
    iron_price = apart + company * (together - apart)
    urgency = jnp.where(cells == state.claim[1 - seat], traits.helpfulness, jnp.where(sweeping, -NO_WAY, 0.0))
    is_gold = (state.ground == GOLD) & (jnp.maximum(steps[0], steps[1]) < NO_WAY / STEP)
    price = jnp.where(is_gold, together - traits.gold_appeal - urgency, iron_price)
    price -= traits.pull_south * rows.astype(np.float32) + traits.pull_east * columns.astype(np.float32)
    is_iron = (state.ground == IRON) & (jnp.where(seat == 0, steps[0], steps[1]) < NO_WAY / STEP)

    # The cell rides in the low digits of an exact float, so one minimum does the work of a far slower argmin.
    digits, no_ore = 2048, 2**23 + geometry.off_map
    ranks = jnp.floor(4 * (price + NO_WAY)) * digits + cells.astype(np.float32)
    return jnp.where(is_gold | is_iron, ranks, no_ore).min().astype(jnp.int32) % digits


def _walk(geometry: Geometry, state: State, seat: Seat, traits: Traits, target: Int[Array, ""]) -> Array:
    """Logits that fall with the effort that each action wastes on the way to `target`."""
    effort, pose = jnp.asarray(aiming_effort(geometry)), state.pose[seat]
    onward = jnp.asarray(geometry.next_pose)[pose]
    waste = effort[onward, target].astype(jnp.float32) + EFFORT - effort[pose, target]
    is_idle, bumps = onward == pose, onward // 4 == state.cell[1 - seat]

    action = np.eye(len(ACTIONS), dtype=np.float32)
    rightward = action[STEP_RIGHT] + action[TURN_RIGHT] - action[STEP_LEFT] - action[TURN_LEFT]
    liking = traits.sidestep_liking * (action[STEP_LEFT] + action[STEP_RIGHT]) + traits.right_handedness * rightward
    direct = traits.sharpness * (liking - waste - jnp.where(bumps, STEP, 0))
    # With the partner on every shortest way, or no ore to go to, it walks at random: turning would get it nowhere.
    is_stuck = jnp.where(bumps | is_idle, NO_WAY, waste).min() > 0
    roundabout = jnp.where(onward // 4 == state.cell[seat], -4.0, -0.5 * waste)
    logits = jnp.where(is_idle, -NO_WAY, jnp.where(is_stuck, roundabout, direct))

    signalling = jnp.where(state.ground[target] == GOLD, traits.signalling, 0.0)
    chances = (1 - traits.dawdling - signalling) * jax.nn.softmax(logits)
    return jnp.log(chances + traits.dawdling * action[WAIT] + signalling * action[MINE] + np.exp(UNLIKELY))
