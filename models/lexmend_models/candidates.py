"""Chooses the lexicon words, and the split into two words, that a form may have been meant as."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from lexmend_models.arrays import Array, Flags, Integers, map_array, save_arrays
from lexmend_models.deletion_index import DeletionIndex, Variants, build_deletion_index, deduplicate
from lexmend_models.keyboard import ARE_ADJACENT, KEYS_ABOVE_SPACE
from lexmend_models.lexicon import UNLISTED, Lexicon
from lexmend_models.symbols import (
    compute_letter_masks,
    compute_phonetic_keys,
    encode_symbols,
    hash_symbols,
)

MAX_CANDIDATES = 14
MAX_DISTANCE = 4

# Candidates are ranked by a rough score in tenths of a Zipf unit; the rankers make the real choice.
_EDIT_COST = 24
_CONFUSION_BONUS, _SAME_LETTERS_BONUS, _ADJACENT_KEY_BONUS, _SAME_SOUND_BONUS = 60, 14, 14, 9
_SAME_INITIAL_BONUS, _OMISSION_BONUS = 5, 8
_MIN_SCORE = -48
"""Relative to the frequency of the typed form."""
_COMMON_ZIPF = 33
_MIN_SPLIT_PART_ZIPF, _MIN_SPLIT_GAIN = 25, -25
_MAX_DISTANCE_BY_LENGTH = np.array([0, 1, 1, 2, 2, 2, 3, 3, 3, *[MAX_DISTANCE] * 16])


@dataclass(frozen=True, slots=True)
class Spellings:
    """Forms as the arrays that the search and the edit features compare."""

    symbols: Array
    lengths: Integers
    letter_masks: Integers
    sound_hashes: Integers

    def select(self, rows: Integers) -> Self:
        return type(self)(
            self.symbols[rows], self.lengths[rows], self.letter_masks[rows], self.sound_hashes[rows]
        )


@dataclass(frozen=True, slots=True)
class Candidates:
    """One entry for each candidate, ordered by `rows` and then by `ranks`."""

    rows: Integers
    ranks: Integers
    word_ids: Integers
    distances: Integers
    is_confusion: Flags


@dataclass(frozen=True, slots=True)
class Split:
    first_id: int
    second_id: int
    zipf: int
    """10 x Zipf frequency of the phrase: counted if `is_attested`, and otherwise as if by chance."""
    is_attested: bool


def encode_spellings(forms: Sequence[str]) -> tuple[Spellings, Array]:
    """Return the forms' arrays, and the symbols of their phonetic keys."""
    symbols, sounds = encode_symbols(forms), encode_symbols(compute_phonetic_keys(forms))
    lengths = np.count_nonzero(symbols, axis=1).astype(np.int8)
    return Spellings(symbols, lengths, compute_letter_masks(symbols), hash_symbols(sounds)), sounds


