"""The two-way bootstrap, corrected for small samples.

Data form a table whose rows (replicates) and columns (partners) are both samples. Either side may fall into groups,
such as methods or pools, and each group is redrawn by itself. A statistic sees a draw as weights that sum to 1
within each group.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

DRAWS = 4000
TAIL = 0.025

Statistic = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From weights [draws, rows] and [draws, columns] to [draws]. Either first axis may be 1, and then broadcasts."""


class Estimate(NamedTuple):
    """A figure with its 95% interval, whose ends are NaN where the sample has no spread to redraw."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def sign(self) -> int:
        """The side of zero that the whole interval lies on, or 0."""
        return int(self.low > 0) - int(self.high < 0)

    def within(self, least: float, most: float = math.inf) -> "Estimate":
        """Cut to the values that the quantity can take."""
        return Estimate(*np.clip(self, least, most).tolist())


@functools.lru_cache(maxsize=64)
def _redraw(side: int, group: int, size: int) -> np.ndarray:
    # Drawing one fewer than the sample holds makes the variance of a mean unbiased.
    picks = max(size - 1, 1)
    return np.random.default_rng([side, group]).multinomial(picks, np.full(size, 1 / size), DRAWS) / picks


def _weights(side: int, sizes: Sequence[int], redrawn: Sequence[int] = ()) -> np.ndarray:
    draws = DRAWS if redrawn else 1
    return np.hstack(
        [
            _redraw(side, group, size) if group in redrawn else np.full((draws, size), 1 / size)
            for group, size in enumerate(sizes)
        ]
    )


def two_way(statistic: Statistic, rows: Sequence[int], columns: Sequence[int]) -> Estimate:
    """The statistic and its interval, given the sizes of the groups of rows and of columns.

    The percentile interval gives the lean to one side. Its width is set to 2 t sqrt(r + c - e), where r and c are the
    variances under redrawing rows alone and columns alone, and e is the cells' own noise, which both of them hold.
    """
    even_rows, even_columns = _weights(0, rows), _weights(1, columns)
    drawn_rows, drawn_columns = _weights(0, rows, range(len(rows))), _weights(1, columns, range(len(columns)))
    value = float(statistic(even_rows, even_columns)[0])
    draws = statistic(drawn_rows, drawn_columns)
    low, high = np.quantile(draws, [TAIL, 1 - TAIL])

    by_row = [statistic(_weights(0, rows, [group]), even_columns) for group in range(len(rows))]
    by_column = [statistic(even_rows, _weights(1, columns, [group])) for group in range(len(columns))]
    variances = np.array([np.var(each) for each in (*by_row, *by_column)])
    rounding = 1e-9 * max(abs(value), 1)
    if not (high - low > rounding and variances.sum() > rounding**2):
        return Estimate(value)

    of_rows, of_columns = variances[: len(rows)].sum(), variances[len(rows) :].sum()
    noise = np.var(draws - statistic(drawn_rows, even_columns) - statistic(even_rows, drawn_columns))
    variance = max(of_rows + of_columns - noise, of_rows, of_columns)
    # Welch and Satterthwaite's degrees of freedom.
    freedom = variances.sum() ** 2 / (variances**2 / np.maximum(np.array([*rows, *columns]) - 1, 1)).sum()
    width = 2 * stdtrit(freedom, 1 - TAIL) * math.sqrt(variance)
    # From the mean: with two units, the median of the draws is one of the ends.
    below = np.clip((draws.mean() - low) / (high - low), 0, 1)
    return Estimate(value, float(value - below * width), float(value + (1 - below) * width))


def one_way(statistic: Callable[..., np.ndarray], *samples: np.ndarray) -> Estimate:
    """A statistic of the means of independent samples, each [units, ...], which it gets as [draws, ...].

    NaN marks a value that a unit lacks.
    """
    sizes = [len(sample) for sample in samples]

    def of_means(_: np.ndarray, weights: np.ndarray) -> np.ndarray:
        shares = np.split(weights, np.cumsum(sizes)[:-1], axis=1)
        return statistic(*(_weighted_means(*pair) for pair in zip(shares, samples, strict=True)))

    return two_way(of_means, [1], sizes)


def _weighted_means(weights: np.ndarray, sample: np.ndarray) -> np.ndarray:
    present = ~np.isnan(sample)
    totals, mass = weights @ np.where(present, sample, 0), weights @ present.astype(float)
    # A draw that holds no unit with a value keeps the whole sample's mean.
    whole = np.nansum(sample, axis=0) / np.maximum(present.sum(0), 1)
    return np.divide(totals, mass, out=np.broadcast_to(whole, totals.shape).copy(), where=mass > 0)


def mean(values: ArrayLike) -> Estimate:
    """The mean of independent values, leaving out NaN."""
    sample = np.asarray(values, float)
    sample = sample[~np.isnan(sample)]
    return one_way(lambda means: means, sample) if len(sample) else Estimate(math.nan)
