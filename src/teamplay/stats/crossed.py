"""Statistics of cross-play. A block is one method's scores with one pool, as [replicates, partners]."""

from collections.abc import Sequence

import numpy as np

from teamplay.stats.bootstrap import Estimate, Statistic, two_way

BATCH = 200

Blocks = Sequence[np.ndarray]
"""One method's blocks, one for each pool. A row is the same replicate in all of them."""


def _widths(blocks: Blocks) -> list[int]:
    return [block.shape[1] for block in blocks]


def _in_batches(statistic: Statistic) -> Statistic:
    """For a statistic that needs a number for each cell and draw, which would otherwise fill the memory."""

    def batched(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        starts = range(0, max(len(rows), len(columns)), BATCH)
        pieces = (
            [each[start : start + BATCH] if len(each) > 1 else each for each in (rows, columns)] for start in starts
        )
        return np.concatenate([statistic(*piece) for piece in pieces])

    return batched


def weighted_sum(methods: Sequence[Blocks], weights: np.ndarray) -> Estimate:
    """The sum of the blocks' means, each times its entry in `weights` [methods, pools].

    Means, contrasts of methods on the same partners, and contrasts of pools by replicate all have this form.
    """
    table = np.block(
        [
            [weight * block for weight, block in zip(row, blocks, strict=True)]
            for row, blocks in zip(weights, methods, strict=True)
        ]
    )
    heights = [len(blocks[0]) for blocks in methods]
    return two_way(lambda rows, columns: (rows @ table * columns).sum(1), heights, _widths(methods[0]))


def interquartile_mean(blocks: Blocks) -> Estimate:
    """The mean of the middle half of the replicate-partner cells, with every pool weighing the same."""
    table = np.hstack(blocks)
    row_of, column_of = np.unravel_index(np.argsort(table, axis=None, kind="stable"), table.shape)
    ordered = table[row_of, column_of]

    @_in_batches
    def statistic(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        reached = (rows[:, row_of] * columns[:, column_of]).cumsum(1) / len(blocks)
        return 2 * np.diff(reached.clip(0.25, 0.75), axis=1, prepend=0.25) @ ordered

    return two_way(statistic, [len(table)], _widths(blocks))


def probability_of_improvement(first: Blocks, second: Blocks) -> Estimate:
    """How often a replicate of `first` outscores one of `second` with the same partner. A tie counts half."""
    ours, theirs = np.hstack(first), np.hstack(second)
    wins = (np.sign(ours[:, None] - theirs[None]) + 1) / 2 / len(first)

    @_in_batches
    def statistic(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        pairs = rows[:, : len(ours), None] * rows[:, None, len(ours) :]
        return (pairs.reshape(len(rows), -1) @ wins.reshape(-1, ours.shape[1]) * columns).sum(1)

    return two_way(statistic, [len(ours), len(theirs)], _widths(first)).within(0, 1)
