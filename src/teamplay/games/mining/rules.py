"""The rules of Melting Pot's coop_mining, for two players."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt8

from teamplay.games.mining.geometry import BEAM_LENGTH, MINE, Geometry

BARE, IRON, GOLD, CLAIMED_GOLD, WALL, LIT = range(6)
"""What a cell can show. `State.ground` holds neither claims nor beams."""
EVENTS = ("iron", "gold", "gold_claim", "gold_completion", "gold_lapse")

IRON_REWARD, GOLD_REWARD = 1.0, 8.0
IRON_CHANCE, GOLD_CHANCE = 0.0002, 0.00008
"""For each free site and step."""
COOLDOWN = 3
"""Also how long a claim lasts, so a claim lapses just when its claimant can fire again, and needs no timer."""
GROWTH_SLOTS = 6
"""The most ore that grows in a step. More would be due once in 400 million steps on the official map."""
FIRST_ENDING, ENDING_INTERVAL, ENDING_CHANCE, LAST_STEP = 1099, 100, 0.2, 5000


class State(NamedTuple):
    """Wherever a cell is expected, `off_map` means none."""

    time: Int[Array, ""]
    ground: UInt8[Array, " cells+1"]
    cell: Int[Array, " seats"]
    facing: Int[Array, " seats"]
    """0 to 3: north, east, south, west."""
    cooldown: Int[Array, " seats"]
    claim: Int[Array, " seats"]
    """The gold that each player has hit and that waits for the other."""
    lit: Int[Array, "seats beam"]
    """The cells that each beam crossed in the last step."""

    @property
    def pose(self) -> Int[Array, " seats"]:
        return 4 * self.cell + self.facing


class Noise(NamedTuple):
    growth: Int[Array, " slots"]
    """`2 * cell` for iron and `2 * cell + 1` for gold, in distinct cells. It grows if the cell is a free site."""
    first_mover: Int[Array, ""]
    ends: Bool[Array, ""]
    """Whether the episode ends, if this is one of the steps after which it may."""


def draw_noise(geometry: Geometry, key: PRNGKeyArray) -> Noise:
    """Draw the gaps between the few cells that grow, in place of a number for every cell.

    Cell `c` owns the interval from `c` to `c + 1` of a Poisson process, whose rate makes it hold an arrival with the
    chance of growth, independently of other cells. The place of the first arrival within it decides the kind.
    """
    uniform = jax.random.uniform(key, (GROWTH_SLOTS + 2,))
    chance = IRON_CHANCE + GOLD_CHANCE
    gaps = jnp.log1p(-uniform[:GROWTH_SLOTS]) / math.log1p(-chance)
    arrivals = jnp.minimum(jnp.cumsum(gaps), geometry.off_map)
    cells = arrivals.astype(jnp.int32)
    is_gold = arrivals - cells > IRON_CHANCE / chance
    is_first = jnp.diff(cells, prepend=-1) > 0
    growth = jnp.where(is_first, 2 * cells + is_gold, 2 * geometry.off_map)
    return Noise(growth.astype(jnp.int16), (uniform[-2] < 0.5).astype(jnp.int8), uniform[-1] < ENDING_CHANCE)


def start(geometry: Geometry, key: PRNGKeyArray) -> State:
    place_key, noise_key = jax.random.split(key)
    count = len(geometry.starts)
    first, ahead, *facing = jax.random.randint(place_key, (4,), 0, np.array([count, count - 1, 4, 4]))
    nowhere = jnp.full(2, geometry.off_map, jnp.int32)
    empty = State(
        time=jnp.zeros((), jnp.int32),
        ground=jnp.asarray(np.append(np.where(geometry.walkable, BARE, WALL), BARE), jnp.uint8),
        cell=jnp.asarray(geometry.starts)[jnp.stack([first, (first + 1 + ahead) % count])],
        facing=jnp.stack(facing),
        cooldown=jnp.zeros(2, jnp.int32),
        claim=nowhere,
        lit=jnp.full((2, BEAM_LENGTH), geometry.off_map, jnp.int32),
    )
    return empty._replace(ground=_renew_ground(geometry, empty, nowhere, draw_noise(geometry, noise_key).growth))


def trace_beam(geometry: Geometry, ground: Array, ray: Int[Array, "*seats beam"]) -> tuple[Array, Array, Array]:
    """The cell and kind of the first ore along `ray` (`off_map` and `BARE` if none), and the cells before it."""
    kinds = ground[ray].astype(jnp.int32)
    cell, kind, crossed = jnp.full(ray.shape[:-1], geometry.off_map), jnp.zeros(ray.shape[:-1], jnp.int32), []
    for distance in range(BEAM_LENGTH):
        strikes = (kind == BARE) & (kinds[..., distance] != BARE)
        cell = jnp.where(strikes, ray[..., distance], cell)
        kind = jnp.where(strikes, kinds[..., distance], kind)
        crossed.append(jnp.where(kind == BARE, ray[..., distance], geometry.off_map))
    return cell, kind, jnp.stack(crossed, axis=-1)


def advance(
    geometry: Geometry, state: State, actions: Int[Array, " seats"], noise: Noise
) -> tuple[State, Float[Array, " seats"], Bool[Array, "seats events"]]:
    """Timers, beams, regrowth, moves. Beams and regrowth both go by the ground and the places before the step."""
    nowhere = geometry.off_map
    cooldown = jnp.maximum(state.cooldown - 1, 0)
    lapses = (cooldown == 0) & (state.claim != nowhere)
    claim = jnp.where(lapses, nowhere, state.claim)

    fires = (actions == MINE) & (cooldown == 0) & (state.cell != nowhere)
    rays = jnp.where(fires[:, None], jnp.asarray(geometry.rays)[state.pose], nowhere)
    hit, kind, lit = trace_beam(geometry, state.ground, rays)
    iron, hits_gold = kind == IRON, kind == GOLD
    # Seat 0 fires first, so seat 1 can complete a claim of this very step.
    open_to_completion = jnp.stack([claim[1], jnp.where(hits_gold[0], hit[0], claim[0])])
    completes = hits_gold & (hit == open_to_completion)
    claims = hits_gold & ~completes
    gold = completes | _other(completes)
    claim = jnp.where(gold, nowhere, jnp.where(claims, hit, claim))

    cell, facing = _move(geometry, state, actions, noise.first_mover)
    after = State(
        time=state.time + 1,
        ground=_renew_ground(geometry, state, jnp.where(iron | completes, hit, nowhere), noise.growth),
        cell=cell,
        facing=facing,
        cooldown=jnp.where(fires, COOLDOWN, cooldown),
        claim=claim,
        lit=lit,
    )
    reward = IRON_REWARD * iron.astype(jnp.float32) + GOLD_REWARD * gold.astype(jnp.float32)
    return after, reward, jnp.stack([iron, gold, claims, completes, lapses], axis=-1)


def has_ended(time: Int[Array, ""], noise: Noise) -> Bool[Array, ""]:
    may_end = (time >= FIRST_ENDING) & (time % ENDING_INTERVAL == FIRST_ENDING % ENDING_INTERVAL)
    return (may_end & noise.ends) | (time >= LAST_STEP)


def _other(values: Array) -> Array:
    return jnp.stack([values[1], values[0]])


def _renew_ground(geometry: Geometry, state: State, mined: Int[Array, " seats"], growth: Array) -> Array:
    code = growth.astype(jnp.int32)
    cells, kinds = code // 2, IRON + code % 2
    is_free = (state.ground[cells] == BARE) & (cells != state.cell[0]) & (cells != state.cell[1])
    grows = jnp.asarray(geometry.is_site)[cells] & is_free
    changed = jnp.concatenate([mined, jnp.where(grows, cells, geometry.off_map)])
    values = jnp.concatenate([jnp.full(2, BARE), jnp.where(grows, kinds, BARE)])
    return state.ground.at[changed].set(values.astype(jnp.uint8))


def _move(geometry: Geometry, state: State, actions: Array, first_mover: Array) -> tuple[Array, Array]:
    wanted = jnp.asarray(geometry.next_pose)[state.pose, actions]
    target = wanted // 4
    as_first = jnp.where(target == _other(state.cell), state.cell, target)
    as_second = jnp.where(target == _other(as_first), state.cell, target)
    return jnp.where(np.arange(2) == first_mover.astype(jnp.int32), as_first, as_second), wanted % 4
