"""The predictors of a flip from correct to incorrect: the paper's tables 15, 16 and 6."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.stats.logistic import RegressionError, fit_logistic
from lexmend_eval.studies.accuracy.metrics import AccuracyCell, build_accuracy_cells
from lexmend_eval.studies.diversion.metrics import FlipCell, compare_flips
from lexmend_eval.studies.grouping import ALL_TASKS, PairedRecords, create_bootstrap, pair_records
from lexmend_eval.studies.schema import Result

FitName = Literal["alone", "with length", "with numerals"]

_EXCLUDED_NOISES = {CLEAN, "filler", "padding", "zh-filler"}  # they corrupt no word
_MAX_EXPONENT = 700  # exp overflows above 709
_PREDICTORS: dict[str, Callable[[PairedRecords], float]] = {
    "fragmentation": lambda pair: pair.defended.measures["fragmentation"],
    "overlap": lambda pair: pair.defended.measures["overlap"],
    "n_delta": lambda pair: abs(pair.defended.measures["tokens"] - pair.clean.measures["tokens"]),
    "diversion": lambda pair: pair.defended.measures["diversion"],
    "numeral hit": lambda pair: pair.defended.numeral_hit,
    "corrupted fraction": lambda pair: pair.defended.measures["token_share"],
}


class Coefficient(Result):
    defense: str
    task: str
    fit: FitName
    predictor: str
    n: int
    flipped: int
    beta: Estimate = Estimate()
    odds_ratio: Estimate | None = None
    p: float | None = None
    undefined: str | None = None
    """Why there is no estimate."""


class FlipRate(Result):
    defense: str
    task: str
    numerals: str
    n: int
    flip_rate: Estimate


class RegressionSummary(Result):
    cells: list[AccuracyCell]
    fits: list[Coefficient]
    flip_rates: list[FlipRate]
    flips: list[FlipCell]


def compute_metrics(records: Sequence[TrialRecord]) -> RegressionSummary:
    pairs = pair_records(records)
    at_risk = [
        pair
        for key, group in pairs.items()
        for pair in group
        if key.noise not in _EXCLUDED_NOISES and pair.clean.correct
    ]
    fits: list[Coefficient] = []
    rates: list[FlipRate] = []
    for defense, group in (group_by(at_risk, lambda pair: pair.defended.defense) or {"none": []}).items():
        for name in ("fragmentation", "overlap", "n_delta", "diversion"):
            fits += _fit_predictors(group, defense, ALL_TASKS, "alone", (name,))
        fits += _fit_predictors(group, defense, ALL_TASKS, "with length", ("fragmentation", "n_delta"))
        for task, subset in group_by(group, lambda pair: pair.defended.task).items():
            by_numeral = group_by(
                (pair.defended for pair in subset), lambda record: "hit" if record.numeral_hit else "spared"
            )
            if "hit" not in by_numeral:
                continue
            fits += _fit_predictors(
                subset, defense, task, "with numerals", ("numeral hit", "corrupted fraction", "diversion")
            )
            for name, trials in sorted(by_numeral.items()):
                rate = create_bootstrap(trials).estimate_proportion([not record.correct for record in trials])
                rates.append(
                    FlipRate(defense=defense, task=task, numerals=name, n=len(trials), flip_rate=rate)
                )
    cells, flips = build_accuracy_cells(records, pairs), list(compare_flips(pairs))
    return RegressionSummary(cells=cells, fits=fits, flip_rates=rates, flips=flips)


def _fit_predictors(
    pairs: list[PairedRecords], defense: str, task: str, fit: FitName, names: Sequence[str]
) -> Iterator[Coefficient]:
    records = [pair.defended for pair in pairs]
    flipped = [not record.correct for record in records]
    rows = [
        Coefficient(defense=defense, task=task, fit=fit, predictor=name, n=len(pairs), flipped=sum(flipped))
        for name in names
    ]
    try:
        effects = fit_logistic(
            flipped,
            {name: _get_predictor(name, pairs) for name in names},
            [(record.task, record.cluster) for record in records],
            [record.model for record in records] if fit == "with numerals" else None,  # as in the paper
        )
    except RegressionError as error:
        yield from (row.model_copy(update={"undefined": str(error)}) for row in rows)
        return
    for row, (beta, p_value) in zip(rows, effects.values(), strict=True):
        odds, low, high = (
            math.exp(min(value or 0, _MAX_EXPONENT)) for value in (beta.value, *(beta.interval or ()))
        )
        yield row.model_copy(update={"beta": beta, "odds_ratio": Estimate(odds, (low, high)), "p": p_value})


def _get_predictor(name: str, pairs: list[PairedRecords]) -> list[float]:
    try:
        return list(map(_PREDICTORS[name], pairs))
    except KeyError as error:
        raise RegressionError(f"these trials did not measure {name}; those of `diversion` do") from error
