"""The measurements that a part yields, and statistics of timings."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter

type Value = str | int | float | None


@dataclass(frozen=True)
class TableRow:
    """One row of a table. Labels are strings, and metrics are numbers or None."""

    table: str
    row: dict[str, Value]


@dataclass(frozen=True)
class Target:
    measure: str
    value: float | None
    """None if it was not measured; `basis` then says why."""
    basis: str
    """The measurements behind the value, and the threads of both sides."""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.value is None:
            return None
        too_low = self.at_least is not None and self.value < self.at_least
        too_high = self.at_most is not None and self.value > self.at_most
        return not (too_low or too_high)


Measurement = TableRow | Target


@dataclass(frozen=True)
class Timings:
    """In milliseconds."""

    values: Sequence[float]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def p99(self) -> float:
        """By nearest rank, so it is a time that some call took."""
        return sorted(self.values)[math.ceil(0.99 * len(self.values)) - 1]

    def to_columns(self) -> dict[str, Value]:
        return {"n": len(self.values), "mean_ms": self.mean, "median_ms": self.median, "p99_ms": self.p99}


def time_calls[Input](run: Callable[[Input], object], inputs: Iterable[Input]) -> Timings:
    values = []
    for entry in inputs:
        started = perf_counter()
        run(entry)
        values.append(1000 * (perf_counter() - started))
    return Timings(values)


def format_number(number: float) -> str:
    """Three significant digits, or all of a whole part that has more."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
