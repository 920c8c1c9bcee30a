"""The inputs that depend on one token alone: its spelling, its rarity and its candidates.

Each stage gives a probability for each slot of a token. A slot is one reading of what was meant.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import OSA

from lexmend_models.arrays import Array, Integers
from lexmend_models.candidates import (
    MAX_CANDIDATES,
    MAX_DISTANCE,
    CandidateGenerator,
    Spellings,
    build_candidate_index,
    encode_spellings,
)
from lexmend_models.edit_features import EDIT_FEATURE_SIZES, describe_edits
from lexmend_models.lexicon import Lexicon, build_lexicon
from lexmend_models.ngrams import get_term
from lexmend_models.symbols import MAX_WORD_LENGTH, SYMBOL_COUNT
from lexmend_models.tokenization import Case, get_case, get_form
from lexmend_models.word_pieces import MAX_PIECES, WordPieces

KEEP, UNKNOWN, SPLIT, CUSTOM, FIRST_WORD_SLOT = range(5)
"""Meant as typed; mistyped, but no candidate is right; two words; a word from outside the lexicon."""
SLOT_COUNT = FIRST_WORD_SLOT + MAX_CANDIDATES
JOIN = SLOT_COUNT
"""One word with the next token. It depends on that token, so it follows the slots of this module."""

ZIPF_BUCKETS, LEVEL_COUNT = 33, 6
# The first five columns have one more value, which stands for a withheld signal.
TOKEN_FEATURE_SIZES = (
    *(ZIPF_BUCKETS + 1, LEVEL_COUNT + 1, LEVEL_COUNT + 1, ZIPF_BUCKETS + 1, MAX_PIECES + 2),
    *(MAX_WORD_LENGTH + 1, 5, len(Case), SYMBOL_COUNT, SYMBOL_COUNT),
)
KIND_COLUMN, CASE_COLUMN = 6, 7
SIGNAL_COLUMNS = {"rarity": [0, 1, 2, 3], "fragmentation": [4]}
_KIND_KEEP, _KIND_UNKNOWN, _KIND_WORD, _KIND_CONFUSION, _KIND_REGIONAL = range(1, 6)
_KIND_SPLIT, _KIND_ATTESTED_SPLIT, _KIND_CUSTOM, KIND_JOIN = range(6, 10)
CANDIDATE_FEATURE_COUNT, EDIT_KIND_COLUMN = 6, 5
"""The number of a slot's features that the later rankers read, and the column of the edit's kind."""
SLOT_FEATURE_SIZES = (10, MAX_DISTANCE + 1, ZIPF_BUCKETS, LEVEL_COUNT, LEVEL_COUNT, *EDIT_FEATURE_SIZES)
"""The slot's kind, which is 0 if it is empty; the edit distance; the candidate's rarity; the edit."""

TOKEN_DTYPE = np.dtype(
    [
        ("symbols", np.uint8, MAX_WORD_LENGTH),
        ("features", np.uint8, len(TOKEN_FEATURE_SIZES)),
        ("slot_features", np.uint8, (SLOT_COUNT, len(SLOT_FEATURE_SIZES))),
        ("word_ids", np.int32, SLOT_COUNT),  # KEEP has the token's own id, and SPLIT that of the first word
        ("second_word_id", np.int32),
        ("term", np.int32),
        ("language_zipfs", np.float32, 2),  # in English, typos included, and in any other language
    ],
    align=True,
)

_ZIPF_PER_EDIT = 2.3
"""How much rarer than a word each typo of it is taken to be."""

type TokenKey = str | tuple[str, str]
"""A token's text, or its text and the form for its `CUSTOM` slot."""

type _TextSlot = tuple[int, int, str, tuple[int, ...]]
"""A row, a slot, the text of its candidate, and its first five features."""

# Letters, or at least three of them with other keys, of which at most two are digits.
_SEARCHABLE = re.compile(r"[a-z][a-z']{0,23}|(?=(?:.*[a-z]){3})(?!(?:.*\d){3})[a-z\d',;\[]{4,24}")


def bucket_zipfs(zipfs: Array) -> Array:
    """Map 10 x Zipf frequency to one of `ZIPF_BUCKETS`."""
    buckets: Array = (zipfs * 0.4).astype(np.uint8)
    return buckets


def describe_rarity(lexicon: Lexicon, word_ids: Integers) -> list[Array]:
    """Return the words' Zipf buckets, and their dictionary levels in lower case and as names."""
    return [
        bucket_zipfs(lexicon.zipfs[word_ids]),
        lexicon.lower_levels[word_ids],
        lexicon.name_levels[word_ids],
    ]


def withhold_signals(features: Array, signals: Collection[str]) -> None:
    """Overwrite the columns of `signals` in the token features, in place."""
    for signal in SIGNAL_COLUMNS.keys() & signals:
        for column in SIGNAL_COLUMNS[signal]:
            features[:, column] = TOKEN_FEATURE_SIZES[column] - 1


def _estimate_language_zipfs(records: Array) -> Array:
    """Return each token's Zipf frequency in English, where it may be a typo, and in any other language."""
    slots = records["slot_features"][:, SPLIT:]
    as_typo = (slots[..., 2] / 4 - _ZIPF_PER_EDIT * slots[..., 1]).max(axis=1)
    own, foreign = records["features"][:, 0] / 4, records["features"][:, 3] / 4
    return np.array([np.maximum(own, as_typo), foreign]).T


