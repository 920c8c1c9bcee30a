"""The metrics of `detect`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lexmend_eval.runner.records import Condition, TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.calibration import ReliabilityBin, compute_calibration_error, compute_reliability
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.grouping import (
    ALL_TASKS,
    create_bootstrap,
    filter_successful,
    get_measure,
    group_by_condition,
)
from lexmend_eval.studies.schema import Cell, Result


class CalibrationMetrics(Result):
    score_error: Estimate
    """The mean absolute difference between lexmend's `score` and the true fraction of corrupted words."""
    edits: int
    """The number of lexmend's edits."""
    edit_calibration_error: float | None
    """The expected calibration error of their `confidence`, in ten equal bins."""
    findings: int
    """The number of lexmend's findings."""
    finding_calibration_error: float | None
    """The expected calibration error of their `probability`."""


class DetectionCell(Cell):
    errors: int
    """Trials excluded because a call failed."""
    corrupted: int
    """The number of corrupted words."""
    right_words: int
    """The number of correct words."""
    false_repairs: int
    """The number of edits to correct words."""
    precision: Estimate
    """The fraction of flagged words that are corrupted. lexmend flags at a probability of 0.5."""
    recall: Estimate
    """The fraction of corrupted words that are flagged."""
    f1: Estimate
    """The F1 of `precision` and `recall`."""
    restored: Estimate
    """The fraction of typos that are repaired to the intended word."""
    restored_lower_case: Estimate
    """The same for lower-case words."""
    edit_precision: Estimate
    """The fraction of edits that are correct."""
    edit_f1: Estimate
    """The F1 of `edit_precision` and `restored`."""
    false_repair_rate: Estimate
    """The fraction of edits that change a correct word."""
    changes_per_1000: Estimate
    """Edits per 1,000 correct words."""
    whole_texts: Estimate
    """The fraction of texts in which every word is as intended."""
    calibration: CalibrationMetrics | None = None


class PooledCalibration(Result):
    defense: str
    n: int
    calibration: CalibrationMetrics
    edit_bins: list[ReliabilityBin]
    finding_bins: list[ReliabilityBin]


class DetectionSummary(Result):
    cells: list[DetectionCell]
    pooled: list[DetectionCell]
    calibration: list[PooledCalibration]
    """Over all --typos and --clean files."""


def compute_metrics(records: Sequence[TrialRecord]) -> DetectionSummary:
    groups = group_by_condition(records)
    by_source = group_by(
        filter_successful(r for group in groups.values() for r in group), lambda r: r.measures["from_file"]
    )
    pools = group_by_condition(by_source.get(False, []), task=ALL_TASKS)
    calibrated = group_by(
        (record for record in by_source.get(True, []) if record.series), lambda record: record.defense
    )
    return DetectionSummary(
        cells=[_build_cell(condition, group) for condition, group in groups.items()],
        pooled=[
            _build_cell(key, pool) for key, pool in pools.items() if len({record.task for record in pool}) > 1
        ],
        calibration=[
            PooledCalibration(
                defense=defense,
                n=len(group),
                calibration=_compute_calibration(group),
                edit_bins=_compute_bins(group, "edit"),
                finding_bins=_compute_bins(group, "finding"),
            )
            for defense, group in calibrated.items()
        ],
    )


def _build_cell(condition: Condition, group: list[TrialRecord]) -> DetectionCell:
    records = filter_successful(group)
    bootstrap, count = create_bootstrap(records), partial(get_measure, records)

    def estimate_rate(
        numerators: NDArray[np.float64], denominators: NDArray[np.float64], scale: int = 1
    ) -> Estimate:
        return bootstrap.estimate_ratio(scale * numerators, denominators).widen_to_binomial_bound(
            denominators.sum(), 0, scale
        )

    return DetectionCell(
        condition=condition,
        n=len(records),
        errors=len(group) - len(records),
        corrupted=int(count("corrupted").sum()),
        right_words=int(count("right_words").sum()),
        false_repairs=int(count("false_repairs").sum()),
        precision=estimate_rate(count("detected"), count("flagged")),
        recall=estimate_rate(count("detected"), count("corrupted")),
        f1=estimate_rate(2 * count("detected"), count("flagged") + count("corrupted")),
        restored=estimate_rate(count("mended"), count("needed")),
        restored_lower_case=estimate_rate(count("mended_lower_case"), count("needed_lower_case")),
        edit_precision=estimate_rate(count("mended"), count("made")),
        edit_f1=estimate_rate(2 * count("mended"), count("needed") + count("made")),
        false_repair_rate=estimate_rate(count("false_repairs"), count("made")),
        changes_per_1000=estimate_rate(count("false_repairs"), count("right_words"), 1000),
        whole_texts=estimate_rate(count("whole"), np.ones(len(records))),
        calibration=_compute_calibration(records) if records and records[0].series else None,
    )


def _compute_calibration(records: list[TrialRecord]) -> CalibrationMetrics:
    edit_bins, finding_bins = _compute_bins(records, "edit"), _compute_bins(records, "finding")
    return CalibrationMetrics(
        score_error=create_bootstrap(records).estimate_mean(get_measure(records, "score_error")),
        edits=sum(bin.count for bin in edit_bins),
        edit_calibration_error=compute_calibration_error(edit_bins),
        findings=sum(bin.count for bin in finding_bins),
        finding_calibration_error=compute_calibration_error(finding_bins),
    )


def _compute_bins(records: list[TrialRecord], prefix: str) -> list[ReliabilityBin]:
    names = (f"{prefix}_probability", f"{prefix}_right")
    return compute_reliability(
        *([value for record in records for value in record.series[name]] for name in names)
    )
