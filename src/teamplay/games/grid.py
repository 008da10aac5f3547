"""What grid games share: cells, walking distances, and the own, joint and full views.

A cell is the flat index `row * columns + column`. The index `rows * columns` stands for everywhere off the map.
"""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Int
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BeforeValidator
from scipy.sparse import csgraph

from teamplay.games.protocol import Game, Seat, State

MAX_SIDE = 32
"""The most rows, and the most columns, of a map."""
UNREACHABLE = 9999


def check_view(view: Any) -> Any:
    if view != "full" and not (isinstance(view, int) and 3 <= view < 2 * MAX_SIDE and view % 2 == 1):
        raise ValueError(f'a view is "full" or an odd number from 3 to {2 * MAX_SIDE - 1}, so that it has a centre')
    return view


View = Annotated[int | Literal["full"], BeforeValidator(check_view)]


def pick(table: ArrayLike, index: ArrayLike) -> Array:
    """`table[index]` for an index that is known to be in range, which spares the checks."""
    return jnp.asarray(table).at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def walking_distances(walkable: Bool[np.ndarray, "rows columns"]) -> Int[np.ndarray, "cells cells"]:
    """Steps between any two cells, players ignored; `UNREACHABLE` where there is no way."""
    rows, columns = np.indices(walkable.shape).reshape(2, -1)
    adjacent = abs(rows[:, None] - rows) + abs(columns[:, None] - columns) == 1
    steps = csgraph.shortest_path(adjacent & np.outer(walkable, walkable), unweighted=True)
    return np.minimum(steps, UNREACHABLE).astype(np.int32)


class GridGame(Game):
    """A game for two on a map. It says what each cell shows; every view follows from that here."""

    interchangeable_seats: ClassVar[bool] = True
    work_events: ClassVar[tuple[str, ...]]
    """The events that count as useful work, for each seat's share of it."""

    view: View
    """The side of the square that a player sees, or "full"."""

    @property
    @abstractmethod
    def walkable(self) -> Bool[np.ndarray, "rows columns"]: ...

    @abstractmethod
    def positions(self, state: State) -> Int[Array, " seats"]:
        """Each player's cell."""

    @abstractmethod
    def look(self, state: State, seat: Seat, cells: Int[Array, "*shape"]) -> Int[Array, "*shape channels"]:
        """What `cells` show to `seat`. Off the map every channel is 0."""

    @abstractmethod
    def alone(self, state: State, seat: Seat) -> State:
        """A starting state with the partner of `seat` off the map, where its actions do nothing."""

    @property
    def off_map(self) -> int:
        return self.walkable.size

    @cached_property
    def distances(self) -> Int[np.ndarray, "cells cells"]:
        return walking_distances(self.walkable)

    def hosting(self, home: Game) -> Self:
        super().hosting(home)
        assert isinstance(home, GridGame)
        return self if home.view == self.view else self.replace(view=home.view)

    @cached_property
    def centred_windows(self) -> Int[np.ndarray, "cells side side"]:
        """The window round each cell. Looking it up is twice as fast as working it out in every step."""
        assert self.view != "full"
        cells = np.arange(self.off_map, dtype=np.int16).reshape(self.walkable.shape)
        windows = sliding_window_view(np.pad(cells, self.view // 2, constant_values=self.off_map), (self.view,) * 2)
        on_map = windows.reshape(-1, self.view, self.view)
        return np.concatenate([on_map, np.full_like(on_map[:1], self.off_map)])

    def window(self, state: State, seat: Seat) -> Int[Array, "height width"]:
        """The cells that `seat` sees, laid out as it sees them. They make a rectangle."""
        if self.view == "full":
            return jnp.arange(self.off_map).reshape(self.walkable.shape)
        return pick(self.centred_windows, self.positions(state)[seat]).astype(jnp.int32)

    def visible(self, state: State, seat: Seat) -> Bool[Array, "rows columns"]:
        """Where on the map `seat` can see."""
        window, width = self.window(state, seat), self.walkable.shape[1]
        # The lowest and highest cells are opposite corners, which spares a slow scatter.
        first, last = window.min(), jnp.where(window == self.off_map, -1, window).max()
        rows, columns = np.arange(len(self.walkable))[:, None], np.arange(width)
        in_rows = (rows >= first // width) & (rows * width <= last)
        return in_rows & (columns >= first % width) & (columns <= last % width)

    def own_view(self, state: State, seat: Seat) -> Int[Array, "height width channels"]:
        """The player's window; with a full view, the whole map."""
        return self.look(state, seat, self.window(state, seat))

    def map_view(self, state: State, seat: Seat, shown: Bool[Array, "rows columns"]) -> Int[Array, "rows columns _"]:
        """The whole map as `seat` reads it, with 0 wherever it is not `shown`."""
        return self.look(state, seat, jnp.where(shown, np.arange(self.off_map).reshape(shown.shape), self.off_map))

    def joint_view(self, state: State, seat: Seat) -> Int[Array, "rows columns channels"]:
        """The map wherever either player sees it. It is for training labels and is no part of an observation."""
        return self.map_view(state, seat, self.visible(state, 0) | self.visible(state, 1))
