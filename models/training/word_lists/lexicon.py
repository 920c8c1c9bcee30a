"""Merges wordfreq, SCOWL and the terms of edited text into the lexicon."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from training.word_lists.frequencies import compute_zipf, quantize_zipf
from training.word_lists.scowl import Dictionary
from training.word_lists.spelling_rules import SpellingRules
from training.word_lists.usage import WordUsage

TERM_LEVEL = 4
"""The level of a term: a word that edited text uses and no ordinary dictionary has."""

MIN_TERM_DOCUMENTS = 5
MIN_TERM_LENGTH = 3
MIN_LOWER_CASE_SHARE = 0.1
MAX_ESTIMATED_ZIPF = 2.0

MIN_TWO_LETTER_ZIPF = 4.5
MIN_LONG_WORD_LENGTH = 9
MIN_UNLISTED_SHORT_WORD_ZIPF = 2.5
MIN_UNLISTED_LONG_WORD_ZIPF = 1.6


class Entry(NamedTuple):
    """One row of the lexicon. A level of 0 means that the word is not listed in that case."""

    word: str
    quantized_zipf: int
    lower_level: int
    capitalized_level: int
    is_regional: bool
    is_suggestible: bool


@dataclass(frozen=True)
class LexiconBuilder:
    """Assigns each word its frequency, its levels, and whether it may be offered as a repair."""

    zipfs: Mapping[str, float]
    dictionary: Dictionary
    usage: WordUsage
    rules: SpellingRules

    def build_entries(self) -> list[Entry]:
        """Return the words of wordfreq, SCOWL up to TERM_LEVEL, and the terms, in alphabetical order."""
        words = set(self.zipfs)
        for levels in (self.dictionary.lower_levels, self.dictionary.capitalized_levels):
            words.update(word for word, level in levels.items() if level <= TERM_LEVEL)
        for counts in (self.usage.lower_counts, self.usage.capitalized_counts):
            words.update(word for word in counts if self.usage.count_documents(word) >= MIN_TERM_DOCUMENTS)
        entries = map(self._build_entry, sorted(words))
        return [entry for entry in entries if entry.word in self.zipfs or _has_term_level(entry)]

    def _build_entry(self, word: str) -> Entry:
        lower_level = self.dictionary.lower_levels.get(word, 0)
        capitalized_level = self.dictionary.capitalized_levels.get(word, 0)
        is_misspelling = self.rules.is_misspelling(word)
        if self.rules.is_known_misspelling(word):
            lower_level = capitalized_level = 0

        is_lower_term = not is_misspelling and self._is_lower_case_term(word)
        is_capitalized_term = not is_misspelling and self._is_capitalized_term(word)
        if is_lower_term:
            lower_level = min(lower_level or TERM_LEVEL, TERM_LEVEL)
        if is_capitalized_term:
            capitalized_level = min(capitalized_level or TERM_LEVEL, TERM_LEVEL)

        is_term = is_lower_term or is_capitalized_term
        is_listed = lower_level + capitalized_level > 0
        zipf = self.zipfs.get(word) or (self._estimate_zipf(word) if is_term else 0)
        return Entry(
            word,
            quantize_zipf(zipf),
            lower_level,
            capitalized_level,
            is_regional=is_listed and word in self.dictionary.regional_words,
            is_suggestible=not is_misspelling and self._is_suggestible(word, is_term, is_listed),
        )

    def _has_term_usage(self, word: str) -> bool:
        return len(word) >= MIN_TERM_LENGTH and self.usage.count_documents(word) >= MIN_TERM_DOCUMENTS

    def _is_lower_case_term(self, word: str) -> bool:
        if not self._has_term_usage(word):
            return False
        count = self.usage.lower_counts[word]
        share = count / self.usage.count_documents(word)
        is_used = share >= 0.5 or (count >= MIN_TERM_DOCUMENTS and share >= MIN_LOWER_CASE_SHARE)
        return is_used and not self.rules.is_typo_in_corpus(word, self.usage.lower_counts)

    def _is_capitalized_term(self, word: str) -> bool:
        """Standard words are excluded, since any word is capitalised in a title or to start a sentence."""
        return (
            self._has_term_usage(word)
            and self.usage.capitalized_counts[word] > self.usage.lower_counts[word]
            and not self.dictionary.is_standard(word)
            and not self.rules.is_typo_in_corpus(word, self.usage.capitalized_counts)
        )

    def _estimate_zipf(self, word: str) -> float:
        return min(compute_zipf(self.usage.count_documents(word), self.usage.token_count), MAX_ESTIMATED_ZIPF)

    def _is_suggestible(self, word: str, is_term: bool, is_listed: bool) -> bool:
        zipf = self.zipfs.get(word, 0)
        if len(word) <= 2:
            return word in ("a", "i") or (len(word) == 2 and zipf >= MIN_TWO_LETTER_ZIPF)
        if self.dictionary.is_standard(word):
            return not self._is_unused_plural(word)
        if is_term:
            return zipf > 0 or not self.rules.is_concatenation(word)
        min_zipf = (
            MIN_UNLISTED_LONG_WORD_ZIPF if len(word) >= MIN_LONG_WORD_LENGTH else MIN_UNLISTED_SHORT_WORD_ZIPF
        )
        is_used = zipf >= min_zipf or (is_listed and zipf > 0)
        return is_used and not self.rules.is_typo_in_wordfreq(word)

    def _is_unused_plural(self, word: str) -> bool:
        """SCOWL inflects every noun and verb, which gives forms such as "magnanimousnesses"."""
        if word in self.zipfs or self.usage.count_documents(word):
            return False
        stems = (word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
        return word.endswith("s") and any(
            stem != word and self.dictionary.is_standard(stem) for stem in stems
        )


def _has_term_level(entry: Entry) -> bool:
    return any(0 < level <= TERM_LEVEL for level in (entry.lower_level, entry.capitalized_level))
