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
        self.place_of[kitchen.floor] = np.arange(len(kitchen.floor))
        cells = np.arange(kitchen.off_map).reshape(kitchen.walkable.shape)
        by_obstacle = [
            _steps_to_face(kitchen, kitchen.walkable & (cells != taken)) for taken in (*kitchen.floor, kitchen.off_map)
        ]
        self.steps = np.concatenate(by_obstacle).astype(np.uint8)
        """Row `obstacle * places + start`: the steps until each slot is faced."""
        self.unhindered = by_obstacle[-1]

    def _row(self, cell: Array, obstacle: Array | int) -> Array:
        return look_up(self.place_of, obstacle) * self.places + look_up(self.place_of, cell)

    def faced_slot(self, cell: Array, facing: Array | np.ndarray) -> Array:
        return look_up(self.kitchen.slot_of[self.kitchen.ahead].ravel(), cell * len(ACTIONS) + facing)

    def to_slots(self, cell: Array, obstacle: Array | None = None) -> Float[Array, " slots"]:
        """Steps from `cell` until each slot is faced, for a cook that does not face it yet."""
        row = self._row(cell, self.kitchen.off_map if obstacle is None else obstacle)
        return look_up(self.steps, row).astype(jnp.float32)

    def _after_moves(self, cell: Array, partner: Array, slot: Array, habits: Habits) -> Float[Array, " moves"]:
        reached = look_up(self.kitchen.wanted[:, :STAY], cell)
        around, straight = (
            look_up(self.steps.ravel(), self._row(reached, obstacle) * len(self.kitchen.slots) + slot).astype(float)
            for obstacle in (partner, self.kitchen.off_map)
        )
        arrived = self.faced_slot(reached, np.arange(STAY)) == slot
        around = jnp.where(arrived & (reached != partner), 0, around)
        return jnp.minimum(around, straight * ~arrived + habits.detour)

    def logits(
        self, cells: Array, facings: Array, slot: Array, idle: Bool[Array, ""], eagerness: Array, habits: Habits
    ) -> Float[Array, " actions"]:
        """Go to `slot`, and there prefer interacting to staying by `eagerness`. The cook itself is first in `cells`."""
        (cell, partner), (facing, partner_facing) = cells, facings
        steps = self._after_moves(cell, partner, slot, habits)
        standing = idle | (self.faced_slot(cell, facing) == slot)
        best = (steps == steps.min()) & ~standing

        reached = look_up(self.kitchen.wanted[:, :STAY], cell)
        into_partner = reached == partner
        blocked = (best & into_partner).any() & ~(best & ~into_partner).any()
        confronted = look_up(self.kitchen.ahead.ravel(), partner * len(ACTIONS) + partner_facing) == cell
        waiting = idle | (standing & (eagerness <= 0))
        # The way a cook faces is the only memory it has: one that has turned its back keeps on retreating.
        retreating = facing == partner_facing
        urge = jnp.where(confronted, jnp.where(retreating & blocked, 2.0, habits.courtesy), -4.0)
        sideways = (np.arange(STAY) >= EAST) != (partner_facing >= EAST)
        can_yield = (reached != cell) & ~into_partner & (blocked | (waiting & confronted))

        moves = jnp.where(best, SURE + habits.sideways * np.array([-1, -1, 1, 1]), 0)
        moves = jnp.where(can_yield, SURE + urge + sideways, moves)
        stay = jnp.where(waiting, SURE, habits.dawdling)
        interact = jnp.where(standing & ~idle, SURE + jnp.minimum(eagerness, 0), 0)
        return jnp.concatenate([moves, jnp.stack([stay, interact])]).astype(jnp.float32)


@cache
def routes_of(kitchen: Kitchen) -> Routes:
    return Routes(kitchen)
