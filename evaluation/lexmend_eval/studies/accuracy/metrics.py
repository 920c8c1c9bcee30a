"""Accuracy, and recovery as a fraction of the gap between clean and corrupted input (section 6)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.grouping import (
    PairedRecords,
    PairsByCondition,
    create_bootstrap,
    get_measure,
    pair_records,
    pair_targeted_records,
)
from lexmend_eval.studies.schema import Cell, Result
from lexmend_eval.studies.tokens import TokenMetrics, compute_token_metrics

_POOLED_NOISES = {"keyboard", "typoswap"}


class AccuracyMetrics(Result):
    n: int
    """The number of scored trials."""
    clean_accuracy: Estimate
    """Accuracy on clean input, without the defense."""
    corrupted_accuracy: Estimate
    """Accuracy on noisy input, without the defense."""
    accuracy: Estimate
    """Accuracy on noisy input, with the defense."""
    gap: Estimate
    """`clean_accuracy` minus `corrupted_accuracy`."""
    gain: Estimate
    """`accuracy` minus `corrupted_accuracy`."""
    recovery: Estimate
    """`gain` over `gap`; null unless the gap's interval and an exact sign test both put it above 0."""
    restored: Estimate
    """The fraction of prompts that equal the clean one byte for byte."""
    defended_clean_accuracy: float | None
    """Accuracy on clean input, with the defense."""
    clean_change: Estimate
    """`defended_clean_accuracy` minus `clean_accuracy`."""
    clean_untouched: float | None
    """The fraction of clean prompts that the defense leaves unchanged."""


class TrialStatistics(Result):
    errors: int
    """Trials excluded because a call failed."""
    unparsed: int
    """Outputs with no answer in them. They count as incorrect."""
    clean_unparsed: int
    """The same for clean input."""
    truncated: int
    """Outputs that reached the token limit."""
    gave_up: int
    """Empty or truncated rewrites, which were not used."""
    hit_share: float | None
    """The fraction of words that the noise changed or inserted."""
    accuracy_by_seed: dict[str, float]
    numerals: dict[str, AccuracyMetrics]
    """The items with a changed numeral (`hit`) and the others (`spared`)."""
    token_metrics: TokenMetrics | None = None
    clean_tokens: float | None
    """The token count of the clean text."""


class AccuracyCell(Cell):
    metrics: AccuracyMetrics
    statistics: TrialStatistics


class PooledAccuracy(Result):
    rate: float
    letters_only: bool
    defense: str
    cells: int
    metrics: AccuracyMetrics


class ContrastCell(Cell):
    contrast: Estimate


class AccuracySummary(Result):
    cells: list[AccuracyCell]
    pooled: list[PooledAccuracy]
    contrasts: list[ContrastCell]


def compute_metrics(records: Sequence[TrialRecord]) -> AccuracySummary:
    pairs = pair_records(records)
    contrasts = [
        ContrastCell(
            condition=condition,
            n=len(relevant),
            contrast=create_bootstrap(relevant).estimate_paired_difference(
                [
                    bool(other.correct) - bool(record.correct)
                    for record, other in zip(relevant, irrelevant, strict=True)
                ]
            ),
        )
        for condition, relevant, irrelevant in pair_targeted_records(pairs)
    ]
    return AccuracySummary(
        cells=build_accuracy_cells(records, pairs), pooled=list(_pool_cells(pairs)), contrasts=contrasts
    )


def build_accuracy_cells(records: Sequence[TrialRecord], pairs: PairsByCondition) -> list[AccuracyCell]:
    trial_counts = Counter(record.condition for record in records)
    return [
        AccuracyCell(
            condition=condition,
            n=len(group),
            metrics=_compute_accuracy(group),
            statistics=_compute_statistics(group, trial_counts[condition]),
        )
        for condition, group in pairs.items()
    ]


