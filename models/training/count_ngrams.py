"""Counts the corpus's n-grams, less those of the documents that the rankers are trained on."""

import bz2
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array, Integers
from lexmend_models.lexicon import Lexicon
from lexmend_models.ngrams import ABSENT, BUCKET_SIZE, MAX_LEVEL, get_term, hash_ngrams, pack_ngrams
from lexmend_models.tokenization import get_form, split_tokens
from training.corpus.shards import LINE_BREAK, replace_protected
from training.parallel import map_in_parallel
from training.segments import get_source_name, is_held_out

_MIN_COUNTS = (2, 2, 3)
"""For words, bigrams and trigrams."""
_LOAD_FACTOR = 0.8
_LEVEL_BOUNDS = np.array([2, 3, 4, 6, 10, 18, 35, 75, 170, 400, 1e3, 3e3, 1e4, 4e4, 2e5])
assert len(_LEVEL_BOUNDS) == MAX_LEVEL


def build_ngram_table(corpus_directory: Path, index_directory: Path, worker_count: int) -> Array:
    paths = sorted(corpus_directory.glob("*.bz2"))
    terms = np.concatenate(map_in_parallel(partial(_read_terms, index_directory), paths, worker_count))
    keys, counts = map(np.concatenate, zip(*_count_ngrams(terms), strict=True))
    return fill_buckets(keys, counts)


def fill_buckets(keys: Integers, counts: Integers) -> Array:
    """Return the hash table. A bucket that overflows keeps its most frequent n-grams."""
    bucket_count = int(len(keys) / BUCKET_SIZE / _LOAD_FACTOR) + 1
    buckets, fingerprints = hash_ngrams(keys, bucket_count)
    levels = np.digitize(counts, _LEVEL_BOUNDS)
    order = np.argsort(buckets * 16 + (MAX_LEVEL - levels), kind="stable")
    ranks = np.arange(len(order)) - buckets[order].searchsorted(buckets[order])
    order, ranks = order[ranks < BUCKET_SIZE], ranks[ranks < BUCKET_SIZE]
    table = np.zeros((bucket_count, BUCKET_SIZE), np.uint16)
    table[buckets[order], ranks] = fingerprints[order] | levels[order]
    return table


def _count_ngrams(terms: Integers) -> Iterator[tuple[Integers, Integers]]:
    for order, min_count in enumerate(_MIN_COUNTS, 1):
        keys = pack_ngrams(
            terms[:-2] if order > 2 else ABSENT, terms[1:-1] if order > 1 else ABSENT, terms[2:]
        )
        keys = keys.astype(np.int64, copy=False)
        keys.sort()
        starts = np.concatenate([[0], (keys[1:] != keys[:-1]).nonzero()[0] + 1])
        counts = np.diff(starts, append=len(keys))
        yield keys[starts[counts >= min_count]], counts[counts >= min_count]


def _read_terms(index_directory: Path, path: Path) -> Integers:
    source, documents = get_source_name(path), bz2.decompress(path.read_bytes()).decode().split("\n")
    text = "\n".join(document for index, document in enumerate(documents) if not is_held_out(source, index))
    tokens = split_tokens(replace_protected(text, " xqxq ").replace(LINE_BREAK, "\n"))  # code is a rare word
    lexicon = _load_lexicon(index_directory)
    terms = {token: get_term(get_form(token), lexicon) for token in set(tokens)}
    return np.fromiter(map(terms.__getitem__, tokens), np.int32, len(tokens))


_load_lexicon = cache(Lexicon)
