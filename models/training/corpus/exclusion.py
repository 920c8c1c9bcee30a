"""Recognises documents that overlap an evaluation set."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

PREFIX_LENGTH = 50
MIN_PREFIX_LENGTH = 8
NGRAM_LENGTH = 10

_WORD = re.compile(r"\w+")


class ExclusionIndex:
    """Matches a document that starts like an excluded text, or shares NGRAM_LENGTH consecutive words with it.

    Both comparisons ignore case, punctuation and spacing.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._prefixes: set[str] = set()
        self._ngram_hashes: set[int] = set()
        for text in texts:
            words = _split_words(text)
            if len(prefix := _get_prefix(words)) >= MIN_PREFIX_LENGTH:
                self._prefixes.add(prefix)
            self._ngram_hashes.update(_hash_ngrams(words))

    @classmethod
    def from_files(cls, paths: Iterable[Path]) -> Self:
        """Index every string value, at any depth, of the JSON Lines files at `paths`."""
        lines = (line for path in paths for line in path.read_bytes().splitlines() if line.strip())
        return cls(text for line in lines for text in _find_strings(json.loads(line)))

    def is_excluded(self, document: str) -> bool:
        words = _split_words(document)
        return _get_prefix(words) in self._prefixes or not self._ngram_hashes.isdisjoint(_hash_ngrams(words))


def _split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _get_prefix(words: list[str]) -> str:
    return " ".join(words[:PREFIX_LENGTH])[:PREFIX_LENGTH]


def _hash_ngrams(words: list[str]) -> Iterator[int]:
    return map(hash, zip(*(words[offset:] for offset in range(NGRAM_LENGTH)), strict=False))


def _find_strings(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case list():
            for item in value:
                yield from _find_strings(item)
        case dict():
            yield from _find_strings(list(value.values()))