def _compute_statistics(pairs: list[PairedRecords], trial_count: int) -> TrialStatistics:
    clean, defended = [pair.clean for pair in pairs], [pair.defended for pair in pairs]
    by_seed = group_by(
        (record for record in defended if record.correct is not None), lambda record: str(record.seed)
    )
    by_numeral = group_by(pairs, lambda pair: "hit" if pair.defended.numeral_hit else "spared")
    hit_shares = [record.hit_share for record in defended if record.hit_share is not None]
    return TrialStatistics(
        errors=trial_count - len(pairs),
        unparsed=sum(record.is_unparsed for record in defended),
        clean_unparsed=sum(record.is_unparsed for record in clean),
        truncated=sum(record.truncated for record in defended),
        gave_up=sum(record.defense_gave_up for record in defended),
        hit_share=fmean(hit_shares) if hit_shares else None,
        accuracy_by_seed={
            seed: fmean(bool(record.correct) for record in group) for seed, group in by_seed.items()
        },
        numerals={
            name: _compute_accuracy(by_numeral[name]) for name in sorted(by_numeral) if "hit" in by_numeral
        },
        token_metrics=compute_token_metrics(defended) if _has_token_counts(defended) else None,
        clean_tokens=get_measure(clean, "tokens").mean() if _has_token_counts(clean) else None,
    )


def _has_token_counts(records: Sequence[TrialRecord]) -> bool:
    return bool(records) and all("tokens" in record.measures for record in records)


def _compute_accuracy(pairs: Sequence[PairedRecords]) -> AccuracyMetrics:
    """Under --no-answers, the accuracies are undefined."""
    graded_pairs = [pair for pair in pairs if pair.defended.correct is not None]
    is_correct = np.array([[record.correct for record in pair] for pair in graded_pairs], dtype=float)
    clean, corrupted, defended, defended_clean = is_correct.reshape(-1, len(PairedRecords._fields)).T
    graded, overall = (create_bootstrap(pair.defended for pair in group) for group in (graded_pairs, pairs))
    gap, gain = clean - corrupted, defended - corrupted
    restored = overall.estimate_proportion([bool(pair.defended.restored) for pair in pairs])
    return AccuracyMetrics(
        n=len(pairs),
        clean_accuracy=graded.estimate_proportion(clean),
        corrupted_accuracy=graded.estimate_proportion(corrupted),
        accuracy=graded.estimate_proportion(defended),
        gap=graded.estimate_paired_difference(gap),
        gain=mark_exact(graded.estimate_paired_difference(gain), pairs, "none"),
        recovery=mark_exact(graded.estimate_recovery(gain, gap), pairs, "none", "oracle"),
        restored=mark_exact(restored, pairs, "oracle"),
        defended_clean_accuracy=graded.estimate_mean(defended_clean).value,
        clean_change=mark_exact(
            graded.estimate_paired_difference(defended_clean - clean), pairs, "none", "oracle"
        ),
        clean_untouched=overall.estimate_mean([bool(pair.defended_clean.restored) for pair in pairs]).value,
    )


def mark_exact(estimate: Estimate, pairs: Sequence[PairedRecords], *defenses: str) -> Estimate:
    """Under one of `defenses` and no intervention, `estimate` holds by construction."""
    is_exact = all(pair.defended.defense in defenses and not pair.defended.intervention for pair in pairs)
    return estimate.to_exact() if is_exact else estimate


def _pool_cells(pairs: PairsByCondition) -> Iterator[PooledAccuracy]:
    """Pool the keyboard and typoswap cells of each rate and defense. All trials have equal weight."""
    conditions = (condition for condition in pairs if condition.noise in _POOLED_NOISES)
    pools = group_by(
        conditions, lambda condition: (not condition.letters_only, condition.rate or 0, condition.defense)
    )
    for (has_digits, rate, defense), pool in sorted(pools.items(), key=lambda entry: entry[0][:2]):
        if len(pool) > 1:
            metrics = _compute_accuracy([pair for condition in pool for pair in pairs[condition]])
            yield PooledAccuracy(
                rate=rate, letters_only=not has_digits, defense=defense, cells=len(pool), metrics=metrics
            )
