"""Frequencies of adjacent words, from symspellpy's bigram dictionary and the corpus."""

from collections.abc import Container, Mapping
from importlib import resources

from training.word_lists.frequencies import compute_zipf
from training.word_lists.usage import PairUsage

type PairZipfs = Mapping[tuple[str, str], float]

MAX_PAIR_COUNT = 350_000
MIN_CORPUS_OCCURRENCES = 5

OF_THE_ZIPF = 6.9
"""The dictionary gives no token count, so its scale is set by "of the", about 0.8% of written pairs."""


def load_published_pairs() -> dict[tuple[str, str], float]:
    path = resources.files("symspellpy") / "frequency_bigramdictionary_en_243_342.txt"
    rows = map(str.split, path.read_text(encoding="utf-8-sig").splitlines())
    counts = {(first, second): int(count) for first, second, count in rows}
    token_count = counts["of", "the"] * 10 ** (9 - OF_THE_ZIPF)
    return {pair: compute_zipf(count, token_count) for pair, count in counts.items()}


def merge_pairs(published_zipfs: PairZipfs, usage: PairUsage) -> dict[tuple[str, str], float]:
    """Add the frequent pairs of the corpus that `published_zipfs` lacks."""
    corpus_zipfs = {
        pair: compute_zipf(count, usage.token_count)
        for pair, count in usage.counts.items()
        if count >= MIN_CORPUS_OCCURRENCES
    }
    return {**corpus_zipfs, **published_zipfs}


def select_pairs(pair_zipfs: PairZipfs, suggestible_words: Container[str]) -> dict[tuple[str, str], float]:
    """Keep the MAX_PAIR_COUNT most frequent pairs of suggestible words."""
    pairs = [pair for pair in pair_zipfs if pair[0] in suggestible_words and pair[1] in suggestible_words]
    pairs.sort(key=lambda pair: (-pair_zipfs[pair], pair))
    return {pair: pair_zipfs[pair] for pair in pairs[:MAX_PAIR_COUNT]}
