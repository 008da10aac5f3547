"""Test episodes as replicate-by-partner blocks, and the estimates that a report draws from them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from teamplay.core.errors import TeamplayError
from teamplay.reports.run_folder import SELF
from teamplay.stats.bootstrap import Estimate, mean
from teamplay.stats.crossed import weighted_sum
from teamplay.stats.distributions import deviation

FOR_SCALE = " (for scale)"
"""Follows the name of a player that learnt nothing."""


def mean_over(rows: pd.DataFrame, unit: str, value: str) -> Estimate:
    """The mean of the units' means, with an interval over units, or over seeds if there is one unit."""
    return mean(rows.groupby(unit if rows[unit].nunique() > 1 else "seed", dropna=False)[value].mean())


class Crossplay:
    def __init__(self, episodes: pd.DataFrame) -> None:
        self.episodes = episodes
        self.methods: list[str] = list(episodes["method"].unique())
        self.pools: list[str] = list(episodes["pool"].unique())
        self.rows = {(str(method), str(pool)): rows for (method, pool), rows in episodes.groupby(["method", "pool"])}
        replicates = episodes.groupby("method")["replicate"].unique()
        self.blocks = {
            key: rows.groupby(["replicate", "partner_id"])["score"].mean().unstack().reindex(sorted(replicates[key[0]]))
            for key, rows in self.rows.items()
        }
        for (method, pool), block in self.blocks.items():
            if block.isna().any(axis=None):
                raise TeamplayError(f"not every replicate of {method!r} met every partner of the pool {pool!r}")
        self._own = set(episodes["pool"][episodes["base_pool"] == SELF])

    def met(self, method: str) -> list[str]:
        return [pool for pool in self.pools if (method, pool) in self.blocks]

    def test_pools(self, method: str) -> list[str]:
        """The pools that a method's overall score covers: its own copy counts only if it met nobody else."""
        return [pool for pool in self.met(method) if pool not in self._own] or self.met(method)

    def matched_pool(self, method: str) -> str | None:
        for pool in self.met(method):
            first = self.rows[method, pool].iloc[0]
            if first["base_method"] == first["base_pool"]:
                return pool
        return None

    def familiar(self, method: str, pool: str) -> dict[str, str]:
        """The partners, its own copy aside, that share something with the method's training, and what they share."""
        rows = self.rows[method, pool]
        marked = rows[(rows["overlap"] != "") & (pool not in self._own)].drop_duplicates(["partner", "overlap"])
        return marked.groupby("partner")["overlap"].agg("; ".join).to_dict() if len(marked) else {}  # type: ignore[return-value]

    def common_pools(self, first: str, second: str) -> list[str]:
        """The test pools in which both methods met the very same partners."""
        return [
            pool
            for pool in self.test_pools(first)
            if pool in self.test_pools(second)
            and self.blocks[first, pool].columns.equals(self.blocks[second, pool].columns)
        ]

    def tables(self, method: str, pools: Sequence[str]) -> list[np.ndarray]:
        return [self.blocks[method, pool].to_numpy() for pool in pools]

    def combine(self, methods: Mapping[str, float], pools: Mapping[str, float]) -> Estimate:
        """The sum of each method's mean with each pool, times the weights of both."""
        tables = [self.tables(method, list(pools)) for method in methods]
        if any(table.size > 1 for row in tables for table in row):
            return weighted_sum(tables, np.outer(list(methods.values()), list(pools.values())))
        # With one replicate and one partner, seeds are all there is to redraw.
        terms = [
            self.rows[method, pool].groupby("seed")["score"].mean() * methods[method] * pools[pool]
            for method in methods
            for pool in pools
        ]
        if all(term.index.equals(terms[0].index) for term in terms):
            return mean(np.sum(terms, axis=0))
        return Estimate(sum(float(term.mean()) for term in terms))

    def score(self, method: str, pools: Sequence[str]) -> Estimate:
        """Every pool weighs the same, here and below."""
        return self.combine({method: 1}, dict.fromkeys(pools, 1 / len(pools)))

    def pools_minus(self, method: str, pools: Sequence[str], other: str) -> Estimate:
        """Paired by replicate."""
        return self.combine({method: 1}, {**dict.fromkeys(pools, 1 / len(pools)), other: -1})

    def contrast(self, first: str, second: str) -> Estimate | None:
        """`first` minus `second` on the same partners, if they have any."""
        pools = self.common_pools(first, second)
        return self.combine({first: 1, second: -1}, dict.fromkeys(pools, 1 / len(pools))) if pools else None

    def with_limits(self, constrained: bool) -> "Crossplay":
        """Only the partners that have human limits, or only those that have none."""
        return Crossplay(self.episodes[self.episodes["constrained"] == constrained])

    def partner_means(self, pool: str) -> pd.Series:
        """By fingerprint, over the methods that met the partner."""
        return pd.concat([block.mean() for key, block in self.blocks.items() if key[1] == pool], axis=1).mean(axis=1)

    def deviation(self, pool: str) -> Estimate:
        return deviation(self.partner_means(pool).to_numpy())
