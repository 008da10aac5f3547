"""How the scripted cook gets to a station: round its partner where it can, and making way where it cannot."""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from teamplay.games.burrito.contents import look_up
from teamplay.games.burrito.habits import Habits
from teamplay.games.burrito.kitchen import ACTIONS, EAST, STAY, Kitchen
from teamplay.games.grid import walking_distances

NO_WAY = 255
OPPOSITE = np.array([1, 0, 3, 2])
IS_SIDEWAYS = np.arange(STAY) >= EAST
SURE = 7.0
"""The logit by which a right action leads a wrong one."""


def _steps_to_face(kitchen: Kitchen, walkable: np.ndarray) -> Int[np.ndarray, "floor slots"]:
    distances = np.pad(walking_distances(walkable)[kitchen.floor], ((0, 1), (0, 0)), constant_values=NO_WAY)
    steps = np.full((len(distances), len(kitchen.slots) + 1), NO_WAY)
    stands = np.flatnonzero(walkable)
    for direction in range(STAY):
        # A cook that arrives from the cell behind is facing the slot already; any other has to turn.
        behind = kitchen.wanted[stands, OPPOSITE[direction]]
        slots = kitchen.slot_of[kitchen.ahead[stands, direction]]
        steps[:, slots] = np.minimum(steps[:, slots], np.minimum(distances[:, stands], distances[:, behind]) + 1)
    return steps[:, :-1]


class Routes:
    def __init__(self, kitchen: Kitchen) -> None:
        self.kitchen = kitchen
        self.places = len(kitchen.floor) + 1
        self.place_of = np.full(kitchen.off_map + 1, self.places - 1, np.int32)
        """Numbers the floor cells. The last place is off the map."""
        self.place_of[kitchen.floor] = np.arange(len(kitchen.floor))
        cells = np.arange(kitchen.off_map).reshape(kitchen.walkable.shape)
        by_obstacle = [
            _steps_to_face(kitchen, kitchen.walkable & (cells != taken)) for taken in (*kitchen.floor, kitchen.off_map)
        ]
        self.steps = np.concatenate(by_obstacle).astype(np.uint8)
        """Row `obstacle * places + start`: the steps until each slot is faced."""
        self.reachable = by_obstacle[-1] < NO_WAY
        """By place and slot."""

    def _row(self, cell: Array, obstacle: Array | int) -> Array:
        return look_up(self.place_of, obstacle) * self.places + look_up(self.place_of, cell)

    def faced_slot(self, cell: Array, facing: Array | np.ndarray) -> Array:
        return look_up(self.kitchen.slot_of[self.kitchen.ahead].ravel(), cell * len(ACTIONS) + facing)

    def to_slots(self, cell: Array, facing: Array, obstacle: Array | int) -> Float[Array, " slots"]:
        """The steps until a cook faces each slot, without passing through the cell `obstacle`."""
        steps = look_up(self.steps, self._row(cell, obstacle)).astype(jnp.float32)
        return jnp.where(self.faced_slot(cell, facing) == np.arange(len(steps)), 0, steps)

    def _after_moves(self, reached: Array, partner: Array, slot: Array) -> tuple[Array, Array]:
        """The steps that remain after each move: round the partner, and as if it were not there."""
        around, straight = (
            look_up(self.steps.ravel(), self._row(reached, obstacle) * len(self.kitchen.slots) + slot).astype(jnp.int32)
            for obstacle in (partner, self.kitchen.off_map)
        )
        arrived = self.faced_slot(reached, np.arange(STAY)) == slot
        return around * ~(arrived & (reached != partner)), straight * ~arrived

    def logits(
        self, cells: Array, facings: Array, slot: Array, idle: Bool[Array, ""], reluctance: Array, habits: Habits
    ) -> Float[Array, " actions"]:
        """Go to `slot`, and there interact, or with any `reluctance` (in logits) rather wait.

        The cook itself comes first in `cells` and `facings`.
        """
        (cell, partner), (facing, partner_facing) = cells, facings
        reached = look_up(self.kitchen.wanted[:, :STAY], cell)
        around, straight = self._after_moves(reached, partner, slot)
        steps = jnp.minimum(around, straight + habits.detour)
        standing = idle | (self.faced_slot(cell, facing) == slot)
        waiting = idle | (standing & (reluctance > 0))
        best = (steps == steps.min()) & ~standing

        into_partner = reached == partner
        blocked = ~standing & ~(best & ~into_partner).any()
        confronted = look_up(self.kitchen.ahead.ravel(), partner * len(ACTIONS) + partner_facing) == cell
        can_yield = (reached != cell) & ~into_partner & (blocked | (waiting & confronted))
        # The way a cook faces is its only memory: one that has turned its back keeps retreating, or steps aside.
        urge = jnp.where(confronted, jnp.where(blocked & (facing == partner_facing), 2.0, -0.3), -4.0)
        aside = look_up(IS_SIDEWAYS, partner_facing) != IS_SIDEWAYS
        # Two cooks that dodge each other in step would go on for ever, so a dodging cook sometimes pauses.
        dodging = ~standing & ~blocked & (best != (straight == straight.min())).any()

        moves = jnp.where(best, SURE + habits.sideways * (IS_SIDEWAYS - 0.5), 0)
        moves = jnp.where(can_yield, SURE + urge + aside, moves)
        stay = jnp.where(waiting, SURE, jnp.maximum(habits.dawdling, (SURE - 2.5) * dodging))
        interact = (SURE - reluctance) * (standing & ~idle)
        return jnp.concatenate([moves, jnp.stack([stay, interact])]).astype(jnp.float32)


@cache
def routes_of(kitchen: Kitchen) -> Routes:
    return Routes(kitchen)
