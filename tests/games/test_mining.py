"""The rules, the chances, the view and the maps of coop mining."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from teamplay.core.errors import TeamplayError
from teamplay.games.conformance import check_game
from teamplay.games.mining import pixels
from teamplay.games.mining.game import Mining
from teamplay.games.mining.geometry import BACKWARD, FORWARD, MINE, STEP_LEFT, STEP_RIGHT, TURN_LEFT, TURN_RIGHT, WAIT
from teamplay.games.mining.observation import NOBODY, PARTNER, SELF
from teamplay.games.mining.rules import BARE, CLAIMED_GOLD, GOLD, GROWTH_SLOTS, IRON, LIT, WALL, Noise, State
from teamplay.games.registry import describe, make_game, rebuild

GAME = Mining(layout="small", max_steps=5000)
NOWHERE = GAME.off_map
FLOOR = np.flatnonzero(GAME.walkable).tolist()
NORTH, EAST, SOUTH, WEST = range(4)
STEP, OBSERVE, VISIBLE = jax.jit(GAME.step), jax.jit(GAME.observe), jax.jit(GAME.visible)
ENCODE = jax.jit(GAME.fields["view"].encode)


def at(row, column):
    return 16 * row + column


FAR_CORNER = at(14, 14), NORTH


def scene(first, second=FAR_CORNER, ore=(), time=0):
    """A state with each player's cell and facing, and the ore by cell."""
    ground = np.append(np.where(GAME.walkable, BARE, WALL), BARE).astype(np.uint8)
    for cell, kind in dict(ore).items():
        ground[cell] = kind
    cells, facings = np.array([first, second], np.int32).T
    nowhere = np.full((2, 3), NOWHERE, np.int32)
    return State(np.int32(time), ground, cells, facings, np.zeros(2, np.int32), nowhere[:, 0], nowhere)


def play(state, *turns, grow=(), first_mover=0, ends=False):
    """The last state and every outcome, with the same noise in each step."""
    growth = [2 * cell + (kind == GOLD) for cell, kind in dict(grow).items()] + [2 * NOWHERE] * GROWTH_SLOTS
    noise, outcomes = Noise(np.array(growth[:GROWTH_SLOTS], np.int16), np.int8(first_mover), np.bool_(ends)), []
    for actions in turns:
        state, outcome = jax.device_get(STEP(state, np.array(actions), noise))
        outcomes.append(outcome)
    return state, outcomes


def rewards(outcomes):
    return [outcome.reward.tolist() for outcome in outcomes]


def events(outcome, seat):
    return {name for name, fired in zip(GAME.event_names, outcome.events[seat], strict=True) if fired}


@st.composite
def scenes(draw):
    first, second = draw(st.lists(st.sampled_from(FLOOR), min_size=2, max_size=2, unique=True))
    kinds = np.random.default_rng(draw(st.integers(0, 999))).choice([BARE, BARE, IRON, GOLD], len(FLOOR))
    facing = st.integers(0, 3)
    return scene((first, draw(facing)), (second, draw(facing)), zip(FLOOR, kinds, strict=True))


ACTION = st.sampled_from([*range(8), MINE, MINE, MINE])
TURNS = st.lists(st.tuples(ACTION, ACTION), min_size=1, max_size=12)
FACE_TO_FACE = (at(6, 3), EAST), (at(6, 7), WEST)


@pytest.mark.parametrize(
    ("action", "cell", "facing"),
    [
        (WAIT, at(6, 3), EAST),
        (FORWARD, at(6, 4), EAST),
        (BACKWARD, at(6, 2), EAST),
        (STEP_LEFT, at(5, 3), EAST),
        (STEP_RIGHT, at(7, 3), EAST),
        (TURN_LEFT, at(6, 3), NORTH),
        (TURN_RIGHT, at(6, 3), SOUTH),
    ],
)
def test_moves_go_by_the_facing(action, cell, facing):
    state, _ = play(scene((at(6, 3), EAST)), (action, WAIT))
    assert (state.cell[0], state.facing[0]) == (cell, facing)


@pytest.mark.parametrize(
    ("second", "first_mover", "columns"),
    [
        pytest.param((at(6, 5), WEST), 0, [4, 5], id="contest won by seat 0"),
        pytest.param((at(6, 5), WEST), 1, [3, 4], id="contest won by seat 1"),
        pytest.param((at(6, 4), WEST), 0, [3, 4], id="swap"),
        pytest.param((at(6, 4), EAST), 0, [3, 5], id="follower goes first"),
        pytest.param((at(6, 4), EAST), 1, [4, 5], id="leader goes first"),
    ],
)
def test_players_move_one_after_the_other(second, first_mover, columns):
    state, _ = play(scene((at(6, 3), EAST), second), (FORWARD, FORWARD), first_mover=first_mover)
    assert state.cell.tolist() == [at(6, column) for column in columns]


