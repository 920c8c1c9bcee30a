"""Rules that recognise misspellings among the words of wordfreq, SCOWL's rare levels and the corpus."""

import re
from collections.abc import Iterator, Mapping, Set

from training.word_lists.frequencies import compute_zipf
from training.word_lists.neighbors import NeighborIndex
from training.word_lists.pairs import PairZipfs
from training.word_lists.scowl import Dictionary
from training.word_lists.usage import WordUsage

MIN_NEIGHBOR_ZIPF = 2.3
MIN_NEIGHBOR_DOCUMENTS = 100
MIN_CONTRACTION_ZIPF = 3.0

TYPO_RATIO = 200
UNATTESTED_TYPO_RATIO = 20
"""The factor by which a neighbour's documents must exceed a word's, if wordfreq has the word, or lacks it."""

MIN_COMMON_ZIPF = 2.5
COMMON_TYPO_MARGIN = 2.0
RARE_TYPO_MARGIN = 1.0
"""The zipf by which a neighbour must exceed a word that is common, or rare, to explain it as a typo."""

EDITED_PHRASE_MARGIN = 1.7
"""The zipf by which a phrase must exceed edited text's use of its run-together form."""

MIN_PHRASE_ZIPF = 3.0
MIN_HOMOGRAPH_DOCUMENTS = 10
MIN_COMPONENT_LENGTH = 3
MIN_COMPONENT_ZIPF = 3.8

_CONTRACTION_ENDINGS = ("all", "d", "ll", "m", "re", "s", "t", "ve")
_TRIPLE_LETTER = re.compile(r"(.)\1\1")


class SpellingRules:
    """Judges lower-cased words by their frequencies, and those of their neighbours and phrases."""

    def __init__(
        self,
        zipfs: Mapping[str, float],
        dictionary: Dictionary,
        known_misspellings: Set[str],
        usage: WordUsage,
        pair_zipfs: PairZipfs,
    ) -> None:
        self._zipfs = zipfs
        self._dictionary = dictionary
        self._known_misspellings = known_misspellings
        self._usage = usage
        self._neighbors = NeighborIndex(
            {word for word, zipf in zipfs.items() if zipf >= MIN_NEIGHBOR_ZIPF}
            | {
                word
                for word, count in (usage.lower_counts + usage.capitalized_counts).items()
                if count >= MIN_NEIGHBOR_DOCUMENTS
            }
        )

        self._broken_contractions = set(_break_contractions(zipfs))
        self._phrase_zipfs: dict[str, float] = {}
        for (first, second), zipf in pair_zipfs.items():
            if zipf >= MIN_PHRASE_ZIPF:
                self._phrase_zipfs[first + second] = max(zipf, self._phrase_zipfs.get(first + second, 0))

    def is_known_misspelling(self, word: str) -> bool:
        """Return whether a published list has `word` and no ordinary dictionary does."""
        return word in self._known_misspellings and not self._dictionary.is_standard(word)

    def is_misspelling(self, word: str) -> bool:
        """Return whether `word` is a known misspelling, a broken contraction, stretched or run together."""
        if word in self._broken_contractions:
            return not self._is_contraction_homograph(word)
        if self._dictionary.is_standard(word):
            return False
        return word in self._known_misspellings or bool(_TRIPLE_LETTER.search(word)) or self._is_phrase(word)

    def is_typo_in_corpus(self, word: str, document_counts: Mapping[str, int]) -> bool:
        """Return whether a neighbour of `word` is frequent enough in `document_counts` to explain its use."""
        ratio = TYPO_RATIO if word in self._zipfs else UNATTESTED_TYPO_RATIO
        threshold = ratio * document_counts.get(word, 0)
        return any(
            document_counts.get(other, 0) >= threshold for other in self._neighbors.find_neighbors(word)
        )

    def is_typo_in_wordfreq(self, word: str) -> bool:
        """Return whether a neighbour of `word` is frequent enough in wordfreq to explain its use."""
        zipf = self._zipfs.get(word, 0)
        threshold = zipf + (COMMON_TYPO_MARGIN if zipf >= MIN_COMMON_ZIPF else RARE_TYPO_MARGIN)
        return any(self._zipfs.get(other, 0) >= threshold for other in self._neighbors.find_neighbors(word))

    def is_concatenation(self, word: str) -> bool:
        """Return whether `word` consists of two common words, as identifiers and lost spaces do."""
        return any(
            min(self._zipfs.get(word[:index], 0), self._zipfs.get(word[index:], 0)) >= MIN_COMPONENT_ZIPF
            for index in range(MIN_COMPONENT_LENGTH, len(word) - MIN_COMPONENT_LENGTH + 1)
        )

    def _is_contraction_homograph(self, word: str) -> bool:
        """Accept "cant", "its" and "were". Reject "whats", which SCOWL lists as a plural."""
        if word.endswith("s"):
            contraction_zipf = self._zipfs.get(f"{word[:-1]}'s", 0)
            if contraction_zipf - self._zipfs.get(word, 0) >= RARE_TYPO_MARGIN:
                return False
        is_listed = self._dictionary.lower_levels.get(word) in (1, 2)
        return is_listed and self._usage.lower_counts[word] >= MIN_HOMOGRAPH_DOCUMENTS

    def _is_phrase(self, word: str) -> bool:
        phrase_zipf = self._phrase_zipfs.get(word, 0)
        if phrase_zipf <= self._zipfs.get(word, 0):
            return False
        document_count = self._usage.count_documents(word)
        if not document_count:
            return True
        return phrase_zipf - compute_zipf(document_count, self._usage.token_count) >= EDITED_PHRASE_MARGIN


def _break_contractions(zipfs: Mapping[str, float]) -> Iterator[str]:
    """Yield common contractions without their apostrophe, and their fragments, such as "didn" and "ve"."""
    for word, zipf in zipfs.items():
        stem, _, ending = word.partition("'")
        if ending in _CONTRACTION_ENDINGS and zipf >= MIN_CONTRACTION_ZIPF:
            yield stem + ending
            yield stem if ending == "t" else ending
