"""Finds the lexicon words near a form by SymSpell's method of symmetric deletes, for many forms at once.

Two strings within edit distance n share a string that at most n deletions make of each. The index holds
those strings for the start of each word's spelling and of its phonetic key, in a hash table of arrays.
"""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array, Flags, Integers, map_array, save_arrays

_PREFIX_LENGTH = 7
_BUCKET_BITS = 22
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Variants:
    """Strings as rows of symbols, and how many deletions to try in each; -1 leaves a string out."""

    symbols: Array
    max_deletions: Integers


def _create_deletion_patterns() -> tuple[Array, Integers, Integers]:
    """Return weights that pack a prefix's remaining symbols, each pattern's size, and its last index."""
    patterns = [deleted for size in range(3) for deleted in combinations(range(_PREFIX_LENGTH), size)]
    weights = np.zeros((_PREFIX_LENGTH, len(patterns)))
    for column, deleted in enumerate(patterns):
        remaining = [index for index in range(_PREFIX_LENGTH) if index not in deleted]
        weights[remaining, column] = 64.0 ** np.arange(len(remaining))  # exact: the sums stay below 2 ** 53
    last_indices = [max(deleted, default=0) for deleted in patterns]
    return weights, np.array([len(deleted) for deleted in patterns]), np.array(last_indices)


_WEIGHTS, _DELETION_COUNTS, _LAST_DELETED = _create_deletion_patterns()


class DeletionIndex:
    def __init__(self, directory: Path) -> None:
        self._offsets = map_array(directory, "bucket_offsets")
        self._word_ids = map_array(directory, "bucket_word_ids")

    def search(self, spellings: Variants, sounds: Variants) -> tuple[Integers, Integers]:
        """Return (row, word id) pairs that share a bucket. Pairs repeat, and some are hash collisions."""
        rows, buckets = _compute_buckets(spellings, sounds)
        starts = self._offsets[buckets]
        counts = self._offsets[buckets + 1] - starts
        indices = np.repeat(starts - (counts.cumsum() - counts), counts)
        indices += np.arange(len(indices))
        return np.repeat(rows, counts), self._word_ids[indices]


def build_deletion_index(spellings: Variants, sounds: Variants, directory: Path) -> None:
    """Index the words whose ids are their row numbers."""
    word_ids, buckets = _compute_buckets(spellings, sounds)
    entries = deduplicate(buckets << 32 | word_ids)
    counts = np.bincount(entries >> 32, minlength=1 << _BUCKET_BITS)
    offsets = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    save_arrays(directory, {"bucket_offsets": offsets, "bucket_word_ids": entries.astype(np.int32)})


def deduplicate(values: Integers) -> Integers:
    """Return the distinct values in order; several times faster than `np.unique`."""
    values = np.sort(values)
    is_first: Flags = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]


def _compute_buckets(spellings: Variants, sounds: Variants) -> tuple[Integers, Integers]:
    prefixes = np.concatenate([spellings.symbols[:, :_PREFIX_LENGTH], sounds.symbols[:, :_PREFIX_LENGTH]])
    max_deletions = np.concatenate([spellings.max_deletions, sounds.max_deletions])
    is_used = (max_deletions[:, None] >= _DELETION_COUNTS) & (prefixes[:, _LAST_DELETED] > 0)
    keys = (prefixes @ _WEIGHTS).astype(np.uint64)
    row_count = len(spellings.symbols)
    keys[row_count:] += np.uint64(1 << 48)  # keeps phonetic keys apart from spellings
    buckets = keys[is_used] * _HASH_MULTIPLIER >> np.uint64(64 - _BUCKET_BITS)
    return is_used.nonzero()[0] % max(row_count, 1), buckets.astype(np.int64)
