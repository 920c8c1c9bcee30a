"""`--fail-under`: minimum values for the metrics of a run's cells."""

import argparse
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import CLEAN

_LABELS = ("model", "reasoning_effort", "task", "style", "noise", "rate", "defense", "intervention")


class Threshold(NamedTuple):
    metric: str
    minimum: float


def parse_threshold(text: str) -> Threshold:
    metric, _, value = text.partition("=")
    try:
        minimum = float(value)
    except ValueError:
        minimum = math.nan
    if not math.isfinite(minimum):
        raise argparse.ArgumentTypeError(f"expected METRIC=VALUE, such as recovery=0.7, got '{text}'")
    return Threshold(metric.strip(), minimum)


def validate_thresholds(thresholds: Sequence[Threshold], metrics: Collection[str]) -> None:
    for metric, _ in thresholds:
        if metric not in metrics:
            raise BenchError(f"unknown --fail-under metric '{metric}': choose from {', '.join(metrics)}")


def find_violations(thresholds: Sequence[Threshold], cells: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return one message for each cell and threshold that it misses. An undefined value misses it.

    The defenses `none` and `oracle` are baselines, so they count only if no other cell has the metric.
    """
    messages = []
    for metric, minimum in thresholds:
        # Without noise, a metric such as the recall of typos is undefined by construction.
        applicable = [
            cell for cell in cells if metric in cell and (cell[metric] is not None or cell["noise"] != CLEAN)
        ]
        treated = [
            cell for cell in applicable if cell["defense"] not in {"none", "oracle"} or cell["intervention"]
        ]
        if not applicable:
            messages.append(f"{metric} is not measured in any cell")
        for cell in treated or applicable:
            labels = " ".join(f"{name}={cell[name]}" for name in _LABELS if cell[name] is not None)
            if cell[metric] is None:
                reason = " (noise causes no significant loss)" if "recovery" in metric and cell["n"] else ""
                messages.append(f"{metric} is undefined{reason}: {labels}")
            elif cell[metric] < minimum and not math.isclose(cell[metric], minimum):
                messages.append(f"{metric} is {cell[metric]:.6g}, under {minimum:g}: {labels}")
    return messages
