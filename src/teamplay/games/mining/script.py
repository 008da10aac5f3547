"""A scripted miner: it prices every ore, walks to the cheapest and fires.

Ore outside its window costs extra, so that a learner who sees only the window can tell why it does what it does.
"""

from functools import lru_cache
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from teamplay.games.mining.geometry import ACTIONS, DIRECTIONS, FORWARD, MINE, WAIT, Geometry
from teamplay.games.mining.observation import OFFICIAL_VIEW, own_place
from teamplay.games.mining.rules import BARE, GOLD, IRON, State, trace_beam
from teamplay.games.protocol import Seat

STEP = 2
"""Effort is counted in half steps."""
EFFORT = np.array([2, 2, 4, 3, 3, 2, 2, 2], np.int32)
"""For each action. Walking sideways or backwards is dearer, which makes the miner look where it goes."""
NO_WAY = 255
SWEEP_PERIOD = 128
"""Each period of this many steps ends with a sweep for iron, so no partner can keep the miner waiting for ever."""


class Traits(NamedTuple):
    """Prices are in steps."""

    gold_appeal: float = 4.0
    """How much farther it goes for gold than for iron."""
    helpfulness: float = 6.0
    """How much farther again for gold that the partner has claimed."""
    short_sight: float = 8.0
    """The extra price of ore outside the window."""
    company: float = 0.5
    """The weight of the partner's distance in the price of iron: 0.5 travels together, 0 goes its own way."""
    patience: float = 3.0
    """It holds fire on iron for a partner who is this near to a shot, since a joint hit pays both."""
    sweep_share: float = 0.2
    """The part of each period in which it seeks iron alone."""
    pull_south: float = 0.0
    pull_east: float = 0.0
    """How much cheaper ore gets with each row and column."""
    sidestep_liking: float = 0.0
    right_handedness: float = 0.0
    closeness: float = 0.0
    """Its urge to walk up to ore before it fires."""
    dawdling: float = 0.0
    """The chance that it stands still."""
    sharpness: float = 4.0
    """Logits lost for each half step wasted."""


def traits_of(style: Float[Array, " style"]) -> Traits:
    return Traits()


@lru_cache(maxsize=16)
def aiming_effort(geometry: Geometry) -> Int[np.ndarray, "poses cells+1"]:
    """The least effort from each pose to one whose beam reaches each cell, with ore and players ignored."""
    poses = np.arange(len(geometry.rays))
    effort = np.full((len(poses), geometry.off_map + 1), NO_WAY, np.int16)
    effort[poses[:, None], geometry.rays] = 0
    effort[:, geometry.off_map] = NO_WAY
    total = None
    while total != (total := effort.sum()):
        for action in range(FORWARD, MINE):
            np.minimum(effort, effort[geometry.next_pose[:, action]] + int(EFFORT[action]), out=effort)
    return effort.astype(np.uint8)


def choose_ore(geometry: Geometry, state: State, seat: Seat, traits: Traits, sweeping: Array) -> Int[Array, ""]:
    """The cell of the cheapest ore, or `off_map`."""
    effort = jnp.asarray(aiming_effort(geometry))
    own, partners = (effort[state.pose[who]].astype(jnp.float32) / STEP for who in (seat, 1 - seat))
    cells = np.arange(geometry.off_map + 1, dtype=np.int32)
    width = geometry.walkable.shape[1]
    rows, columns = np.divmod(cells, width)

    def unseen_by(who: Seat) -> Array:
        down, right = rows - state.cell[who] // width, columns - state.cell[who] % width
        facing = jnp.asarray(DIRECTIONS)[state.facing[who]]
        ahead, aside = down * facing[0] + right * facing[1], down * facing[1] - right * facing[0]
        reach, half_width = own_place(OFFICIAL_VIEW)
        return ((ahead > reach) | (ahead < -1) | (jnp.abs(aside) > half_width)).astype(jnp.float32)

    unseen = unseen_by(seat)
    unseen_by_both = unseen * unseen_by(1 - seat)
    partner_can_come = partners < NO_WAY / STEP
    together = (own + partners) / 2 + traits.short_sight * unseen_by_both
    company = jnp.where(sweeping | ~partner_can_come, 0.0, 2 * traits.company)
    iron_price = company * together + (1 - company) * (own + traits.short_sight * unseen)
    called = cells == state.claim[1 - seat]
    gold_price = together - traits.gold_appeal + jnp.where(called, -traits.helpfulness, 60.0 * sweeping)
    price = jnp.where(state.ground == GOLD, gold_price, iron_price)
    price -= traits.pull_south * rows + traits.pull_east * columns
    wanted = ((state.ground == IRON) | ((state.ground == GOLD) & partner_can_come)) & (own < NO_WAY / STEP)
    # The cell rides in the low digits, so that one integer minimum does the work of a much slower argmin.
    size = 2048
    ranks = (8 * (price + 1000)).astype(jnp.int32) * size + cells
    return jnp.where(wanted, ranks, 2**30 + geometry.off_map).min() % size


def script_logits(geometry: Geometry, state: State, seat: Seat, traits: Traits) -> Array:
    partner = 1 - seat
    sweeping = state.time % SWEEP_PERIOD >= SWEEP_PERIOD * (1 - traits.sweep_share)
    target = choose_ore(geometry, state, seat, traits, sweeping)
    effort = jnp.asarray(aiming_effort(geometry))
    pose = state.pose[seat]
    onward = jnp.asarray(geometry.next_pose)[pose]
    remaining = effort[pose, target].astype(jnp.int32)
    waste = (effort[onward, target].astype(jnp.int32) + EFFORT - remaining).astype(jnp.float32)

    actions = np.arange(len(ACTIONS))
    bumps = onward // 4 == state.cell[partner]
    walks = onward // 4 != state.cell[seat]
    in_the_way = jnp.where(bumps | (onward == pose), NO_WAY, waste).min() > 0
    detour = jnp.where(walks, -0.5 * waste, -4.0)
    walking = jnp.where(onward == pose, -80.0, jnp.where(in_the_way, detour, -traits.sharpness * (waste + 2 * bumps)))

    ray = jnp.asarray(geometry.rays)[pose]
    hit, kind, _ = trace_beam(geometry, state.ground, ray)
    can_fire = state.cooldown[seat] <= 1
    partner_delay = jnp.maximum(effort[state.pose[partner], hit].astype(jnp.float32) / STEP, state.cooldown[partner] - 1)
    holds = (kind == IRON) & (hit == target) & (partner_delay > 0) & (partner_delay <= traits.patience) & ~sweeping
    aimed = (hit == target) & (kind != BARE)
    fires = can_fire & ~holds & (aimed | (kind == IRON) | ((kind == GOLD) & (hit == state.claim[partner])))
    screened = (remaining == 0) & ~aimed & ~bumps[FORWARD]
    choice = jnp.where(fires, MINE, jnp.where((ray[0] == target) | bumps[FORWARD], WAIT, FORWARD))
    return jnp.where(fires | aimed | screened, jnp.where(actions == choice, 0.0, -8.0), walking)
