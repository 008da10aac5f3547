"""How many seeds tell an improvement from noise, by one-tailed paired t-tests."""

import math

import numpy as np
from scipy.special import stdtrit

LEVEL = 0.05
POWER = 0.8
SUBSETS = 400


def detection_rates(gains: np.ndarray, size: int) -> np.ndarray:
    """For each row of `gains` [pairs of snapshots, seeds], how often a test on `size` seeds finds its mean above 0.

    Seeds are drawn with replacement, so that they stand for fresh ones even when `size` is all there are.
    """
    count = gains.shape[1]
    weights = np.random.default_rng(size).multinomial(size, np.full(count, 1 / count), SUBSETS).T / size
    means = gains @ weights
    errors = np.sqrt(np.maximum(gains**2 @ weights - means**2, 0) / (size - 1))
    return (means > stdtrit(size - 1, 1 - LEVEL) * errors).mean(1)


def detectable_gain(deviation: float, size: int) -> float:
    """The gain that `size` seeds find with probability `POWER`, where paired differences have this deviation."""
    return float((stdtrit(size - 1, 1 - LEVEL) + stdtrit(size - 1, POWER)) * deviation / math.sqrt(size))
