"""The text under analysis and its word list: the input of every detection rule."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from lexmend.obfuscation.characters import find_native_scripts
from lexmend.protection.lexicon import Lexicon

FUNCTION_WORD_ZIPF = 5.5
COMMON_WORD_ZIPF = 4.5
NAME_ZIPF = 3.0

_MIN_ZIPF_BY_LENGTH = {1: 7.0, 2: 4.0, 3: 3.0}  # most short letter sequences are listed as something
_ALPHANUMERIC_RUN = re.compile(r"[^\W_]+")
_APOSTROPHE_SUFFIX = re.compile(r"'(?:s|d|ll|m|re|ve)$")


class WordSet(Protocol):
    def __contains__(self, form: str, /) -> bool: ...


@dataclass(frozen=True)
class Context:
    text: str
    lexicon: Lexicon
    vocabulary: WordSet
    """The operator's own words, in lower case."""

    @cached_property
    def native_scripts(self) -> frozenset[str]:
        return find_native_scripts(self.text)

    def get_zipf(self, word: str) -> float:
        return self.lexicon.get_zipf(_to_form(word))

    def is_known_word(self, word: str, min_zipf: float = NAME_ZIPF) -> bool:
        """Whether `word` is in the vocabulary or the dictionary, or has a frequency >= `min_zipf`."""
        form = _to_form(word)
        if form in self.vocabulary:
            return True
        zipf = self.lexicon.get_zipf(form)
        if zipf < _MIN_ZIPF_BY_LENGTH.get(len(form), 0):
            return False
        return zipf >= min_zipf or self.lexicon.is_dictionary_word(form)

    def is_listed_as_typed(self, start: int, end: int) -> bool:
        """Whether the vocabulary has `text[start:end]`, whole or split at its punctuation as an entry is."""
        form = self.text[start:end].lower()
        parts = _ALPHANUMERIC_RUN.findall(form)
        return form in self.vocabulary or (bool(parts) and all(part in self.vocabulary for part in parts))

    def has_nearby(self, pattern: re.Pattern[str], start: int, end: int, distance: int) -> bool:
        """Whether `pattern` matches within `distance` characters before `start` or after `end`."""
        return bool(
            pattern.search(self.text, max(start - distance, 0), start)
            or pattern.search(self.text, end, end + distance)
        )


def _to_form(word: str) -> str:
    form = word.lower().replace("’", "'")
    return _APOSTROPHE_SUFFIX.sub("", form) if "'" in form else form
