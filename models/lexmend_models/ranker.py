"""Runs a ranker: the small network that each stage uses to score slots. `training.network` defines it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array, Flags, Floats, Integers
from lexmend_models.runtime import open_session

HIDDEN_SIZE = 16
MASKED_LOG_PROBABILITY = -1e4
"""The log-probability of a slot that is empty or ruled out."""
_FEATURE_NAMES = ("token_categories", "token_numbers", "slot_categories", "slot_numbers")


@dataclass(frozen=True, slots=True)
class RankerInputs:
    """The features of some tokens, and of their open slots. Categories index one embedding table."""

    tokens: Integers
    slot_mask: Flags
    """A row for each of `tokens`. The slot arrays have a row for each true entry, in order."""
    token_categories: Integers
    token_numbers: Floats
    slot_categories: Integers
    slot_numbers: Floats
    """The first column is the previous stage's logit, which the network corrects."""


@dataclass(frozen=True, slots=True)
class Scores:
    """A row for each token and a column for each slot."""

    log_probabilities: Floats
    hidden_states: Array
    """What a stage tells the next about each slot."""


def compute_offsets(sizes: Sequence[int]) -> Integers:
    """Return the first embedding index of each categorical column, given how many values each has."""
    return np.array([0, *accumulate(sizes[:-1])], np.int32)


class Ranker:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path)

    def score_slots(self, inputs: RankerInputs, row_count: int) -> Scores:
        """Return `row_count` rows. Those that `inputs.tokens` does not list are meant as typed."""
        owners, slots = inputs.slot_mask.nonzero()
        log_probabilities = np.full(
            (row_count, inputs.slot_mask.shape[1]), MASKED_LOG_PROBABILITY, np.float32
        )
        log_probabilities[:, 0] = 0
        hidden_states = np.zeros((*log_probabilities.shape, HIDDEN_SIZE), np.float32)
        if len(owners):
            feeds = {name: getattr(inputs, name) for name in _FEATURE_NAMES}
            scored = inputs.tokens[owners], slots
            logits, hidden_states[scored] = self._session.run(None, feeds | {"owners": owners})
            weights = np.exp(logits, dtype=np.float64)  # overflows only above 700
            log_probabilities[scored] = logits - np.log(np.bincount(owners, weights))[owners]
        return Scores(log_probabilities, hidden_states)