class CandidateGenerator:
    def __init__(self, lexicon: Lexicon, directory: Path) -> None:
        self._lexicon, self._index = lexicon, DeletionIndex(directory)
        self._words = np.array(lexicon.words[: lexicon.suggestible_count + 1], object)
        self.spellings = Spellings(*(map_array(directory, name) for name in Spellings.__slots__))
        """Of the suggestible words, by id."""

    def find_words(self, forms: Sequence[str], typed: Spellings, sounds: Array, zipfs: Array) -> Candidates:
        """Return up to `MAX_CANDIDATES` words for each form. `zipfs` are the forms' own frequencies."""
        zipfs = zipfs.astype(np.int16)
        confusions = [
            row << 32 | word_id
            for row, form in enumerate(forms)
            for word_id in self._lexicon.confusions.get(form, ())
        ]
        max_distances = _MAX_DISTANCE_BY_LENGTH[typed.lengths]
        max_distances = np.where(zipfs >= _COMMON_ZIPF, np.minimum(max_distances, 2), max_distances)
        near = self._search_index(typed, sounds, zipfs, max_distances)
        pairs = deduplicate(np.concatenate([near, np.array(confusions, np.int64)]))
        rows, word_ids = pairs >> 32, pairs & 0xFFFFFFFF
        is_confusion = np.zeros(len(pairs), bool)
        is_confusion[pairs.searchsorted(confusions)] = True
        queries, choices = np.array(forms, object)[rows].tolist(), self._words[word_ids].tolist()
        distances = cpdist(queries, choices, scorer=OSA.distance, dtype=np.int16)

        valid = ((distances > 0) & ((distances <= max_distances[rows]) | is_confusion)).nonzero()[0]
        rows, word_ids = rows[valid], word_ids[valid]
        distances, is_confusion = distances[valid], is_confusion[valid]
        scores = self._score_edits(typed.select(rows), word_ids, distances) + _CONFUSION_BONUS * is_confusion
        order = np.argsort(rows * 1024 - scores, kind="stable")
        order = order[scores[order] >= zipfs[rows[order]] + _MIN_SCORE]
        ranks = np.arange(len(order)) - rows[order].searchsorted(rows[order])
        order, ranks = order[ranks < MAX_CANDIDATES], ranks[ranks < MAX_CANDIDATES]
        return Candidates(rows[order], ranks, word_ids[order], distances[order], is_confusion[order])

    def find_splits(self, forms: Sequence[str], zipfs: Array) -> dict[int, Split]:
        """Return the likeliest two words of each form that has any, by row."""
        options = [
            (row, first_id, second_id, skipped)
            for row, form in enumerate(forms)
            for first_id, second_id, skipped in self._list_splits(form)
        ]
        if not options:
            return {}
        rows, first_ids, second_ids, skipped = np.array(options).T
        first_zipfs, second_zipfs = (self._lexicon.zipfs[ids].astype(int) for ids in (first_ids, second_ids))
        pair_zipfs = self._lexicon.get_pair_zipfs(first_ids, second_ids).astype(int)
        phrase_zipfs = np.where(pair_zipfs > 0, pair_zipfs, (first_zipfs + second_zipfs - 95).clip(0, 25))
        scores = phrase_zipfs - 15 * skipped
        is_plausible = np.minimum(first_zipfs, second_zipfs) >= _MIN_SPLIT_PART_ZIPF
        is_plausible &= scores - zipfs[rows] >= _MIN_SPLIT_GAIN
        order = np.argsort(scores * 200 + first_zipfs + second_zipfs, kind="stable")
        columns = (rows, first_ids, second_ids, phrase_zipfs, pair_zipfs > 0)
        best_last = zip(*(column[order[is_plausible[order]]].tolist() for column in columns), strict=True)
        return {row: Split(*values) for row, *values in best_last}

    def _list_splits(self, form: str) -> list[tuple[int, int, int]]:
        """Return the two word ids of each split, and 1 if a key above the space bar is dropped for it."""
        get_id, max_id = self._lexicon.ids.get, self._lexicon.suggestible_count
        splits = []
        for index in range(1, len(form)):
            if UNLISTED < (first_id := get_id(form[:index], UNLISTED)) <= max_id:
                for skipped in range(1 + (form[index] in KEYS_ABOVE_SPACE)):
                    if UNLISTED < (second_id := get_id(form[index + skipped :], UNLISTED)) <= max_id:
                        splits.append((first_id, second_id, skipped))
        return splits

    def _search_index(
        self, typed: Spellings, sounds: Array, zipfs: Array, max_distances: Integers
    ) -> Integers:
        """Return `row << 32 | word_id` for the words that may be within `max_distances`."""
        spelling_deletions = np.digitize(typed.lengths, (2, 5))
        sound_deletions = _count_sound_deletions(sounds, (zipfs < _COMMON_ZIPF) & (typed.lengths > 3))
        rows, word_ids = self._index.search(
            Variants(typed.symbols, spelling_deletions), Variants(sounds, sound_deletions)
        )
        # Each letter that only one of two words has takes an edit, which bounds the distance from below.
        typed_masks, masks = typed.letter_masks[rows], self.spellings.letter_masks[word_ids]
        extra = np.bitwise_count(typed_masks & ~masks).view(np.int8)
        missing = np.bitwise_count(masks & ~typed_masks).view(np.int8)
        growth = self.spellings.lengths[word_ids] - typed.lengths[rows]
        min_distances = np.maximum(extra + np.maximum(growth, 0), missing - np.minimum(growth, 0))
        valid = (min_distances <= max_distances[rows]).nonzero()[0]
        rows, word_ids = rows[valid], word_ids[valid]
        max_scores = self._lexicon.zipfs[word_ids] - _EDIT_COST * min_distances[valid].astype(np.int16) + 22
        valid = (max_scores >= zipfs[rows] + _MIN_SCORE).nonzero()[0]
        pairs: Integers = rows[valid] << 32 | word_ids[valid]
        return pairs

    def _score_edits(self, typed: Spellings, word_ids: Integers, distances: Integers) -> Integers:
        words = self.spellings.select(word_ids)
        first_difference = (typed.symbols != words.symbols).argmax(axis=1)
        at_difference = np.arange(len(word_ids)), first_difference
        is_adjacent = ARE_ADJACENT[typed.symbols[at_difference], words.symbols[at_difference]]
        is_adjacent &= (distances == 1) & (typed.lengths == words.lengths)
        has_same_letters = (typed.letter_masks ^ words.letter_masks).astype(np.uint32) == 0
        scores: Integers = (
            self._lexicon.zipfs[word_ids]
            - _EDIT_COST * distances
            + _ADJACENT_KEY_BONUS * is_adjacent
            + _SAME_LETTERS_BONUS * has_same_letters
            + _SAME_SOUND_BONUS * ((typed.sound_hashes == words.sound_hashes) & (typed.lengths > 3))
            + _SAME_INITIAL_BONUS * (first_difference > 0)
            + _OMISSION_BONUS * (words.lengths - typed.lengths == distances)
            - 8 * ((distances > 1) & (typed.lengths <= 4))
        )
        return scores


def build_candidate_index(lexicon: Lexicon, directory: Path) -> None:
    count = lexicon.suggestible_count + 1
    spellings, sounds = encode_spellings(lexicon.words[:count])
    save_arrays(directory, {name: getattr(spellings, name) for name in Spellings.__slots__})
    # Two deletions leave so little of a short word that it would be near to everything.
    is_common = lexicon.zipfs[:count] >= _COMMON_ZIPF
    spelling_deletions = np.digitize(spellings.lengths + 2 * (is_common & (spellings.lengths > 1)), (2, 6))
    sound_deletions = _count_sound_deletions(sounds, (lexicon.zipfs[:count] >= 20) & (spellings.lengths > 3))
    build_deletion_index(
        Variants(spellings.symbols, spelling_deletions), Variants(sounds, sound_deletions), directory
    )


def _count_sound_deletions(sounds: Array, is_included: Flags) -> Integers:
    counts: Integers = np.digitize(np.count_nonzero(sounds, axis=1) * is_included, (3, 5)) - 1
    return counts