def test_a_beam_takes_the_nearest_ore_every_third_step_and_reaches_three_cells():
    iron = {at(6, 4): IRON, at(6, 6): IRON, at(6, 7): IRON}
    state, outcomes = play(scene((at(6, 3), EAST), (at(6, 5), NORTH), iron), *[(MINE, WAIT)] * 7)
    assert [reward[0] for reward in rewards(outcomes)] == [1, 0, 0, 1, 0, 0, 0]
    assert np.flatnonzero(state.ground == IRON).tolist() == [at(6, 7)]


def test_a_wall_stops_a_beam():
    state, outcomes = play(scene((at(4, 3), EAST), ore={at(4, 6): IRON}), (MINE, WAIT))
    assert rewards(outcomes) == [[0, 0]]
    assert state.lit[0].tolist() == [at(4, 4), NOWHERE, NOWHERE]


def test_iron_hit_by_both_at_once_pays_both():
    assert rewards(play(scene(*FACE_TO_FACE, {at(6, 5): IRON}), (MINE, MINE))[1]) == [[1, 1]]


@pytest.mark.parametrize("claimant", [0, 1])
@pytest.mark.parametrize("delay", [0, 1, 2, 3])
def test_gold_needs_a_second_hit_within_two_steps(claimant, delay):
    turns = np.full((delay + 1, 2), WAIT)
    turns[0, claimant] = turns[delay, 1 - claimant] = MINE
    state, outcomes = play(scene(*FACE_TO_FACE, {at(6, 5): GOLD}), *turns)
    if delay < 3:
        assert rewards(outcomes) == [[0, 0]] * delay + [[8, 8]]
        assert (state.ground[at(6, 5)], state.claim.tolist()) == (BARE, [NOWHERE, NOWHERE])
    else:
        assert not np.any(rewards(outcomes))
        assert (events(outcomes[-1], claimant), events(outcomes[-1], 1 - claimant)) == ({"gold_lapse"}, {"gold_claim"})


def test_ore_grows_only_on_sites_that_were_free_before_the_step():
    start = scene((at(6, 3), EAST), (at(10, 3), EAST), {at(6, 5): IRON, at(1, 1): IRON})
    mined, occupied, left, reached, start_cell, wall = at(6, 5), at(1, 1), at(10, 3), at(10, 4), at(2, 2), at(0, 0)
    grow = dict.fromkeys([mined, occupied, left, reached, start_cell, wall], GOLD)
    state, _ = play(start, (MINE, FORWARD), grow=grow)
    assert state.ground[list(grow)].tolist() == [BARE, IRON, BARE, GOLD, BARE, WALL]


@pytest.mark.parametrize(
    ("time", "ends", "ended"),
    [(999, True, False), (1099, True, True), (1099, False, False), (1100, True, False), (5000, False, True)],
)
def test_the_rules_end_an_episode_only_at_the_official_steps(time, ends, ended):
    _, (outcome,) = play(scene((at(1, 1), EAST), time=time - 1), (WAIT, WAIT), ends=ends)
    assert (outcome.terminated, outcome.truncated) == (ended, False)


@given(scenes(), TURNS, st.integers(0, 1))
def test_players_stay_apart_on_the_floor_and_every_reward_costs_its_ore(start, turns, first_mover):
    state, outcomes = play(start, *turns, first_mover=first_mover)
    assert state.cell[0] != state.cell[1] and set(state.cell) <= set(FLOOR)
    iron, gold = ((start.ground == kind).sum() - (state.ground == kind).sum() for kind in (IRON, GOLD))
    from_iron = np.sum(rewards(outcomes), axis=0) - 8 * gold
    assert 0 <= from_iron.min() <= from_iron.max() <= iron <= from_iron.sum()


@given(scenes(), TURNS, st.integers(0, 1))
def test_a_partner_off_the_map_does_nothing(start, turns, seat):
    start = jax.device_get(GAME.alone(start, seat))
    idle_partner = np.where(np.arange(2) == seat, turns, WAIT)
    state, outcomes = play(start, *turns)
    np.testing.assert_equal((state, outcomes), play(start, *idle_partner))
    assert state.cell[1 - seat] == NOWHERE != state.cell[seat]
    assert np.all(np.asarray(OBSERVE(state, seat)["view"])[..., 1] < PARTNER)


