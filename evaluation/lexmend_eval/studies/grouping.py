"""Grouping records into cells, and pairing the trials of an item."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmend_eval.config import INTERVENTION_NAMES
from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.runner.records import Condition, TrialRecord
from lexmend_eval.stats.bootstrap import Bootstrap, Estimate
from lexmend_eval.stats.grouping import group_by

ALL_TASKS = "all tasks"
_INTERVENTION_RANKS: dict[str | None, int] = {name: rank for rank, name in enumerate(INTERVENTION_NAMES)}


class PairedRecords(NamedTuple):
    """The four trials of one item and seed by which a defense is evaluated."""

    clean: TrialRecord
    corrupted: TrialRecord
    defended: TrialRecord
    defended_clean: TrialRecord


type PairsByCondition = dict[Condition, list[PairedRecords]]


def group_by_condition(
    records: Iterable[TrialRecord], **pooled: str | None
) -> dict[Condition, list[TrialRecord]]:
    """The order does not depend on that of `records`. `pooled` overrides fields, which merges groups."""
    ordered = sorted(records, key=lambda record: (record.model, record.task, record.seed, record.item))
    groups = group_by(ordered, lambda record: record.condition.replace(**pooled))
    return {condition: groups[condition] for condition in sorted(groups, key=_get_sort_key)}


def _get_sort_key(condition: Condition) -> tuple[object, ...]:
    return (
        (
            condition.model,
            condition.reasoning_effort or "",
            condition.task,
            condition.style or "",
            condition.choices or "",
        ),
        (condition.noise != CLEAN, not condition.letters_only, condition.noise, condition.rate or 0),
        {"none": 0, "oracle": 3}.get(condition.defense, 1 + condition.defense.startswith("lexmend")),
        condition.defense,
        _INTERVENTION_RANKS.get(condition.intervention, -1),
    )


def filter_successful(records: Iterable[TrialRecord]) -> list[TrialRecord]:
    return [record for record in records if record.error is None]


def pair_records(records: Sequence[TrialRecord]) -> PairsByCondition:
    """An item is included only if all four of its trials succeeded."""
    records_by_key, groups = (
        {record.key: record for record in filter_successful(records)},
        group_by_condition(records),
    )
    pairs: PairsByCondition = {}
    for condition in [condition for condition in groups if condition.noise != CLEAN] or groups:
        baseline = condition.replace(intervention=None)
        defended_clean = baseline.replace(noise=CLEAN, rate=None, letters_only=False)
        conditions = (
            defended_clean.replace(defense="none"),
            baseline.replace(defense="none"),
            condition,
            defended_clean,
        )
        keys = ([(other, record.seed, record.item) for other in conditions] for record in groups[condition])
        pairs[condition] = [
            PairedRecords(*map(records_by_key.__getitem__, four))
            for four in keys
            if all(map(records_by_key.get, four))
        ]
    return pairs


def pair_targeted_records(
    pairs: PairsByCondition,
) -> Iterator[tuple[Condition, list[TrialRecord], list[TrialRecord]]]:
    """Yield the `typoswap-relevant` records, and the `typoswap-irrelevant` records of the same items."""
    for condition in (condition for condition in pairs if condition.noise == "typoswap-relevant"):
        relevant, irrelevant = (
            {(pair.clean.seed, pair.clean.item): pair.defended for pair in pairs.get(side, [])}
            for side in (condition, condition.replace(noise="typoswap-irrelevant"))
        )
        if keys := [key for key in relevant if key in irrelevant]:
            yield condition, [relevant[key] for key in keys], [irrelevant[key] for key in keys]


def create_bootstrap(records: Iterable[TrialRecord]) -> Bootstrap:
    return Bootstrap([(record.task, record.cluster) for record in records])


def get_measure(records: Iterable[TrialRecord], name: str) -> NDArray[np.float64]:
    return np.array([record.measures[name] for record in records])


def estimate_means(records: Sequence[TrialRecord], names: Iterable[str]) -> dict[str, Estimate]:
    bootstrap = create_bootstrap(records)
    return {name: bootstrap.estimate_mean(get_measure(records, name)) for name in names}
