"""Attention diversion by cell, by layer, and by whether the answer flipped (section 5.1, appendix F)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.runner.records import Condition, TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.studies.accuracy.metrics import AccuracyCell, build_accuracy_cells
from lexmend_eval.studies.grouping import (
    ALL_TASKS,
    PairsByCondition,
    create_bootstrap,
    estimate_means,
    get_measure,
    group_by_condition,
    pair_records,
)
from lexmend_eval.studies.schema import Cell, Result


class AttentionShares(Result):
    diversion: Estimate
    """The attention on the tokens of the corrupted words, as a mean over layers, heads and positions."""
    sink: Estimate
    """The attention on the first token."""
    diversion_without_sink: Estimate
    """The corrupted tokens' share of the remaining attention."""
    token_share: Estimate
    """Their share of the prompt's tokens."""
    clean_diversion: Estimate
    """`diversion` for the same words in the clean prompt; 0 for inserted words."""
    clean_sink: Estimate
    clean_diversion_without_sink: Estimate
    clean_token_share: Estimate


class DiversionMetrics(Result):
    shares: AttentionShares
    excess: Estimate
    """`diversion` minus `clean_diversion`."""
    attraction: Estimate
    """`diversion_without_sink` over `token_share`."""
    clean_attraction: Estimate
    """The same in the clean prompt. It is the baseline, since more positions attend to early tokens."""
    layers: list[int]
    diversion_by_layer: list[float]
    diversion_by_layer_interval: list[list[float] | None]
    clean_diversion_by_layer: list[float]


class DiversionCell(AccuracyCell):
    attention: DiversionMetrics | None = None


class AttentionCell(Cell):
    attention: DiversionMetrics


class FlipCell(Cell):
    """Flipped against kept trials, among the `n` whose item is correct when clean."""

    flipped: int
    flipped_diversion: Estimate
    kept_diversion: Estimate
    diversion_difference: Estimate
    flipped_overlap: Estimate
    kept_overlap: Estimate
    overlap_difference: Estimate
    flipped_token_change: Estimate
    kept_token_change: Estimate
    token_change_difference: Estimate


class DiversionSummary(Result):
    cells: list[DiversionCell]
    pooled: list[AttentionCell]
    flips: list[FlipCell]


def compute_metrics(records: Sequence[TrialRecord]) -> DiversionSummary:
    pairs = pair_records(records)
    noisy = {
        key: [pair.defended for pair in group] for key, group in pairs.items() if key.noise != CLEAN and group
    }
    attention = {condition: _compute_diversion(group) for condition, group in noisy.items()}
    pools = _pool_tasks(record for group in noisy.values() for record in group)
    return DiversionSummary(
        cells=[
            DiversionCell(**dict(cell), attention=attention.get(cell.condition))
            for cell in build_accuracy_cells(records, pairs)
        ],
        pooled=[
            AttentionCell(condition=key, n=len(pool), attention=_compute_diversion(pool))
            for key, pool in pools.items()
        ],
        flips=list(compare_flips(pairs)),
    )


def _pool_tasks(records: Iterable[TrialRecord]) -> dict[Condition, list[TrialRecord]]:
    return group_by_condition(records, task=ALL_TASKS, style=None, choices=None)


def _compute_diversion(records: list[TrialRecord]) -> DiversionMetrics:
    bootstrap, measure = create_bootstrap(records), partial(get_measure, records)
    noisy, clean = (
        np.array([record.series[name] for record in records]) for name in ("diversion", "clean_diversion")
    )
    intervals = [bootstrap.estimate_mean(layer).interval for layer in noisy.T]
    return DiversionMetrics(
        shares=AttentionShares(**estimate_means(records, AttentionShares.model_fields)),
        excess=bootstrap.estimate_mean(measure("diversion") - measure("clean_diversion")),
        attraction=bootstrap.estimate_ratio(measure("diversion_without_sink"), measure("token_share")),
        clean_attraction=bootstrap.estimate_ratio(
            measure("clean_diversion_without_sink"), measure("clean_token_share")
        ),
        layers=[int(layer) for layer in records[0].series["layer"]],
        diversion_by_layer=noisy.mean(axis=0).round(4).tolist(),
        diversion_by_layer_interval=[
            np.round(interval, 4).tolist() if interval else None for interval in intervals
        ],
        clean_diversion_by_layer=clean.mean(axis=0).round(4).tolist(),
    )


def compare_flips(pairs: PairsByCondition) -> Iterator[FlipCell]:
    """The paper's figure 9."""
    at_risk = (pair.defended for group in pairs.values() for pair in group if pair.clean.correct)
    for condition, records in _pool_tasks(
        record for record in at_risk if "diversion" in record.measures
    ).items():
        flipped, bootstrap = np.array([not record.correct for record in records]), create_bootstrap(records)
        estimates = {}
        for name in ("diversion", "overlap", "token_change"):
            values = get_measure(records, name)
            estimates[f"flipped_{name}"] = bootstrap.estimate_ratio(values * flipped, flipped)
            estimates[f"kept_{name}"] = bootstrap.estimate_ratio(values * ~flipped, ~flipped)
            estimates[f"{name}_difference"] = bootstrap.estimate_group_difference(values, flipped)
        yield FlipCell(condition=condition, n=len(records), flipped=int(flipped.sum()), **estimates)