def test_a_few_numbers_give_every_cell_its_independent_chance_of_growth():
    game, steps = Mining(), 400_000
    draw = jax.jit(lambda key: jax.vmap(game.noise)(jax.random.split(key, steps)))
    noise = jax.device_get(draw(jax.random.key(0)))
    cells, grows = noise.growth // 2, noise.growth < 2 * game.off_map
    by_cell_and_kind = np.bincount(noise.growth[grows], minlength=2 * game.off_map)
    expected = steps * np.tile([0.0002, 0.00008], game.off_map)
    assert stats.chi2.sf(((by_cell_and_kind - expected) ** 2 / expected).sum(), len(expected)) > 0.001
    assert stats.binomtest(by_cell_and_kind[1::2].sum(), steps * game.off_map, 0.00008).pvalue > 0.001
    per_step = stats.binom(game.off_map, 0.00028)
    counts = np.bincount(np.minimum(grows.sum(axis=1), 3))
    assert stats.chisquare(counts, steps * np.append(per_step.pmf([0, 1, 2]), per_step.sf(2))).pvalue > 0.001
    assert not (grows[:, 1:] & (np.diff(cells) == 0)).any()
    assert stats.binomtest(noise.first_mover.sum(), steps, 0.5).pvalue > 0.001
    assert stats.binomtest(noise.ends.sum(), steps, 0.2).pvalue > 0.001


def test_a_start_is_any_two_start_cells_any_facings_and_one_growth():
    game, count = Mining(), 6000
    starts = jax.device_get(jax.jit(lambda key: jax.vmap(game.reset)(jax.random.split(key, count)))(jax.random.key(0)))
    pairs, frequency = np.unique(starts.cell, axis=0, return_counts=True)
    assert len(pairs) == 18 * 17 and set(pairs.ravel()) == set(game.geometry.starts)
    assert stats.chisquare(frequency).pvalue > 0.001
    assert stats.chisquare(np.bincount(starts.facing @ (4, 1), minlength=16)).pvalue > 0.001
    with_ore = np.isin(starts.ground, [IRON, GOLD]).any(axis=1).sum()
    assert stats.binomtest(with_ore, count, 1 - (1 - 0.00028) ** 538).pvalue > 0.001


def test_the_window_turns_with_the_player():
    start = scene((at(6, 3), EAST), (at(7, 5), SOUTH), {at(6, 12): IRON, at(6, 13): IRON, at(7, 5): GOLD})
    view = np.asarray(OBSERVE(start, 0)["view"])
    assert view[9, 5].tolist() == [BARE, SELF]
    assert view[7, 6].tolist() == [GOLD, PARTNER + 1]
    assert np.argwhere(view[..., 0] == IRON).tolist() == [[0, 5]]


def test_a_beam_hides_what_it_crosses_and_a_claim_shows():
    state, _ = play(scene((at(6, 3), EAST), (at(6, 4), WEST), {at(6, 6): GOLD}), (MINE, WAIT))
    observation = OBSERVE(state, 0)
    assert np.asarray(observation["view"])[6:9, 5].tolist() == [[CLAIMED_GOLD, NOBODY], [LIT, NOBODY], [LIT, NOBODY]]
    assert observation["cooldown"].tolist() == [3]


def test_the_joint_view_is_the_full_view_where_either_player_looks():
    start = scene((at(6, 3), WEST), (at(12, 3), SOUTH), {at(6, 1): IRON, at(14, 7): GOLD, at(2, 12): GOLD})
    full = jax.jit(GAME.replace(view="full").observe)(start, 1)["view"]
    joint = np.asarray(jax.jit(GAME.joint_view)(start, 1))
    assert (full[6, 3, 1], full[12, 3, 1], full[2, 12, 0]) == (PARTNER + WEST, SELF + SOUTH, GOLD)
    assert (joint[6, 1, 0], joint[14, 7, 0], joint[2, 12, 0]) == (IRON, GOLD, BARE)
    assert np.array_equal(joint[..., 1], full[..., 1])


@given(scenes(), st.integers(0, 1), st.sampled_from(FLOOR))
def test_a_cell_changes_the_observation_just_when_it_is_in_view(state, seat, cell):
    ground = state.ground.copy()
    ground[cell] = IRON if ground[cell] == GOLD else GOLD
    before, after = OBSERVE(state, seat), OBSERVE(state._replace(ground=ground), seat)
    in_view = np.asarray(VISIBLE(state, seat)).ravel()[cell]
    assert np.array_equal(before["view"], after["view"]) == np.array_equal(before["rgb"], after["rgb"]) != in_view


