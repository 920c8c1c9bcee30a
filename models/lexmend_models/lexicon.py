"""English words with their frequencies and dictionary levels, word pairs, and confusable words."""

import lzma
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array, Flags, Integers, map_array, save_arrays
from lexmend_models.symbols import encode_symbols, hash_symbols

UNLISTED = 0
"""The id of every form that the lexicon lacks. Its spelling is empty and its values are 0."""
MAX_DICTIONARY_LEVEL = 3
"""Levels are SCOWL's sizes: 1 up to 35, 2 up to 50, 3 up to 70, 4 up to 80 or a technical term, 5 beyond."""
_PAIR_SHIFT = 20


class Lexicon:
    """Arrays are indexed by word id. Ids from 1 to `suggestible_count` are the words offered as repairs.

    `zipfs` holds 10 x Zipf frequency. It is wordfreq's, which counts common misspellings too, so a listed
    word need not be right. `lower_levels` and `name_levels` hold the word's level in lower case and
    capitalised, or 0 where the dictionary lacks it.
    """

    def __init__(self, directory: Path) -> None:
        self.words = (directory / "words.txt").read_text(encoding="ascii").split("\n")
        self.ids = dict(zip(self.words, range(len(self.words)), strict=True))
        self.zipfs, self.lower_levels, self.name_levels, regional, suggestible = map_array(
            directory, "values"
        )
        self.is_regional: Flags = regional > 0
        self.suggestible_count = int(np.count_nonzero(suggestible))
        self._pair_keys, self._pair_zipfs = (
            map_array(directory, "pair_keys"),
            map_array(directory, "pair_zipfs"),
        )
        self._foreign_hashes = map_array(directory, "foreign_hashes")
        self._foreign_zipfs = map_array(directory, "foreign_zipfs")
        self.confusions: dict[str, list[int]] = {}
        """For a word, the ids of the words that it is often typed for."""
        for typed_id, intended_id in map_array(directory, "confusions").tolist():
            self.confusions.setdefault(self.words[typed_id], []).append(intended_id)
        # A memoryview is several times faster than an array for one element.
        self._zipfs: memoryview = self.zipfs.data
        self._lower_levels: memoryview = self.lower_levels.data
        self._name_levels: memoryview = self.name_levels.data

    def get_ids(self, forms: Sequence[str]) -> Integers:
        get_id = self.ids.get
        return np.array([get_id(form, UNLISTED) for form in forms], np.int32)

    def get_suggestible_id(self, form: str) -> int:
        word_id = self.ids.get(form, UNLISTED)
        return word_id if word_id <= self.suggestible_count else UNLISTED

    def get_zipf(self, form: str) -> float:
        """Return log10 of the uses per billion words, or 0 for an unlisted form."""
        return self._zipfs[self.ids.get(form, UNLISTED)] / 10

    def is_lower_case_word(self, form: str) -> bool:
        """Return whether the dictionary has `form` in lower case."""
        return 0 < self._lower_levels[self.ids.get(form, UNLISTED)] <= MAX_DICTIONARY_LEVEL

    def is_dictionary_word(self, form: str) -> bool:
        """Return whether the dictionary has `form`, in lower case or as a name."""
        name_level = self._name_levels[self.ids.get(form, UNLISTED)]
        return 0 < name_level <= MAX_DICTIONARY_LEVEL or self.is_lower_case_word(form)

    def is_mainly_name(self, form: str) -> bool:
        """Return whether a smaller dictionary has `form` as a name than has it in lower case."""
        word_id = self.ids.get(form, UNLISTED)
        return 0 < self._name_levels[word_id] < (self._lower_levels[word_id] or MAX_DICTIONARY_LEVEL + 1)

    def is_term(self, form: str) -> bool:
        """Return whether edited text or the largest dictionaries have `form`, though no ordinary one does."""
        return self._lower_levels[self.ids.get(form, UNLISTED)] == MAX_DICTIONARY_LEVEL + 1

    def get_pair_zipfs(self, first_ids: Integers, second_ids: Integers) -> Array:
        """Return 10 x Zipf frequency of each two-word phrase, or 0."""
        return _look_up_values(self._pair_keys, self._pair_zipfs, _compute_pair_keys(first_ids, second_ids))

    def get_foreign_zipfs(self, symbols: Array) -> Array:
        """Return 10 x each form's highest Zipf frequency in another language, or 0 if English is higher."""
        return _look_up_values(self._foreign_hashes, self._foreign_zipfs, hash_symbols(symbols))


def read_table(path: Path) -> list[list[str]]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [line.split("\t") for line in file.read().split("\n")]


def build_lexicon(word_lists: Path, directory: Path) -> None:
    """Convert the tables in `word_lists` to the files that `Lexicon(directory)` maps."""
    rows = sorted(read_table(word_lists / "lexicon.tsv.xz"), key=lambda row: (row[5] == "0", -int(row[1])))
    words = ["", *(row[0] for row in rows)]
    ids = {word: index for index, word in enumerate(words)}
    (directory / "words.txt").write_text("\n".join(words), encoding="ascii")

    firsts, seconds, pair_zipfs = zip(*read_table(word_lists / "pairs.tsv.xz"), strict=True)
    pair_keys = _compute_pair_keys(
        *(np.array([ids[word] for word in column]) for column in (firsts, seconds))
    )
    foreign_words, foreign_zipfs = zip(*read_table(word_lists / "foreign.tsv.xz"), strict=True)
    foreign_hashes = hash_symbols(encode_symbols(foreign_words))
    pair_order, foreign_order = pair_keys.argsort(kind="stable"), foreign_hashes.argsort(kind="stable")
    confusions = [[ids[word] for word in row] for row in read_table(word_lists / "confusions.tsv.xz")]
    save_arrays(
        directory,
        {
            "values": np.array([[0] * 5, *(list(map(int, row[1:])) for row in rows)], np.uint8).T.copy(),
            "pair_keys": pair_keys[pair_order],
            "pair_zipfs": np.array(list(map(int, pair_zipfs)), np.uint8)[pair_order],
            "foreign_hashes": foreign_hashes[foreign_order],
            "foreign_zipfs": np.array(list(map(int, foreign_zipfs)), np.uint8)[foreign_order],
            "confusions": np.array(confusions, np.int32),
        },
    )


def _compute_pair_keys(first_ids: Integers, second_ids: Integers) -> Integers:
    return first_ids.astype(np.int64) << _PAIR_SHIFT | second_ids


def _look_up_values(sorted_keys: Integers, values: Array, keys: Integers) -> Array:
    indices = sorted_keys.searchsorted(keys) % len(sorted_keys)
    found: Array = values[indices] * (sorted_keys[indices] == keys)
    return found
