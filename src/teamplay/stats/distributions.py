"""How widely a sample spreads, and how far apart two samples lie."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from teamplay.stats.bootstrap import TAIL, Estimate

FEWEST_BINS, MOST_BINS = 4, 20


class Sample(NamedTuple):
    values: np.ndarray
    weights: np.ndarray
    """They sum to 1."""

    @property
    def mean(self) -> float:
        return float(self.weights @ self.values)

    @property
    def variance(self) -> float:
        return float(self.weights @ (self.values - self.mean) ** 2)


def deviation(values: np.ndarray) -> Estimate:
    """The standard deviation, with Bonett's interval, which allows for heavy tails and needs four values."""
    count = len(values)
    if count < 2:
        return Estimate(math.nan)
    spread = float(np.std(values, ddof=1))
    if count < 4 or np.ptp(values) == 0:
        return Estimate(spread)
    cut = int(count / (2 * math.sqrt(count - 4))) if count > 5 else (count - 1) // 2
    centre = np.sort(values)[cut : count - cut].mean()
    kurtosis = count * ((values - centre) ** 4).sum() / ((count - 1) * spread**2) ** 2
    z = ndtri(1 - TAIL)
    factor = count / (count - z)
    reach = z * factor * math.sqrt((kurtosis - (count - 3) / count) / (count - 1))
    return Estimate(spread, *(spread * math.sqrt(factor * math.exp(end)) for end in (-reach, reach)))


def normalised_wasserstein(first: Sample, second: Sample) -> float:
    """The area between the two distribution functions, over the root of the mean of the two variances."""
    values = np.concatenate([first.values, second.values])
    order = np.argsort(values, kind="stable")
    lead = np.concatenate([first.weights, -second.weights])[order].cumsum()
    area = float(np.abs(lead[:-1]) @ np.diff(values[order]))
    if np.ptp(first.values) == np.ptp(second.values) == 0:
        return math.inf if area else 0.0
    return area / math.sqrt((first.variance + second.variance) / 2)


def overlap(first: Sample, second: Sample) -> float:
    """The probability mass that the two share, from 0 to 1.

    Bins hold equal shares of the two samples' even mixture, so that a long tail cannot squeeze the rest into one bin.
    """
    bins = int(np.clip(math.sqrt(min(len(first.values), len(second.values))), FEWEST_BINS, MOST_BINS)) // 2 * 2
    _, rank = np.unique(np.concatenate([first.values, second.values]), return_inverse=True)
    weights = np.concatenate([first.weights, second.weights])
    mass = np.bincount(rank, weights) / 2
    place = ((mass.cumsum() - mass / 2) * bins).astype(int)[rank]
    count = len(first.values)
    shares = np.bincount(place[:count], first.weights, bins), np.bincount(place[count:], second.weights, bins)
    return float(np.minimum(*shares).sum())
