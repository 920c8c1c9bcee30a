"""Cluster bootstrap: all trials of one problem are resampled together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest

_REPLICATE_COUNT = 2000


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. None means undefined."""

    value: float | None = None
    interval: tuple[float, float] | None = None

    def to_exact(self) -> Estimate:
        """Return a zero-width interval, for a value that holds by construction."""
        return self if self.value is None else Estimate(self.value, (self.value, self.value))

    def widen_to_binomial_bound(self, count: float, minimum: float, maximum: float) -> Estimate:
        """Allow for an outcome that none of `count` observations shows, by the Clopper-Pearson bound.

        A bootstrap resamples only observed outcomes, so 12 of 12 would give the interval [1, 1].
        """
        if self.value is None or self.interval is None:
            return self
        unobserved_share = 1 - 0.025 ** (1 / count)
        low, high = (self.value + unobserved_share * (bound - self.value) for bound in (minimum, maximum))
        return Estimate(self.value, (min(self.interval[0], low), max(self.interval[1], high)))


class Bootstrap:
    """A 95% percentile bootstrap. All estimates of one instance use the same resamples."""

    def __init__(self, clusters: Sequence[Hashable]) -> None:
        # Sorted, so that the order of the records does not affect an interval.
        indices = {cluster: index for index, cluster in enumerate(sorted(set(clusters), key=repr))}
        self._cluster_indices = np.array([indices[cluster] for cluster in clusters], dtype=np.intp)
        self._count = count = len(indices)
        rng = np.random.default_rng(0)
        weights = rng.multinomial(count, np.ones(count) / count, _REPLICATE_COUNT) if count else np.empty(0)
        self._weights = weights.astype(float)

    def estimate_ratio(self, numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
        """Estimate sum(numerators) / sum(denominators)."""
        numerator, denominator = self._sum_by_cluster(numerators), self._sum_by_cluster(denominators)
        if denominator.sum() <= 0:
            return Estimate()
        value = float(numerator.sum() / denominator.sum())
        if self._count < 2:
            return Estimate(value)
        numerator, denominator = self._weights @ numerator, self._weights @ denominator
        low, high = np.percentile(numerator[denominator > 0] / denominator[denominator > 0], [2.5, 97.5])
        return Estimate(value, (float(low), float(high)))

    def estimate_mean(self, values: ArrayLike) -> Estimate:
        return self.estimate_ratio(values, np.ones(len(self._cluster_indices)))

    def estimate_proportion(self, outcomes: ArrayLike) -> Estimate:
        return self.estimate_mean(outcomes).widen_to_binomial_bound(self._count, 0, 1)

    def estimate_paired_difference(self, differences: ArrayLike) -> Estimate:
        """Estimate the change in a proportion."""
        return self.estimate_mean(differences).widen_to_binomial_bound(self._count, -1, 1)

    def estimate_group_difference(self, values: ArrayLike, is_in_group: ArrayLike) -> Estimate:
        """Estimate the mean of the trials in a group minus the mean of the others."""
        group = np.asarray(is_in_group, dtype=bool)
        if group.all() or not group.any():
            return Estimate()
        weights = np.vstack([np.ones(self._count), self._weights])
        with np.errstate(invalid="ignore"):  # a resample may lack one of the groups
            inside, outside = (
                weights
                @ self._sum_by_cluster(np.asarray(values) * mask)
                / (weights @ self._sum_by_cluster(mask))
                for mask in (group, ~group)
            )
        value, *resampled = inside - outside
        if min(np.count_nonzero(self._sum_by_cluster(mask)) for mask in (group, ~group)) < 2:
            return Estimate(float(value))
        low, high = np.nanpercentile(resampled, [2.5, 97.5])
        return Estimate(float(value), (float(low), float(high)))

    def estimate_recovery(self, gains: ArrayLike, gaps: ArrayLike) -> Estimate:
        """Estimate sum(gains) / sum(gaps). It is undefined unless the gap is significantly positive."""
        if not self.is_positive(gaps):
            return Estimate()
        estimate = self.estimate_ratio(gains, gaps)
        value, gap_count = estimate.value or 0, int(np.count_nonzero(self._sum_by_cluster(gaps)))
        return estimate.widen_to_binomial_bound(gap_count, value - 1, value + 1)

    def is_positive(self, differences: ArrayLike) -> bool:
        """Return whether the interval of the mean is above 0 and a sign test on the clusters has p < 0.05.

        The bootstrap alone is overconfident for few clusters: two of two give [1, 1].
        """
        interval, sums = self.estimate_mean(differences).interval, self._sum_by_cluster(differences)
        positive_count, nonzero_count = int((sums > 0).sum()), int(np.count_nonzero(sums))
        return bool(interval and interval[0] > 0 and binomtest(positive_count, nonzero_count).pvalue < 0.05)

    def _sum_by_cluster(self, values: ArrayLike) -> NDArray[np.float64]:
        return np.bincount(self._cluster_indices, weights=np.asarray(values, dtype=float)).astype(float)
