"""Reliability bins and the expected calibration error."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from lexmend_eval.stats.grouping import group_by

_BIN_COUNT = 10


@dataclass(frozen=True)
class ReliabilityBin:
    count: int
    stated: float
    observed: float


def compute_reliability(probabilities: Sequence[float], outcomes: Sequence[float]) -> list[ReliabilityBin]:
    """Return the mean probability and outcome of each non-empty bin. The bins have equal width."""
    pairs = sorted(zip(probabilities, outcomes, strict=True))
    bins = group_by(pairs, lambda pair: min(int(pair[0] * _BIN_COUNT), _BIN_COUNT - 1))
    return [
        ReliabilityBin(len(members), *map(fmean, zip(*members, strict=True))) for members in bins.values()
    ]


def compute_calibration_error(bins: Sequence[ReliabilityBin]) -> float | None:
    errors = [abs(bin.stated - bin.observed) for bin in bins]
    return fmean(errors, weights=[bin.count for bin in bins]) if bins else None
