"""Fitting the thresholds of the paper's defense on items that a run does not evaluate."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.paper.defense import SIGNALS, SignalFunction, Thresholds, get_signal
from lexmend_eval.defenses.paper.signals import WordSignals
from lexmend_eval.noise.registry import corrupt_item
from lexmend_eval.tasks.base import Item, Task, is_in_split
from lexmend_eval.tasks.custom import load_clean_texts
from lexmend_eval.tasks.registry import sample_items
from lexmend_eval.text.spans import find_overlapping_indices

THRESHOLD_TEXTS_PATH = Path(__file__).with_name("threshold_texts.jsonl")
"""Model-written texts, for a task with too few unused items."""

_MIN_ITEM_COUNT, _MAX_ITEM_COUNT = 16, 100


def select_held_out_items(config: ExperimentConfig, task: Task) -> tuple[Sequence[Item], str]:
    """Return the items, and the name of their source."""
    evaluated = {
        item.cluster for seed in config.seeds for item in sample_items(task, config.n, seed, config.half)
    }
    items = [item for item in sample_items(task, None, 0, "all") if item.cluster not in evaluated]
    if config.half != "all":  # only the other split, so that the thresholds do not depend on n
        items = [item for item in items if not is_in_split(item.corruptible_text, config.half)]
    if len(items) >= _MIN_ITEM_COUNT:
        return items[:_MAX_ITEM_COUNT], "unused items"
    return load_clean_texts(THRESHOLD_TEXTS_PATH).items, "shipped texts"


def fit_thresholds(compute_signals: SignalFunction, items: Sequence[Item]) -> Thresholds:
    """Maximize the F1 of each signal alone, under typoswap at 0.1. The paper gives no criterion."""
    words: list[WordSignals] = []
    labels: list[bool] = []
    for corrupted in (corrupt_item(item, "typoswap", 0.1, seed=0) for item in items):
        signals = compute_signals(corrupted.text)
        typo_indices = find_overlapping_indices(((word.start, word.end) for word in signals), corrupted.mask)
        words += signals
        labels += (index in typo_indices for index in range(len(signals)))
    return {
        signal: find_best_threshold([get_signal(word, signal) for word in words], labels)
        for signal in SIGNALS
    }


def find_best_threshold(values: Sequence[float], labels: Sequence[bool]) -> float:
    if not any(labels):
        return float("inf")
    levels, level_indices = np.unique(values, return_inverse=True)
    flagged_counts = np.bincount(level_indices)[::-1].cumsum()[::-1]
    true_counts = np.bincount(level_indices, weights=np.asarray(labels))[::-1].cumsum()[::-1]
    return float(levels[np.argmax(true_counts / (flagged_counts + sum(labels)))])
