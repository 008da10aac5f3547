"""The craft's motion, in five coordinates: its centre of mass, its tilt and the spread of each leg.

Gymnasium joins three Box2D bodies, and the 68:1 ratio of their masses needs 180 solver sweeps. Here the legs' mass
moves with the hull, and a leg is a strut that gives way when the ground's torque on it passes its motor's. A few
sweeps then suffice. Every quantity is a scalar, so that a batch of games vectorises.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool

from teamplay.games.lander.terrain import Ground, Scalar

DT = 1 / 50
GRAVITY = 10.0
MASS = 4.9589
HULL = tuple((x / 30, y / 30) for x, y in [(-14, 17), (-17, 0), (-17, -10), (17, -10), (17, 0), (14, 17)])

# Both legs hinge on the hull's origin. These are the right leg's edges at a spread of zero.
LEG_INNER, LEG_OUTER, LEG_TOP, LEG_BOTTOM = 18 / 30, 22 / 30, -10 / 30, -26 / 30
SIDES = (1, -1)
LEAST_SPREAD, MOST_SPREAD, HINGE_SLOP = 0.35, 0.85, math.radians(2)
LEG_INERTIA = 0.059
MOTOR_TORQUE, MOTOR_SPEED = 40.0, 0.3
FRICTION = math.sqrt(0.1 * 0.2)
SWEEPS = 4

# Even 180 sweeps leave Box2D's motors and friction short of their targets, and each frame carries on from the last.
# That makes both act as damped springs, which decides how the craft bounces and when it counts as still.
MOTOR_GAIN = 180 * 0.00179
GRIP_SOFTNESS = 0.17
SPIN_LOSS = 0.064

# Box2D's distances: shapes touch within SKIN, are eased out to RESTING_GAP and never come closer than LEAST_GAP.
SKIN, RESTING_GAP, LEAST_GAP = 0.02, 0.015, 0.005
STILL_SPEED, STILL_SPIN, FRAMES_TO_REST = 0.01, math.radians(2), 25


class Leg(NamedTuple):
    spread: Scalar
    """The hinge's angle; it grows as the leg gives way."""
    rate: Scalar
    motor: Scalar
    """The motor's angular impulse in the last frame, against the spread."""
    push: Scalar
    """The ground's impulse along its normal in the last frame, which starts the next solve."""
    grip: Scalar
    """The same along the ground."""
    touching: Bool[Array, ""]


class Motion(NamedTuple):
    """The velocity of the centre of mass, and the anticlockwise spin."""

    x: Scalar
    y: Scalar
    spin: Scalar

    def kicked(self, at_x: Scalar, at_y: Scalar, impulse_x: Scalar, impulse_y: Scalar, inertia: Scalar) -> "Motion":
        """After an impulse at a point that is given relative to the centre of mass."""
        torque = at_x * impulse_y - at_y * impulse_x
        return Motion(self.x + impulse_x / MASS, self.y + impulse_y / MASS, self.spin + torque / inertia)


class Craft(NamedTuple):
    x: Scalar
    y: Scalar
    tilt: Scalar
    cos: Scalar
    """Of the tilt, kept because every part of a step needs it."""
    sin: Scalar
    motion: Motion
    legs: tuple[Leg, ...]
    """Right, then left."""
    still_frames: Scalar

    @property
    def _extra_spread(self) -> Scalar:
        return (self.legs[0].spread + self.legs[1].spread) / 2 - LEAST_SPREAD

    @property
    def mass_height(self) -> Scalar:
        """How far the centre of mass lies above the hull's origin. Spread legs raise it."""
        return 0.0888 + 0.0245 * self._extra_spread

    @property
    def inertia(self) -> Scalar:
        """About the centre of mass; fitted to Box2D's free flight, as is `SPIN_LOSS`."""
        return 0.9124 - 0.006 * self._extra_spread

    @property
    def origin(self) -> tuple[Scalar, Scalar]:
        """Where the hull's origin is."""
        return self.x + self.sin * self.mass_height, self.y - self.cos * self.mass_height