@given(scenes(), st.integers(0, 1))
def test_an_unseen_partner_leaves_no_trace(state, seat):
    in_view = np.asarray(VISIBLE(state, seat)).ravel()[state.cell[1 - seat]]
    with_partner, without = OBSERVE(state, seat), OBSERVE(GAME.alone(state, seat), seat)
    assert all(np.array_equal(with_partner[name], without[name]) for name in GAME.fields) != in_view


def test_every_symbol_in_every_place_has_its_own_floats():
    symbols = [(ground, NOBODY) for ground in range(1, LIT + 1)]
    symbols += [(ground, PARTNER + facing) for ground in range(WALL) for facing in range(4)]
    views = np.zeros((121, len(symbols), 121, 2), np.uint8)
    views[np.arange(121), :, np.arange(121)] = symbols
    floats = np.asarray(jax.vmap(ENCODE)(views.reshape(-1, 11, 11, 2)))
    assert floats.shape[1] == 389 and np.abs(floats).max() <= 2 and floats.any(axis=1).all()
    assert len({row.tobytes() for row in floats}) == len(floats)


def test_every_pair_of_symbols_has_its_own_tile():
    tiles = pixels.tiles()
    shown = [*tiles[:WALL].reshape(-1, 8, 8, 3), tiles[WALL, NOBODY], tiles[LIT, NOBODY]]
    assert len({tile.tobytes() for tile in shown}) == len(shown)


@pytest.mark.parametrize("settings", [{}, {"layout": "small", "view": "full"}])
def test_the_game_keeps_the_protocol(settings):
    check_game(make_game("mining", max_steps=40, **settings), episodes=2)


def test_step_compiles_once_and_the_clock_truncates():
    game, traced = Mining(layout="small", max_steps=3), []

    @jax.jit
    def step(state, key):
        traced.append(True)
        return game.step(state, jnp.array([MINE, FORWARD]), game.noise(key))

    state, endings = jax.jit(game.reset)(jax.random.key(0)), []
    for seed in range(3):
        state, outcome = step(state, jax.random.key(seed))
        endings.append((outcome.terminated.item(), outcome.truncated.item()))
    assert endings == [(False, False), (False, False), (False, True)]
    assert len(traced) == 1


def test_an_agent_keeps_its_window_on_any_map_but_not_its_full_view():
    assert Mining().hosting(Mining(layout="small", view=7)) == Mining(view=7)
    with pytest.raises(TeamplayError, match="16x16 map, so it cannot play a 27x27"):
        Mining().hosting(Mining(layout="small", view="full"))


def test_a_map_file_is_kept_as_its_rows(tmp_path):
    path = tmp_path / "pit.txt"
    path.write_bytes(b"#####\r\n#s.s# \r\n#####\r\n\r\n")
    game = make_game("mining", layout=str(path))
    path.unlink()
    assert rebuild(describe(game)) == game
    assert game.walkable.sum() == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", ": the map is empty"),
        ("#####\n#s.s\n#####", ", row 2: 4 cells, where row 1 has 5"),
        ("#####\n#s.s.\n#####", ", row 2, column 5: '.' leaves the map open"),
        ("#####\n#sXs#\n#####", ", row 2, column 3: 'X' is an unknown symbol"),
        ("__import__('os')", ", row 1, column 1: '_' is an unknown symbol"),
        ("#####\n#s..#\n#####", ": two players need at least two start cells"),
        ("####\n#ss#\n####", ": there is no ore site"),
        ("#" * 33, ": 1 rows of 33 cells; the limit is 32"),
    ],
)
def test_a_bad_map_is_refused_with_file_place_and_cause(tmp_path, text, complaint):
    path = tmp_path / "pit.txt"
    path.write_text(text)
    with pytest.raises(TeamplayError) as refusal:
        make_game("mining", layout=str(path))
    assert str(refusal.value).startswith(f"{path}{complaint}")


def test_ore_that_nobody_can_reach_gets_a_warning():
    with pytest.warns(UserWarning, match="row 2, column 6: no player can reach"):
        make_game("mining", layout=["#######", "#s.s#.#", "#######"])


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"layout": "smal"}, "did you mean 'small'"),
        ({"layout": "absent.txt"}, "absent.txt: No such file"),
        ({"layout": 16}, "a layout is official, small, the path"),
        ({"view": 10}, "odd number"),
        ({"max_steps": 5001}, "game.max_steps"),
        ({"players": 6}, "unknown setting 'game.players'"),
    ],
)
def test_bad_settings_are_refused(settings, complaint):
    with pytest.raises(TeamplayError, match=complaint):
        make_game("mining", **settings)
