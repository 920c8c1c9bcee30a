"""Finds the words that are one edit from a string."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA


class NeighborIndex:
    """A symmetric-delete index. An edit is an insertion, a deletion, a substitution or a transposition."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words_by_key: defaultdict[str, list[str]] = defaultdict(list)
        for word in words:
            for key in _generate_keys(word):
                self._words_by_key[key].append(word)

    def find_neighbors(self, text: str) -> set[str]:
        candidates = {word for key in _generate_keys(text) for word in self._words_by_key.get(key, ())}
        return {word for word in candidates if OSA.distance(text, word) == 1}


def _generate_keys(word: str) -> list[str]:
    """Return `word` and each result of deleting one of its characters."""
    return [word[:index] + word[index + 1 :] for index in range(len(word) + 1)]
