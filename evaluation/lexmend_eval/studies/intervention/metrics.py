"""The recovery by each intervention, in accuracy and in log-probability, and the factorial's interaction."""

from collections.abc import Iterator, Sequence

import numpy as np

from lexmend_eval.config import FACTORIAL_ARMS
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.accuracy.metrics import AccuracyCell, build_accuracy_cells, mark_exact
from lexmend_eval.studies.grouping import (
    PairedRecords,
    PairsByCondition,
    create_bootstrap,
    estimate_means,
    filter_successful,
    get_measure,
    pair_records,
    pair_targeted_records,
)
from lexmend_eval.studies.schema import Cell, Result

_INTERACTION_WEIGHTS = np.array([1, -1, -1, 1])  # neither, attention, content, both


class LikelihoodMetrics(Result):
    log_probability: Estimate
    """Of the reference answer, in nats: the worked solution for a chain of thought."""
    clean_log_probability: Estimate
    log_probability_gap: Estimate
    log_probability_gain: Estimate
    median_log_probability_gain: float | None
    """A few items can dominate the mean."""
    log_probability_recovery: Estimate
    replaced: Estimate
    """The number of replaced tokens."""
    coverage: Estimate
    """The fraction of tokens that have a clean counterpart."""


class InterventionCell(AccuracyCell):
    likelihood: LikelihoodMetrics


class InteractionCell(Cell):
    """Both - attention - content + neither: in points or nats (`_gain`), and as a fraction of the gap."""

    interaction_gain: Estimate
    interaction: Estimate
    log_probability_interaction_gain: Estimate
    log_probability_interaction: Estimate


class LikelihoodContrastCell(Cell):
    log_probability_contrast: Estimate


class CheckErrors(Result):
    identity_error: float
    normalisation_error: float
    causality_error: float
    coverage_error: float
    mass_error: float


class AttentionMasses(Result):
    corrupted_mass: Estimate
    restored_mass: Estimate
    uncorrected_mass: Estimate
    clean_mass: Estimate


class CheckResult(Result):
    model: str
    task: str
    n: int
    max_errors: CheckErrors
    masses: AttentionMasses


class InterventionSummary(Result):
    cells: list[InterventionCell]
    interactions: list[InteractionCell]
    contrasts: list[LikelihoodContrastCell]
    checks: list[CheckResult]


def compute_metrics(records: Sequence[TrialRecord]) -> InterventionSummary:
    pairs = pair_records(records)
    contrasts = [
        LikelihoodContrastCell(
            condition=condition,
            n=len(relevant),
            log_probability_contrast=create_bootstrap(relevant).estimate_mean(
                get_measure(irrelevant, "log_probability") - get_measure(relevant, "log_probability")
            ),
        )
        for condition, relevant, irrelevant in pair_targeted_records(pairs)
    ]
    cells = [
        InterventionCell(**dict(cell), likelihood=_compute_likelihood(pairs[cell.condition]))
        for cell in build_accuracy_cells(records, pairs)
    ]
    interactions, checks = list(_compute_interactions(pairs)), list(_summarize_checks(records))
    return InterventionSummary(cells=cells, interactions=interactions, contrasts=contrasts, checks=checks)


def _compute_likelihood(pairs: list[PairedRecords]) -> LikelihoodMetrics:
    values = np.array([get_measure(pair, "log_probability") for pair in pairs])
    clean, corrupted, intervened, _ = values.reshape(-1, len(PairedRecords._fields)).T
    records = [pair.defended for pair in pairs]
    bootstrap, gap, gain = create_bootstrap(records), clean - corrupted, intervened - corrupted
    return LikelihoodMetrics(
        clean_log_probability=bootstrap.estimate_mean(clean),
        log_probability_gap=bootstrap.estimate_mean(gap),
        log_probability_gain=bootstrap.estimate_mean(gain),
        median_log_probability_gain=float(np.median(gain)) if pairs else None,
        log_probability_recovery=mark_exact(bootstrap.estimate_recovery(gain, gap), pairs, "none", "oracle"),
        **estimate_means(records, ("log_probability", "replaced", "coverage")),
    )


def _compute_interactions(pairs: PairsByCondition) -> Iterator[InteractionCell]:
    """The paper's table 5."""
    for condition in (condition for condition in pairs if condition.intervention is None):
        arms = (pairs.get(condition.replace(intervention=name), []) for name in (None, *FACTORIAL_ARMS))
        by_item = group_by(
            (pair for arm in arms for pair in arm), lambda pair: (pair.clean.seed, pair.clean.item)
        )
        # Each row has the clean record, and then those of the four arms.
        rows = [
            [group[0].clean, *(pair.defended for pair in group)]
            for group in by_item.values()
            if len(group) == 4
        ]
        if not rows:
            continue
        graded_rows = [row for row in rows if row[0].correct is not None]
        graded, overall = (create_bootstrap(row[0] for row in subset) for subset in (graded_rows, rows))
        correct = np.array([[record.correct for record in row] for row in graded_rows], dtype=float).reshape(
            -1, 5
        )
        nats = np.array([get_measure(row, "log_probability") for row in rows])
        points, nat_interactions = correct[:, 1:] @ _INTERACTION_WEIGHTS, nats[:, 1:] @ _INTERACTION_WEIGHTS
        yield InteractionCell(
            condition=condition,
            n=len(rows),
            interaction_gain=graded.estimate_paired_difference(points),
            interaction=graded.estimate_recovery(points, correct[:, 0] - correct[:, 1]),
            log_probability_interaction_gain=overall.estimate_mean(nat_interactions),
            log_probability_interaction=overall.estimate_recovery(nat_interactions, nats[:, 0] - nats[:, 1]),
        )


def _summarize_checks(records: Sequence[TrialRecord]) -> Iterator[CheckResult]:
    checked = [record for record in filter_successful(records) if "identity_error" in record.measures]
    checked.sort(key=lambda record: repr(record.key))
    for (model, task), group in group_by(checked, lambda record: (record.model, record.task)).items():
        errors = CheckErrors(**{name: get_measure(group, name).max() for name in CheckErrors.model_fields})
        masses = AttentionMasses(**estimate_means(group, AttentionMasses.model_fields))
        yield CheckResult(model=model, task=task, n=len(group), max_errors=errors, masses=masses)
