"""The library's time and memory as a text grows tenfold."""

import tracemalloc
from collections.abc import Iterator
from typing import NamedTuple

from lexmend import Guard, Repair
from lexmend_eval.speed.guards import EFFORTS, THREADS, Effort, create_guard
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, format_number, time_calls
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import ENDLESS_KINDS, KINDS, Corpus

_MAX_GROWTH = 12
_WORDS = {"standard": 5_000, "thorough": 1_000}
"""The word count at each size; at least one text is read."""
_TRACED_WORDS = 1_000


class _Cost(NamedTuple):
    ms: float
    kilobytes: float | None


type _Costs = dict[tuple[Effort, str, int], _Cost]


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    costs: _Costs = {}
    for effort in EFFORTS:
        yield from _measure_effort(settings, corpus, effort, costs)
    for quantity, unit, name in (("ms", "ms", "time"), ("kilobytes", "kB", "memory")):
        for size in settings.sizes[1:]:
            yield _find_worst_growth(costs, size, quantity, unit, name)


def _measure_effort(
    settings: SpeedSettings, corpus: Corpus, effort: Effort, costs: _Costs
) -> Iterator[TableRow]:
    """Every size has a guard of its own and the same words, so that only the size differs."""
    sizes = [
        size for size in settings.sizes if effort == "standard" or size <= _WORDS[effort] or settings.full
    ]
    guards = {size: create_guard(effort) for size in sizes}
    for kind in (*KINDS, *ENDLESS_KINDS):
        words = settings.scale_count(_WORDS[effort])
        batches = {
            size: corpus.create_texts().take_sized(kind, size, max(1, words // size)) for size in sizes
        }
        # Consecutive, so that a temporary slowdown is likely to affect all sizes.
        timed = {size: _time_batch(guards[size], batch) for size, batch in batches.items()}
        for size, batch in batches.items():
            # Tracing distorts the time and so takes a second call: a minute for the longest prose.
            slow = effort == "thorough" or (kind in ("clean", "noisy") and size >= 100_000)
            traced = settings.full or not slow
            sample = batch[: max(1, _TRACED_WORDS // size)]
            (ms, edits), kilobytes = (
                timed[size],
                _measure_peak_kilobytes(guards[size], sample) if traced else None,
            )
            costs[effort, kind, size] = _Cost(ms, kilobytes)
            measurements = {"words": size, "n": len(batch), "mean_ms": ms, "peak_kB": kilobytes}
            read = {"edits_in_100_words": 100 * edits / (size * len(batch))}
            yield TableRow("Sizes", {"effort": effort, "text": kind, **measurements, **read})


def _time_batch(guard: Guard, batch: list[str]) -> tuple[float, int]:
    """The mean, and the count of edits, which shows that the texts were really read."""
    repairs: list[Repair] = []
    timings = time_calls(lambda text: repairs.append(guard.repair(text)), batch)
    return timings.mean, sum(len(repair.edits) for repair in repairs)


def _measure_peak_kilobytes(guard: Guard, batch: list[str]) -> float:
    """The most that one call holds in Python and NumPy. onnxruntime never gets more than one passage."""
    peaks = []
    for text in batch:
        tracemalloc.start()
        guard.repair(text)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return max(peaks) / 1000


def _find_worst_growth(costs: _Costs, size: int, quantity: str, unit: str, name: str) -> Target:
    steps = [
        (large / small, small, large, effort, kind)
        for (effort, kind, words), cost in costs.items()
        if words == size
        and (large := getattr(cost, quantity))
        and (small := getattr(costs[effort, kind, size // 10], quantity))
    ]
    ratio, small, large, effort, kind = max(steps)
    basis = (
        f"{kind}, {effort} effort: {format_number(small)} to {format_number(large)} {unit}; {THREADS} threads"
    )
    measure = f"From {size // 10:,} to {size:,} words: times the {name}, for the worst kind of text"
    return Target(measure, ratio, basis, at_most=_MAX_GROWTH)
