"""Describes how a candidate differs from the typed form."""

import numpy as np

from lexmend_models.arrays import Array
from lexmend_models.candidates import Spellings
from lexmend_models.keyboard import ARE_ADJACENT
from lexmend_models.symbols import MAX_WORD_LENGTH, SYMBOL_COUNT

_MAX_COUNT = 7
_OTHER, _TRANSPOSITION, _ADJACENT_KEY, _SUBSTITUTION, _OMISSION, _INSERTION = range(6)
EDIT_KIND_COUNT = 6
EDIT_FEATURE_SIZES = (EDIT_KIND_COUNT, *[SYMBOL_COUNT] * 10, *[_MAX_COUNT + 1] * 4, 4, 2)
"""How many values each column of `describe_edits` has."""

_COLUMNS = np.arange(MAX_WORD_LENGTH, dtype=np.int8)
_KIND_BY_LENGTHS = np.full((_MAX_COUNT + 1, _MAX_COUNT + 1), _OTHER, np.uint8)
"""By the length of what differs, as typed and as intended."""
_KIND_BY_LENGTHS[[2, 1, 0, 1], [2, 1, 1, 0]] = _TRANSPOSITION, _SUBSTITUTION, _OMISSION, _INSERTION
_SAMPLE_OFFSETS = np.array([0, 1, 0, 1])


def describe_edits(typed: Spellings, intended: Spellings) -> Array:
    """Compare the two row by row, without their common prefix and suffix.

    The columns are: the kind of edit; the symbols before and after the difference; the first two and last two
    symbols of what differs, as typed and as intended; the lengths of the prefix, the suffix and both
    differences; whether the letters are the same, as a set or with their counts; and whether the phonetic
    keys are equal.
    """
    typed_lengths, intended_lengths = typed.lengths.astype(np.intp), intended.lengths.astype(np.intp)
    prefixes = (typed.symbols != intended.symbols).argmax(axis=1)
    suffixes = (_reverse(typed) != _reverse(intended)).argmax(axis=1)
    suffixes = np.minimum(suffixes, np.minimum(typed_lengths, intended_lengths) - prefixes)
    typed_ends, intended_ends = typed_lengths - suffixes, intended_lengths - suffixes
    rows = np.arange(len(prefixes))
    mask_differences = typed.letter_masks ^ intended.letter_masks

    described = np.empty((len(rows), len(EDIT_FEATURE_SIZES)), np.uint8)
    features = described[:, 1:]
    features[:, 0] = typed.symbols[rows, prefixes - 1] * (prefixes > 0)
    features[:, 1] = typed.symbols[rows, typed_ends % MAX_WORD_LENGTH] * (suffixes > 0)
    features[:, 2:6] = _sample_range(typed.symbols, prefixes, typed_ends)
    features[:, 6:10] = _sample_range(intended.symbols, prefixes, intended_ends)
    lengths = [prefixes, suffixes, typed_ends - prefixes, intended_ends - prefixes]
    features[:, 10:14] = np.minimum(np.array(lengths).T, _MAX_COUNT)
    features[:, 14] = (mask_differences.astype(np.uint32) == 0) + 2 * (mask_differences == 0)
    features[:, 15] = typed.sound_hashes == intended.sound_hashes
    kinds = _KIND_BY_LENGTHS[features[:, 12], features[:, 13]]
    kinds[(kinds == _TRANSPOSITION) & (mask_differences != 0)] = _OTHER
    kinds[(kinds == _SUBSTITUTION) & ARE_ADJACENT[features[:, 2], features[:, 6]]] = _ADJACENT_KEY
    described[:, 0] = kinds
    return described


def _reverse(spellings: Spellings) -> Array:
    """Return each row backwards. Negative indices wrap around to the row's padding."""
    return np.take_along_axis(spellings.symbols, spellings.lengths[:, None] - 1 - _COLUMNS, axis=1)


def _sample_range(symbols: Array, starts: Array, ends: Array) -> Array:
    columns = np.array([starts, starts + 1, ends - 1, ends - 2]).T
    is_inside = (ends - starts)[:, None] > _SAMPLE_OFFSETS
    sampled: Array = np.take_along_axis(symbols, columns % MAX_WORD_LENGTH, axis=1) * is_inside
    return sampled
