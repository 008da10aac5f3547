"""Engines, observation, reward and endings, as in Gymnasium's `LunarLander-v3`."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.lander import physics
from teamplay.games.lander.physics import DT, Craft, Leg, Motion
from teamplay.games.lander.terrain import HEIGHT, PAD_HEIGHT, WIDTH, Ground, Scalar, smooth_terrain

MAIN_POWER, SIDE_POWER = 13.0, 0.6 * 0.7
MAIN_FUEL, SIDE_FUEL = 0.3, 0.03 * 0.7
LEG_DROP = 18 / 30


class LanderState(NamedTuple):
    craft: Craft
    terrain: Float[Array, " corners"]
    main: Scalar
    """The input just executed: 0 or 1."""
    side: Scalar
    """The same: -1 left, 0 or +1 right."""
    impact: Scalar
    """The greatest speed, in m/s, at which a leg has met the ground."""
    frame: Int[Array, ""]


class Ending(NamedTuple):
    landed: Bool[Array, ""]
    crashed: Bool[Array, ""]
    left_screen: Bool[Array, ""]


def launch(terrain_draws: Float[Array, " 12"], force: Float[Array, " 2"], x: Scalar) -> LanderState:
    """The first state, one frame after a push of `force` newtons at the top of the screen.

    Box2D snaps the legs onto their hinges in that frame. The constants are where that leaves the craft.
    """
    vx, vy = force[0] * DT / physics.MASS, force[1] * DT / physics.MASS - physics.GRAVITY * DT
    spin = -0.1119 * vx
    zero = jnp.zeros((), jnp.float32)
    legs = tuple(Leg(zero + 0.492, zero, zero, zero, zero, jnp.zeros((), bool)) for _ in physics.SIDES)
    place = (x + DT * vx, HEIGHT + 0.0984 + DT * vy, DT * spin, *physics.cos_sin(DT * spin))
    craft = Craft(*place, Motion(vx, vy, spin), legs, zero)
    return LanderState(craft, smooth_terrain(terrain_draws), zero, zero, zero, jnp.zeros((), jnp.int32))


def fire(craft: Craft, main: Scalar, side: Scalar, scatter: Float[Array, " 2"]) -> Craft:
    """Apply the engines' impulses. `scatter` is two uniform numbers in [-1, 1]."""
    cos, sin, along, across = craft.cos, craft.sin, scatter[0] / 30, scatter[1] / 30
    origin_x, origin_y = sin * craft.mass_height, -cos * craft.mass_height

    x, y = sin * (4 / 30 + 2 * along) - cos * across, -cos * (4 / 30 + 2 * along) - sin * across
    power = -MAIN_POWER * main
    motion = craft.motion.kicked(origin_x + x, origin_y + y, power * x, power * y, craft.inertia)

    reach = 3 * across + side * 12 / 30
    x, y = sin * along - cos * reach, -cos * along - sin * reach
    power = -SIDE_POWER * jnp.abs(side)
    # 17 one way and 14 the other, as in Gymnasium.
    at_x, at_y = origin_x + x - sin * 17 / 30, origin_y + y + cos * 14 / 30
    return craft._replace(motion=motion.kicked(at_x, at_y, power * x, power * y, craft.inertia))


def readings(craft: Craft) -> tuple[Scalar, ...]:
    """Gymnasium's eight numbers."""
    x, y = craft.origin
    # Gymnasium reports the velocity of the hull's own centre of mass, which lies a little above the craft's.
    swing = craft.motion.spin * (0.1013 - craft.mass_height)
    return (
        x / (WIDTH / 2) - 1,
        (y - PAD_HEIGHT - LEG_DROP) / (HEIGHT / 2),
        (craft.motion.x - swing * craft.cos) * (WIDTH / 2 * DT),
        (craft.motion.y - swing * craft.sin) * (HEIGHT / 2 * DT),
        craft.tilt,
        craft.motion.spin * (20 * DT),
        *(leg.touching.astype(jnp.float32) for leg in craft.legs),
    )


def potential(craft: Craft) -> Scalar:
    """A frame's reward is the change in this, less fuel."""
    x, y, vx, vy, tilt, _, right, left = readings(craft)
    return 10 * (right + left) - 100 * (jnp.sqrt(x * x + y * y) + jnp.sqrt(vx * vx + vy * vy) + jnp.abs(tilt))


def fly(state: LanderState, main: Scalar, side: Scalar, scatter: Float[Array, " 2"]) -> tuple[LanderState, Ending]:
    before = state.craft
    ground = Ground.near(state.terrain, before.x)
    craft = physics.advance(fire(before, main, side, scatter), ground)

    landed = craft.still_frames >= physics.FRAMES_TO_REST
    crashed = physics.hull_clearance(craft, ground) < physics.RESTING_GAP
    left_screen = jnp.abs(readings(craft)[0]) >= 1
    ending = Ending(landed, crashed & ~landed, left_screen & ~crashed & ~landed)

    met = (craft.legs[0].touching & ~before.legs[0].touching) | (craft.legs[1].touching & ~before.legs[1].touching)
    impact = jnp.maximum(state.impact, jnp.where(met, jnp.sqrt(before.motion.x**2 + before.motion.y**2), 0.0))
    return LanderState(craft, state.terrain, main, side, impact, state.frame + 1), ending