class Foot(NamedTuple):
    """A leg's lowest corner against the ground."""

    x: Scalar
    """Relative to the centre of mass."""
    y: Scalar
    gap: Scalar
    normal_x: Scalar
    normal_y: Scalar
    lift: Scalar
    """How fast the foot leaves the ground for each unit of the leg's rate of spread."""
    slide: Scalar
    """The same along the ground."""

    def speeds(self, motion: Motion, rate: Scalar) -> tuple[Scalar, Scalar]:
        """Away from the ground, and along it."""
        x, y = motion.x - motion.spin * self.y, motion.y + motion.spin * self.x
        away = x * self.normal_x + y * self.normal_y + rate * self.lift
        return away, x * self.normal_y - y * self.normal_x + rate * self.slide

    def pressed(self, motion: Motion, push: Scalar, grip: Scalar, inertia: Scalar) -> Motion:
        x, y = push * self.normal_x + grip * self.normal_y, push * self.normal_y - grip * self.normal_x
        return motion.kicked(self.x, self.y, x, y, inertia)


def cos_sin(angle: Scalar) -> tuple[Scalar, Scalar]:
    """Within 1e-6. XLA's own versions are not vectorised on CPUs, and would take most of a step."""
    half = angle / 2 - math.pi * jnp.floor(angle / (2 * math.pi) + 0.5)
    cos, sin = (_taylor(half * half, first) for first in (0, 1))
    return cos * cos - (half * sin) ** 2, 2 * cos * half * sin


def _taylor(square: Scalar, first: int) -> Scalar:
    total = jnp.zeros_like(square)
    for term in reversed(range(6)):
        total = total * square + (-1) ** term / math.factorial(2 * term + first)
    return total


def advance(craft: Craft, ground: Ground) -> Craft:
    """One frame of gravity, contact and motion. The engines' impulses are already in `craft.motion`."""
    feet = [_foot(craft, leg, side, ground) for leg, side in zip(craft.legs, SIDES, strict=True)]
    falling = craft.motion._replace(y=craft.motion.y - GRAVITY * DT)
    motion, legs = _solve_contacts(falling, craft.legs, feet, craft.inertia)

    still = (motion.x**2 + motion.y**2 <= STILL_SPEED**2) & (jnp.abs(motion.spin) <= STILL_SPIN)
    for leg in legs:
        still &= jnp.abs(leg.rate) <= STILL_SPEED
    tilt = craft.tilt + DT * motion.spin
    return Craft(
        craft.x + DT * motion.x,
        craft.y + DT * motion.y,
        tilt,
        *cos_sin(tilt),
        # Box2D's joints lose a little spin each frame, as they turn the legs' velocities back onto a circle.
        motion._replace(spin=motion.spin * (1 - SPIN_LOSS * (DT * motion.spin) ** 2)),
        tuple(_move_leg(leg, foot, motion) for leg, foot in zip(legs, feet, strict=True)),
        jnp.where(still, craft.still_frames + 1, 0.0),
    )


def hull_clearance(craft: Craft, ground: Ground) -> Scalar:
    """The least distance between hull and ground."""
    x, y = craft.origin
    # A peak can reach the underside between its corners.
    across = (ground.x - x) * craft.cos + (ground.y - y) * craft.sin
    below = HULL[2][1] - (ground.y - y) * craft.cos + (ground.x - x) * craft.sin
    least = jnp.where((jnp.abs(across) < HULL[3][0]) & (below > HULL[2][1]), below, 1.0)
    for right, up in HULL:
        gap, _, _ = ground.clearance(x + right * craft.cos - up * craft.sin, y + right * craft.sin + up * craft.cos)
        least = jnp.minimum(least, gap)
    return least


def _foot(craft: Craft, leg: Leg, side: int, ground: Ground) -> Foot:
    hinge_x, hinge_y = craft.origin
    cos, sin = cos_sin(craft.tilt + side * leg.spread)

    def corner(reach: Scalar | float) -> tuple[Scalar, Scalar]:
        return side * reach * cos - LEG_BOTTOM * sin, side * reach * sin + LEG_BOTTOM * cos

    x, y = corner((LEG_INNER + LEG_OUTER) / 2)
    _, normal_x, normal_y = ground.clearance(hinge_x + x, hinge_y + y)
    x, y = corner(jnp.where(side * (cos * normal_x + sin * normal_y) > 0, LEG_INNER, LEG_OUTER))
    gap, normal_x, normal_y = ground.clearance(hinge_x + x, hinge_y + y)
    lift, slide = side * (x * normal_y - y * normal_x), -side * (x * normal_x + y * normal_y)
    return Foot(hinge_x + x - craft.x, hinge_y + y - craft.y, gap, normal_x, normal_y, lift, slide)


