"""Intervals against simulated data whose truth is known. `pytest -s` prints the rates that the docs quote."""

import math

import numpy as np
import pytest
from scipy.special import ndtr

from teamplay.evaluation.likeness import distance, nearer_by
from teamplay.stats.bootstrap import mean
from teamplay.stats.crossed import interquartile_mean, probability_of_improvement, weighted_sum
from teamplay.stats.distributions import deviation

TRIALS = 400


def coverage(name, truth, estimate, trials=TRIALS):
    rng = np.random.default_rng(0)
    rate = np.mean([low <= truth <= high for _, low, high in (estimate(rng) for _ in range(trials))])
    print(f"\n{name}: {rate:.1%} of {trials}")
    return rate


def about_95(rate, trials=TRIALS):
    return abs(rate - 0.95) <= 3 * math.sqrt(0.95 * 0.05 / trials)


def crossed(rng, replicates, partners, spreads, levels=((0,),)):
    """Blocks by method and pool around `levels`. `spreads` are the deviations of replicates, partners and pairs."""
    methods, pools = np.shape(levels)
    shapes = (methods, 1, replicates, 1), (1, pools, 1, partners), (methods, pools, replicates, partners)
    chance = sum(rng.normal(0, spread, shape) for spread, shape in zip(spreads, shapes, strict=True))
    return np.array(levels)[:, :, None, None] + chance


@pytest.mark.parametrize(
    ("replicates", "partners", "spreads"),
    [
        (10, 10, (20, 20, 20)),
        (10, 10, (30, 2, 5)),
        (10, 10, (2, 100, 30)),
        (3, 4, (20, 20, 20)),
        (2, 1, (20, 0, 10)),
        (1, 4, (0, 50, 20)),
        (5, 1, (20, 0, 10)),
    ],
)
def test_a_mean_is_covered(replicates, partners, spreads):
    def estimate(rng):
        return weighted_sum(crossed(rng, replicates, partners, spreads), np.ones((1, 1)))

    assert about_95(coverage(f"mean, {replicates} x {partners}, {spreads}", 0, estimate))


def test_pure_noise_errs_on_the_wide_side():
    def estimate(rng):
        return weighted_sum(crossed(rng, 10, 10, (0, 0, 20)), np.ones((1, 1)))

    assert 0.95 <= coverage("mean, noise alone", 0, estimate) < 0.995


def test_treating_pairs_as_independent_does_not_cover():
    assert coverage("naive mean", 0, lambda rng: mean(crossed(rng, 10, 10, (20, 20, 20)).ravel()), 100) < 0.7


def test_one_replicate_leaves_out_the_luck_of_training():
    def estimate(rng):
        return weighted_sum(crossed(rng, 1, 10, (20, 20, 20)), np.ones((1, 1)))

    assert coverage("mean, one replicate of a method that varies", 0, estimate) < 0.8


def test_a_pool_with_rare_hopeless_partners_is_covered_less_often():
    def estimate(rng):
        return weighted_sum(crossed(rng, 10, 10, (10, 20, 20)) - 250 * (rng.random(10) < 0.2), np.ones((1, 1)))

    assert 0.85 <= coverage("mean, a fifth of partners hopeless", -50, estimate) < 0.95


def test_a_contrast_on_the_same_partners_is_covered():
    def estimate(rng):
        blocks = crossed(rng, 10, 10, (10, 60, 20), [[5, 15, 25], [0, 10, 20]])
        return weighted_sum(blocks, np.outer([1, -1], [1 / 3] * 3))

    assert about_95(coverage("contrast", 5, estimate))


def test_other_pools_minus_the_matched_one_is_covered():
    def estimate(rng):
        return weighted_sum(crossed(rng, 10, 10, (40, 20, 20), [[0, 30, 60, 90]]), np.array([[-1, *[1 / 3] * 3]]))

    assert about_95(coverage("other minus matched", 60, estimate))


def test_the_interquartile_mean_is_covered():
    rate = coverage("IQM", 0, lambda rng: interquartile_mean(crossed(rng, 6, 8, (20, 20, 20))[0]), 200)
    assert about_95(rate, 200)


def test_the_probability_of_improvement_is_covered():
    def estimate(rng):
        return probability_of_improvement(*crossed(rng, 10, 10, (10, 60, 20), [[10], [0]]))

    truth = ndtr(10 / math.sqrt(2 * (10**2 + 20**2)))
    assert about_95(coverage("probability of improvement", truth, estimate, 200), 200)


def test_a_deviation_is_covered():
    assert about_95(coverage("deviation", 30, lambda rng: deviation(rng.normal(0, 30, 10))))


def group(rng, offset):
    """Ten controllers with 22 features, whose true centre lies `offset` from the origin."""
    return rng.normal(offset / math.sqrt(22), 0.5, (10, 22))


def test_a_distance_between_groups_is_covered():
    assert about_95(coverage("distance", 4, lambda rng: distance(group(rng, 4), group(rng, 0)), 200), 200)


def test_the_difference_of_two_distances_is_covered():
    rate = coverage("nearer by", 3, lambda rng: nearer_by(group(rng, 4), group(rng, 7), group(rng, 0)), 100)
    assert about_95(rate, 100)
