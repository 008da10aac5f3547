"""The own, joint and full views, on a map whose cells show their own number."""

import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamplay.core.errors import TeamplayError
from teamplay.games.grid import UNREACHABLE, GridGame, walking_distances

ROWS, COLUMNS = 4, 7
NUMBERS = np.arange(1, ROWS * COLUMNS + 1).reshape(ROWS, COLUMNS)
OFF_MAP = NUMBERS.size


class Numbered(GridGame):
    """Its state is the two players' cells."""

    max_steps: int = 1

    @property
    def walkable(self):
        return np.ones((ROWS, COLUMNS), bool)

    def positions(self, state):
        return jnp.asarray(state)

    def look(self, state, seat, cells):
        return np.append(NUMBERS, 0)[np.asarray(cells)][..., None]


# Views need none of the rules.
Numbered.__abstractmethods__ = frozenset()
cells = st.integers(0, OFF_MAP - 1)
sides = st.sampled_from([3, 5, 9])


def within(cell, side):
    rows, columns = np.indices(NUMBERS.shape)
    return np.maximum(abs(rows - cell // COLUMNS), abs(columns - cell % COLUMNS)) <= side // 2


@given(cells, cells, sides, st.integers(0, 1))
def test_own_view_is_a_centred_crop_with_zeros_beyond_the_map(first, second, side, seat):
    row, column = divmod((first, second)[seat], COLUMNS)
    expected = np.pad(NUMBERS, side // 2)[row : row + side, column : column + side]
    np.testing.assert_array_equal(Numbered(view=side).own_view((first, second), seat)[..., 0], expected)


@given(cells, cells, sides)
def test_joint_view_is_the_union_of_both_windows(first, second, side):
    game, state = Numbered(view=side), (first, second)
    np.testing.assert_array_equal(game.visible(state, 1), within(second, side))
    expected = NUMBERS * (within(first, side) | within(second, side))
    np.testing.assert_array_equal(game.joint_view(state, 0)[..., 0], expected)


def test_full_view_is_the_whole_map_from_anywhere():
    game, state = Numbered(view="full"), (0, OFF_MAP - 1)
    for view in (game.own_view(state, 0), game.own_view(state, 1), game.joint_view(state, 0)):
        np.testing.assert_array_equal(view[..., 0], NUMBERS)


def test_player_off_the_map_sees_nothing_and_adds_nothing_to_the_joint_view():
    game, state = Numbered(view=3), (COLUMNS + 1, OFF_MAP)
    assert not game.own_view(state, 1).any()
    np.testing.assert_array_equal(game.joint_view(state, 0)[..., 0], NUMBERS * within(COLUMNS + 1, 3))


def test_guest_keeps_the_view_that_it_was_made_for():
    assert Numbered(view=3, max_steps=9).hosting(Numbered(view="full")) == Numbered(view="full", max_steps=9)


@pytest.mark.parametrize("view", [4, 1, 0, -3, 65, 5.5, True, "wide"])
def test_view_without_a_centre_is_refused(view):
    with pytest.raises(TeamplayError, match=r"setting view = .*odd number"):
        Numbered.parse({"view": view})


def test_walking_distances_go_round_walls():
    walkable = np.array([[1, 0, 1, 0, 1], [1, 1, 1, 0, 1]], bool)
    from_corner = walking_distances(walkable)[0].reshape(walkable.shape)
    no = UNREACHABLE
    np.testing.assert_array_equal(from_corner, [[0, no, 4, no, no], [1, 2, 3, no, no]])
