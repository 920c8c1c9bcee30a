"""Approximate counts of words, bigrams and trigrams in the training corpus, in a lossy hash table.

A bucket has four 16-bit entries: a 12-bit fingerprint and a 4-bit level, which is about log2 of the count.
"""

from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array, Integers, map_array
from lexmend_models.lexicon import Lexicon

NGRAM_TABLE = "ngram_table"
BUCKET_SIZE, MAX_LEVEL = 4, 15
# A term is a suggestible word's id plus `FIRST_WORD_TERM`, or one of these classes, or a punctuation mark.
ABSENT, BOUNDARY, RARE_WORD, NUMBER, SYMBOL = range(5)
_PUNCTUATION = (*".,?!:;-()\"'$%/&", "'s")
FIRST_WORD_TERM = 32
_TERM_OF_FORM = {form: term for term, form in enumerate(_PUNCTUATION, SYMBOL + 1)}
_TERM_OF_FORM |= {"\n": BOUNDARY, "“": _TERM_OF_FORM['"'], "”": _TERM_OF_FORM['"']}
_TERM_BITS = 20
_REPEAT_IN_BUCKET = np.uint64(0x0001_0001_0001_0001)


def get_term(form: str, lexicon: Lexicon) -> int:
    if word_id := lexicon.get_suggestible_id(form):
        return FIRST_WORD_TERM + word_id
    return _TERM_OF_FORM.get(form) or (
        NUMBER if form[0].isdigit() else RARE_WORD if form[-1].isalnum() else SYMBOL
    )


def pack_ngrams(first: Integers | int, second: Integers | int, third: Integers) -> Integers:
    """Return one int64 key for each n-gram. A bigram's `first` is `ABSENT`, as is a word's `second`."""
    keys: Integers = (np.asarray(first, np.int64) << _TERM_BITS | second) << _TERM_BITS | third
    return keys


def hash_ngrams(keys: Integers, bucket_count: int) -> tuple[Integers, Array]:
    """Return each key's bucket, and its fingerprint in the high 12 of 16 bits."""
    mixed = keys.view(np.uint64) * 0x9E3779B97F4A7C15
    mixed ^= mixed >> 29
    mixed *= 0xBF58476D1CE4E5B9
    buckets = (mixed >> 32) * bucket_count >> 32
    return buckets.view(np.int64), (mixed >> 16).astype(np.uint16) & 0xFFF0


class NgramTable:
    def __init__(self, directory: Path) -> None:
        self._buckets = map_array(directory, NGRAM_TABLE).view(np.uint64).ravel()

    def get_levels(self, keys: Integers) -> Array:
        """Return a level from 1 to `MAX_LEVEL` for each key, or 0 if the corpus has it too seldom."""
        buckets, fingerprints = hash_ngrams(keys, len(self._buckets))
        # The exclusive or leaves only the level in an entry whose fingerprint matches.
        entries = (self._buckets.take(buckets) ^ fingerprints * _REPEAT_IN_BUCKET).view(np.uint16)
        entries = np.minimum(entries[::2], entries[1::2])
        levels: Array = np.minimum(entries[::2], entries[1::2])
        return levels * (levels <= MAX_LEVEL)
