import dataclasses
import math

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.simulated_runs import flight

from teamplay.core.errors import TeamplayError
from teamplay.evaluation.likeness import (
    DESCRIPTION,
    behaviour_features,
    distance,
    similarity,
    standardised_controllers,
    variation,
)
from teamplay.games.lander.features import LEFT, RIGHT
from teamplay.games.registry import make_game
from teamplay.recordings.files import save_recording


def features_of(main, side, **craft):
    """Of a flight with these inputs, one digit a frame, and these values of the craft's fields."""
    episode = flight("pilot", 1, 0, frames=len(main))
    states = episode.kept_states._replace(craft=episode.kept_states.craft._replace(**craft))
    actions = np.array([list(map(int, main)), list(map(int, side))], np.int32).T
    return behaviour_features(dataclasses.replace(episode, kept_states=states, actions=actions)).iloc[0]


def test_rhythm_against_worked_numbers():
    found = features_of("11000111100000000000", "00000000000000011120")
    expected = {
        "main_press_ms": 60,
        "main_press_spread_ms": math.sqrt(800),
        "main_gap_ms": 60,
        "main_presses_per_s": 5,
        "main_on_share": 0.3,
        "side_press_ms": 40,
        "side_gap_ms": 0,
        "side_presses_per_s": 5,
        "side_on_share": 0.2,
        "side_preference": -0.5,
        # Inputs change at frames 0, 2, 5, 9, 15, 18 and 19; all but 0 and 15 come within 5 frames of another.
        "bursts_per_s": 5 / 0.4,
        "idle_share": 0.5,
        "longest_idle_ms": 120,
        "length_s": 0.4,
        "return": 20,
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)


def test_a_pilot_who_does_nothing_has_rates_of_zero_and_no_durations():
    found = features_of("0000", "0000")
    assert found[["main_press_ms", "side_gap_ms", "side_preference", "tilt_latency_ms"]].isna().all()
    assert list(found[["main_presses_per_s", "bursts_per_s", "idle_share", "longest_idle_ms"]]) == [0, 0, 1, 80]


def test_latency_runs_from_five_degrees_to_the_first_opposing_thrust():
    # Three spells of tilt: opposed after 3 frames, never opposed, and opposed after 1.
    tilt = np.radians([0, 4, 6, 7, 8, 9, 0, 6, 6, 0, -6, -7, -10])
    found = features_of("0" * 12, "021002200021", tilt=tilt)
    assert found["tilt_latency_ms"] == pytest.approx(40)
    assert found["final_tilt_deg"] == pytest.approx(10)


def test_the_thrust_that_counts_as_opposing_does_oppose_the_tilt():
    game = make_game("lander")
    start, step = game.reset(jax.random.key(0)), jax.jit(game.step)
    spin = [step(start, np.array([0, side]), np.zeros(2))[0].craft.motion.spin for side in (RIGHT, 0, LEFT)]
    assert spin[0] < spin[1] < spin[2]


def test_speeds_are_those_just_before_the_first_touch():
    craft = flight("pilot", 1, 0, frames=4).kept_states.craft
    motion = craft.motion._replace(x=np.array([5, 4, -3, 1, 0.0]), y=np.array([-9, -8, -7, -1, 0.0]))
    legs = (craft.legs[0], craft.legs[1]._replace(touching=np.arange(5) >= 3))
    found = features_of("0000", "0000", motion=motion, legs=legs)
    assert (found["touchdown_horizontal_speed"], found["touchdown_vertical_speed"]) == (3, 7)


@given(st.integers(0, 1000), st.integers(1, 8), st.integers(1, 60))
def test_presses_account_for_all_time_on(seed, hold, frames):
    found = behaviour_features(flight("pilot", hold, seed, frames=frames)).iloc[0].fillna(0)
    for control in ("main", "side"):
        held = found[f"{control}_press_ms"] / 1000 * found[f"{control}_presses_per_s"]
        assert held == pytest.approx(found[f"{control}_on_share"])


def test_files_folders_and_episodes_give_the_same_22_features(tmp_path):
    flights = [flight("Ada", 3, 0, person=True), flight("robot", 1, 1)]
    save_recording(tmp_path / "a.recording", flights)
    table = behaviour_features(flights)
    assert list(table.columns) == [*DESCRIPTION, *flights[0].game.behaviour.labels]
    assert len(table.columns) == len(DESCRIPTION) + 22
    assert list(zip(table["controller"], table["person"], strict=True)) == [("Ada", True), ("robot", False)]
    for source in (tmp_path, str(tmp_path / "a.recording"), [tmp_path]):
        pd.testing.assert_frame_equal(behaviour_features(source), table)


def test_what_has_no_features_is_refused(tmp_path):
    cook = dataclasses.replace(flight("cook", 1, 0), game=make_game("overcooked"))
    for source, cause in [
        (tmp_path, "holds no"),
        ([], "no recordings"),
        (tmp_path / "x", "no such file"),
        (cook, "overcooked"),
    ]:
        with pytest.raises(TeamplayError, match=cause):
            behaviour_features(source)


def group(**by_controller):
    rows = [(name, False, 0, value, 7.0) for name, values in by_controller.items() for value in values]
    return pd.DataFrame(rows, columns=[*DESCRIPTION, "speed", "constant"])


def test_a_controller_that_played_more_weighs_no_more():
    reference = group(a=[0.0, 1.0], b=[2.0, 3.0])
    once, often = group(c=[1.0], d=[5.0, math.nan]), group(c=[1.0] * 9, d=[5.0])
    assert similarity(once, reference, "speed").difference_of_means == 1.5
    assert similarity(often, reference, "speed") == pytest.approx(similarity(once, reference, "speed"))


@given(st.floats(0.01, 1000))
def test_distance_and_variation_against_worked_numbers_in_any_unit(unit):
    groups = {"near": group(a=[0.0], b=[2 * unit]), "far": group(c=[6 * unit], d=[8 * unit])}
    near, far = standardised_controllers(groups).values()
    assert near.shape == (2, 1)
    # The four values have a variance of 10. The centres lie 6 apart, and each has a squared standard error of 1.
    assert distance(near, far).value == pytest.approx(math.sqrt((36 - 2) / 10))
    assert variation(near) == pytest.approx(math.sqrt(2 / 10))