class TokenFeaturizer:
    def __init__(self, word_lists: Path, directory: Path) -> None:
        """`directory` is the output of `build_index(word_lists, directory)`."""
        self.lexicon = Lexicon(directory)
        self._pieces = WordPieces(word_lists)
        self._generator = CandidateGenerator(self.lexicon, directory)

    def featurize(self, keys: Sequence[TokenKey]) -> Array:
        """Return a `TOKEN_DTYPE` record for each key. A record does not depend on the other keys."""
        texts = [key if isinstance(key, str) else key[0] for key in keys]
        forms = [get_form(text) for text in texts]
        typed, sounds = encode_spellings([form.replace("\n", "?") for form in forms])
        records = np.zeros(len(keys), TOKEN_DTYPE)
        records["symbols"] = typed.symbols
        records["word_ids"][:, KEEP] = self.lexicon.get_ids(forms)
        records["term"] = [get_term(form, self.lexicon) for form in forms]
        records["slot_features"][:, : UNKNOWN + 1, 0] = _KIND_KEEP, _KIND_UNKNOWN
        records["features"] = self._describe_tokens(records, texts, forms, typed)

        rows = np.array([row for row, form in enumerate(forms) if _SEARCHABLE.fullmatch(form)], np.intp)
        if len(rows):
            searched = [forms[row] for row in rows.tolist()]
            zipfs = self.lexicon.zipfs[records["word_ids"][rows, KEEP]]
            self._fill_word_slots(records, rows, searched, typed.select(rows), sounds[rows], zipfs)
            self._fill_text_slots(
                records, keys, forms, typed, self._list_splits(records, rows, searched, zipfs)
            )
        records["language_zipfs"] = _estimate_language_zipfs(records)
        return records

    def _describe_tokens(self, records: Array, texts: list[str], forms: list[str], typed: Spellings) -> Array:
        word_ids = records["word_ids"][:, KEEP]
        columns = [
            *describe_rarity(self.lexicon, word_ids),
            bucket_zipfs(self.lexicon.get_foreign_zipfs(typed.symbols)),
            self._pieces.count_pieces(forms),
            typed.lengths,
            [_classify_characters(form) for form in forms],
            [get_case(text) for text in texts],
            typed.symbols[:, 0],
            typed.symbols[np.arange(len(forms)), typed.lengths - 1],
        ]
        return np.array(columns).T

    def _fill_word_slots(
        self, records: Array, rows: Integers, forms: list[str], typed: Spellings, sounds: Array, zipfs: Array
    ) -> None:
        found = self._generator.find_words(forms, typed, sounds, zipfs)
        slots = rows[found.rows], FIRST_WORD_SLOT + found.ranks
        is_regional = self.lexicon.is_regional
        are_regional = is_regional[found.word_ids] & is_regional[records["word_ids"][slots[0], KEEP]]
        kinds = np.where(
            are_regional, _KIND_REGIONAL, np.where(found.is_confusion, _KIND_CONFUSION, _KIND_WORD)
        )
        columns = [
            kinds,
            np.minimum(found.distances, MAX_DISTANCE),
            *describe_rarity(self.lexicon, found.word_ids),
        ]
        edits = describe_edits(typed.select(found.rows), self._generator.spellings.select(found.word_ids))
        records["slot_features"][slots] = np.hstack([np.array(columns, np.uint8).T, edits])
        records["word_ids"][slots] = found.word_ids

    def _list_splits(self, records: Array, rows: Integers, forms: list[str], zipfs: Array) -> list[_TextSlot]:
        """Record each split's word ids, and return its slot."""
        words, levels = self.lexicon.words, self.lexicon.lower_levels.data
        word_ids, second_word_ids = records["word_ids"], records["second_word_id"]
        entries: list[_TextSlot] = []
        for index, split in self._generator.find_splits(forms, zipfs).items():
            row, kind = int(rows[index]), _KIND_ATTESTED_SPLIT if split.is_attested else _KIND_SPLIT
            word_ids[row, SPLIT], second_word_ids[row] = split.first_id, split.second_id
            features = (kind, 1, int(split.zipf * 0.4), levels[split.first_id], levels[split.second_id])
            entries.append((row, SPLIT, f"{words[split.first_id]} {words[split.second_id]}", features))
        return entries

    def _fill_text_slots(
        self,
        records: Array,
        keys: Sequence[TokenKey],
        forms: list[str],
        typed: Spellings,
        entries: list[_TextSlot],
    ) -> None:
        """Fill the slots whose candidate is no single lexicon word: the splits in `entries`, and `CUSTOM`."""
        for row, key in enumerate(keys):
            if not isinstance(key, str):
                distance = min(OSA.distance(forms[row], key[1]), MAX_DISTANCE)
                entries.append((row, CUSTOM, key[1], (_KIND_CUSTOM, distance, 0, 0, 0)))
        if entries:
            rows, slots, texts, features = zip(*entries, strict=True)
            edits = describe_edits(typed.select(np.array(rows)), encode_spellings(texts)[0])
            records["slot_features"][rows, slots] = np.hstack([np.array(features, np.uint8), edits])


def build_index(word_lists: Path, directory: Path) -> None:
    """Derive all the arrays that `TokenFeaturizer` maps from the tables in `word_lists`."""
    build_lexicon(word_lists, directory)
    lexicon = Lexicon(directory)
    build_candidate_index(lexicon, directory)


def _classify_characters(form: str) -> int:
    if form.isalpha():
        return 0 if form.isascii() else 1
    return 2 if form.isdigit() else 3 if len(form) == 1 else 4
