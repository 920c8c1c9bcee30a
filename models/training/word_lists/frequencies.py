"""Word frequencies from wordfreq, on the Zipf scale: log10 of the occurrences per billion words."""

import math
from collections.abc import Mapping

from wordfreq import get_frequency_list

from training.word_lists.words import is_word

FOREIGN_LANGUAGES = "de es fr it pt nl pl sv da nb fi tr id ro cs hu ca vi fil lt lv sk sl sh"
MIN_FOREIGN_ZIPF = 3.3


def compute_zipf(count: float, total_count: float) -> float:
    return math.log10(count / total_count) + 9


def quantize_zipf(zipf: float) -> int:
    """Convert `zipf` to the integer that the tables store."""
    return round(zipf * 10)


def load_english_zipfs() -> dict[str, float]:
    return {word: zipf for word, zipf in _load_zipfs("en", "large").items() if is_word(word)}


def find_foreign_words(english_zipfs: Mapping[str, float]) -> dict[str, float]:
    """Return the highest zipf of each word that is frequent in another language, and rarer in English."""
    foreign_zipfs: dict[str, float] = {}
    for language in FOREIGN_LANGUAGES.split():
        for word, zipf in _load_zipfs(language, "small").items():
            if zipf >= MIN_FOREIGN_ZIPF and word.isalpha() and zipf > english_zipfs.get(word, 0):
                foreign_zipfs[word] = max(foreign_zipfs.get(word, 0), zipf)
    return foreign_zipfs


def _load_zipfs(language: str, wordlist: str) -> dict[str, float]:
    bands = get_frequency_list(language, wordlist)
    return {word: 9 - centibels / 100 for centibels, words in enumerate(bands) for word in words}