def _hinge_rate(leg: Leg, torque: Scalar, stiffness: Scalar) -> Scalar:
    """The rate of spread under an outside angular impulse of `torque - stiffness * rate`."""
    inertia, momentum = LEG_INERTIA + stiffness, LEG_INERTIA * leg.rate + torque
    unlimited = (momentum - leg.motor - MOTOR_GAIN * MOTOR_SPEED) / (inertia + MOTOR_GAIN)
    rate = (momentum - _motor(leg, unlimited)) / inertia
    rate = jnp.where(leg.spread <= LEAST_SPREAD, jnp.maximum(rate, 0.0), rate)
    return jnp.where(leg.spread >= MOST_SPREAD, jnp.minimum(rate, 0.0), rate)


def _motor(leg: Leg, rate: Scalar) -> Scalar:
    return jnp.clip(leg.motor + MOTOR_GAIN * (rate + MOTOR_SPEED), -MOTOR_TORQUE * DT, MOTOR_TORQUE * DT)


def _solve_contacts(
    motion: Motion, legs: tuple[Leg, ...], feet: list[Foot], inertia: Scalar
) -> tuple[Motion, tuple[Leg, ...]]:
    """Projected Gauss-Seidel over both feet, started from the last frame's impulses."""
    Solution = tuple[Motion, tuple[tuple[Scalar, Scalar, Scalar], ...]]
    zero = jnp.zeros(())
    start = []
    for leg, foot in zip(legs, feet, strict=True):
        push, grip = (jnp.where(foot.gap <= SKIN, impulse, 0.0) for impulse in (leg.push, leg.grip))
        motion = foot.pressed(motion, push, grip, inertia)
        start.append((push, grip, _hinge_rate(leg, zero, zero)))

    def sweep(_: int, solution: Solution) -> Solution:
        motion, before = solution
        after = []
        for leg, foot, (_push, first_grip, free_rate), (old_push, old_grip, _rate) in zip(
            legs, feet, start, before, strict=True
        ):
            push_mass = 1 / (1 / MASS + (foot.x * foot.normal_y - foot.y * foot.normal_x) ** 2 / inertia)
            grip_yield = 1 / MASS + (foot.x * foot.normal_x + foot.y * foot.normal_y) ** 2 / inertia

            rigid_push = old_push - foot.speeds(motion, zero)[0] * push_mass
            pressed_rate = _hinge_rate(leg, rigid_push * foot.lift + old_grip * foot.slide, foot.lift**2 * push_mass)
            push = jnp.where(foot.gap <= SKIN, jnp.maximum(rigid_push - pressed_rate * foot.lift * push_mass, 0.0), 0.0)
            rate = jnp.where(push > 0, pressed_rate, free_rate)
            motion = foot.pressed(motion, push - old_push, zero, inertia)

            slip = foot.speeds(motion, rate)[1] + GRIP_SOFTNESS * (old_grip - first_grip)
            grip = jnp.clip(old_grip - slip / (grip_yield + GRIP_SOFTNESS), -FRICTION * push, FRICTION * push)
            motion = foot.pressed(motion, zero, grip - old_grip, inertia)
            after.append((push, grip, rate))
        return motion, tuple(after)

    motion, solved = jax.lax.fori_loop(0, SWEEPS, sweep, (motion, tuple(start)))
    return motion, tuple(
        leg._replace(push=push, grip=grip, rate=rate, motor=_motor(leg, rate))
        for leg, (push, grip, rate) in zip(legs, solved, strict=True)
    )


def _move_leg(leg: Leg, foot: Foot, motion: Motion) -> Leg:
    """A foot that would sink into the ground folds its leg instead, as the far lighter body does in Box2D."""
    gap = foot.gap + DT * foot.speeds(motion, leg.rate)[0]
    touched, collided = foot.gap <= SKIN, gap < LEAST_GAP
    eased = jnp.where(collided, 1.0, jnp.where(touched, 0.2, 0.0)) * jnp.maximum(RESTING_GAP - gap, 0.0)
    folded = jnp.where(foot.lift > 0.1, eased / jnp.maximum(foot.lift, 0.1), 0.0)
    spread = jnp.clip(leg.spread + DT * leg.rate + folded, LEAST_SPREAD - HINGE_SLOP, MOST_SPREAD + HINGE_SLOP)
    return leg._replace(spread=spread, touching=touched | collided)
