import math

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from teamplay.stats.bootstrap import Estimate, mean, one_way
from teamplay.stats.calibration import detectable_gain, detection_rates
from teamplay.stats.crossed import interquartile_mean, probability_of_improvement, weighted_sum
from teamplay.stats.distributions import Sample, deviation, normalised_wasserstein, overlap

seeds = st.integers(0, 2**32 - 1)
sizes = st.integers(2, 6)
ONE = np.ones((1, 1))


def even(values):
    return Sample(np.asarray(values, float), np.full(len(values), 1 / len(values)))


@pytest.mark.parametrize("count", [2, 4, 30])
def test_the_interval_of_a_plain_mean_is_as_wide_as_students(count):
    values = np.random.default_rng(0).normal(size=count)
    low, high = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    estimate = mean(values)
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.high - estimate.low == pytest.approx(high - low, rel=0.03)


def test_the_interval_of_two_samples_is_as_wide_as_welchs():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0, 1, 4), rng.normal(0, 5, 12)
    low, high = scipy.stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    estimate = one_way(np.subtract, first, second)
    assert estimate.high - estimate.low == pytest.approx(high - low, rel=0.03)


def test_the_interval_of_two_values_reaches_both_ways():
    value, low, high = mean([1, 3])
    assert value - low == pytest.approx(high - value, rel=0.1)


def test_an_interval_leans_towards_a_long_tail():
    value, low, high = mean([250, 255, 260, 245, 250, 252, 248, 251, 249, -100])
    assert value - low > 1.5 * (high - value)


@pytest.mark.parametrize("values", [[3.0], [3.0, 3.0, 3.0], [3.0, math.nan]])
def test_no_spread_gives_no_interval(values):
    estimate = mean(values)
    assert estimate.value == pytest.approx(3) and math.isnan(estimate.low) and estimate.sign == 0


def test_a_sign_needs_the_whole_interval():
    assert [Estimate(*each).sign for each in [(2, 1, 3), (2, -1, 3), (-2, -3, -1), (1, 0, 2)]] == [1, 0, -1, 0]


@given(seeds, sizes, sizes, st.floats(0.1, 100), st.floats(-1000, 1000))
def test_an_estimate_follows_a_change_of_unit(seed, replicates, partners, factor, shift):
    block = np.random.default_rng(seed).normal(size=(replicates, partners))
    before, after = weighted_sum([[block]], ONE), weighted_sum([[factor * block + shift]], ONE)
    assert before.low <= before.value <= before.high
    np.testing.assert_allclose(after, factor * np.array(before) + shift, atol=1e-6)


@given(seeds, sizes, sizes)
def test_a_contrast_cancels_what_partners_do_for_both_methods(seed, replicates, partners):
    rng, contrast = np.random.default_rng(seed), np.array([[1], [-1]])
    blocks, skill = rng.normal(size=(2, 1, replicates, partners)), rng.normal(0, 100, partners)
    np.testing.assert_allclose(weighted_sum(blocks + skill, contrast), weighted_sum(blocks, contrast), atol=1e-6)


@given(seeds, sizes, sizes)
def test_a_difference_of_pools_cancels_the_strength_of_replicates(seed, replicates, partners):
    rng, contrast = np.random.default_rng(seed), np.array([[1, -1]])
    blocks, strength = rng.normal(size=(1, 2, replicates, partners)), rng.normal(0, 100, (replicates, 1))
    np.testing.assert_allclose(weighted_sum(blocks + strength, contrast), weighted_sum(blocks, contrast), atol=1e-6)


@given(seeds, sizes)
def test_the_interquartile_mean_is_the_trimmed_mean(seed, replicates):
    blocks = np.random.default_rng(seed).exponential(size=(2, replicates, 4))
    assert interquartile_mean(blocks).value == pytest.approx(scipy.stats.trim_mean(blocks.ravel(), 0.25))


def test_a_small_pool_weighs_as_much_as_a_large_one():
    assert interquartile_mean([np.zeros((2, 10)), np.full((2, 1), 8.0)]).value == pytest.approx(4)


@given(seeds, sizes, sizes)
def test_the_probability_of_improvement_is_mann_and_whitneys(seed, ours, theirs):
    rng = np.random.default_rng(seed)
    first, second = rng.integers(0, 4, (ours, 3)), rng.integers(0, 4, (theirs, 3))
    estimate = probability_of_improvement([first], [second])
    assert estimate.value == pytest.approx(scipy.stats.mannwhitneyu(first, second).statistic.mean() / ours / theirs)
    assert not estimate.low < 0 and not estimate.high > 1


def test_a_deviation_needs_two_values_and_its_interval_four():
    assert math.isnan(deviation(np.array([1.0])).value)
    value, low, _ = deviation(np.array([1.0, 3.0, 5.0]))
    assert value == 2 and math.isnan(low)
    value, low, high = deviation(np.array([1.0, 3.0, 5.0, 9.0]))
    assert low < value < high


@given(seeds, sizes, sizes)
def test_the_wasserstein_distance_is_scipys_over_the_pooled_deviation(seed, ours, theirs):
    rng = np.random.default_rng(seed)
    first, second = (Sample(rng.normal(size=size), rng.dirichlet(np.ones(size))) for size in (ours, theirs))
    area = scipy.stats.wasserstein_distance(first.values, second.values, first.weights, second.weights)
    assert normalised_wasserstein(first, second) == pytest.approx(
        area / math.sqrt((first.variance + second.variance) / 2)
    )


@pytest.mark.parametrize("shift", [0, 1, 2, 20])
def test_the_overlap_of_two_normals(shift):
    rng = np.random.default_rng(0)
    found = overlap(even(rng.normal(0, 1, 20_000)), even(rng.normal(shift, 1, 20_000)))
    assert found == pytest.approx(2 * scipy.stats.norm.cdf(-shift / 2), abs=0.03)


def test_one_far_value_does_not_make_separate_samples_overlap():
    assert overlap(even([*range(99), 1e9]), even(range(200, 300))) < 0.1


def test_constant_samples_are_the_same_or_wholly_apart():
    assert (overlap(even([1, 1]), even([1])), normalised_wasserstein(even([1, 1]), even([1]))) == (1, 0)
    assert (overlap(even([1, 1]), even([2])), normalised_wasserstein(even([1, 1]), even([2]))) == (0, math.inf)


@pytest.mark.parametrize("size", [10, 50])
def test_the_detectable_gain_is_found_four_times_in_five_and_no_gain_once_in_twenty(size):
    noise = scipy.stats.zscore(np.random.default_rng(0).normal(size=2000)) * 30
    found, false_alarms = detection_rates(np.stack([noise + detectable_gain(30, size), noise]), size)
    assert found == pytest.approx(0.8, abs=0.06)
    assert false_alarms == pytest.approx(0.05, abs=0.03)
