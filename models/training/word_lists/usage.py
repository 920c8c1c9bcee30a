"""Counts words and word pairs in the corpus. The counts of each source are cached."""

import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from training.corpus import shards
from training.corpus.repositories import MissingInputError
from training.word_lists.files import write_atomically
from training.word_lists.words import is_word

MAX_PAIR_DOCUMENTS = 100_000
"""The number of documents of each source whose pairs are counted."""

_TOTAL_KEY = ""
"""Holds the number of tokens among the counts of a source."""


@dataclass(frozen=True)
class WordUsage:
    """For each lower-cased word, the number of documents that have it in lower case, and with a capital."""

    lower_counts: Counter[str]
    capitalized_counts: Counter[str]
    token_count: int

    def count_documents(self, word: str) -> int:
        return self.lower_counts[word] + self.capitalized_counts[word]


@dataclass(frozen=True)
class PairUsage:
    """The occurrences of adjacent lower-cased words."""

    counts: dict[tuple[str, str], int]
    token_count: int


def measure_word_usage(
    corpus_directory: Path, source_names: Iterable[str], cache_directory: Path
) -> WordUsage:
    counts = _sum_counts(_count_forms, corpus_directory, source_names, cache_directory / "words")
    usage = WordUsage(Counter(), Counter(), counts.pop(_TOTAL_KEY, 0))
    for form, count in counts.items():
        (usage.lower_counts if form.islower() else usage.capitalized_counts)[form.lower()] += count
    return usage


def measure_pair_usage(
    corpus_directory: Path, source_names: Iterable[str], cache_directory: Path
) -> PairUsage:
    counts = _sum_counts(_count_pairs, corpus_directory, source_names, cache_directory / "pairs")
    token_count = counts.pop(_TOTAL_KEY, 0)
    pair_counts = {}
    for pair, count in counts.items():
        first, second = pair.split()
        pair_counts[first, second] = count
    return PairUsage(pair_counts, token_count)


def _split_tokens(document: str) -> list[str]:
    """Split at spaces and around clause punctuation. Paths, URLs and hyphenated words stay whole."""
    text = shards.remove_protected(document + " ").replace("’", "'").replace(shards.LINE_BREAK, " . ")
    for punctuation in (". ", ": ", *',;()"?!“”'):
        text = text.replace(punctuation, " . ")
    return text.split()


def _count_forms(documents: Iterable[str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    token_count = 0
    for tokens in map(_split_tokens, documents):
        counts.update(set(tokens))
        token_count += len(tokens) - tokens.count(".")
    return {form: count for form, count in counts.items() if is_word(form.lower())} | {
        _TOTAL_KEY: token_count
    }


def _count_pairs(documents: Iterable[str]) -> dict[str, int]:
    counts: Counter[tuple[str, str]] = Counter()
    token_count = 0
    for document in itertools.islice(documents, MAX_PAIR_DOCUMENTS):
        tokens = _split_tokens(document.lower())
        counts.update(itertools.pairwise(tokens))
        token_count += len(tokens) - tokens.count(".")
    repeated = {
        " ".join(pair): count for pair, count in counts.items() if count > 1 and all(map(is_word, pair))
    }
    return repeated | {_TOTAL_KEY: token_count}


def _sum_counts(
    count_documents: Callable[[Iterable[str]], dict[str, int]],
    corpus_directory: Path,
    source_names: Iterable[str],
    cache_directory: Path,
) -> Counter[str]:
    cache_directory.mkdir(parents=True, exist_ok=True)
    total_counts: Counter[str] = Counter()
    for name in source_names:
        if not shards.is_source_complete(corpus_directory, name):
            raise MissingInputError(f"the corpus at {corpus_directory} lacks source {name}")
        # The size in the file name invalidates the counts of a source that was rebuilt with other text.
        size_bytes = sum(path.stat().st_size for path in shards.list_shards(corpus_directory, name))
        cache_path = cache_directory / f"{name}-{size_bytes}.json"
        if not cache_path.exists():
            counts = count_documents(shards.read_documents(corpus_directory, name))
            write_atomically(cache_path, json.dumps(counts, sort_keys=True).encode())
        total_counts.update(json.loads(cache_path.read_bytes()))
    return total_counts
