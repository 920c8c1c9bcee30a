"""A text prepared once for all rules, and patterns that run only if the text has one of their keywords."""

import re
from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase

_TO_LOWERCASE = str.maketrans(ascii_uppercase + "’", ascii_lowercase + "'")
_LETTERS_ONLY = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))


class ScannedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lowercase = text.lower() if text.isascii() else text.translate(_TO_LOWERCASE)
        """With straight apostrophes, and the offsets of `text`. It is faster to search than IGNORECASE."""
        self.forms = set(self.lowercase.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split())
        """The runs of ASCII letters in `lowercase`."""

    def has_any(self, forms: frozenset[str]) -> bool:
        return not forms.isdisjoint(self.forms)


class KeywordPattern:
    """A verbose pattern for lower-case text: `before`, one of the space-separated `keywords`, `after`.

    If the keywords are common, `requires` lists words of which every match contains one too.
    """

    def __init__(self, keywords: str, after: str = "", *, before: str = "", requires: str = "") -> None:
        self.keywords = create_word_set(keywords)
        self.required_words = create_word_set(requires) or self.keywords
        if before:
            head = rf"\b(?:{before})(?:{join_alternatives(self.keywords)})"
        else:  # `re` skips ahead to a keyword's first letter only if no assertion precedes it
            head = join_alternatives(rf"{keyword}(?<!\w{keyword})" for keyword in self.keywords)
        self.pattern = re.compile(rf"(?:{head})\b(?:{after})", re.VERBOSE | re.MULTILINE)


class KeywordIndex:
    """Runs only those of `patterns` whose keyword a text has, which on plain prose is few or none."""

    def __init__(self, *patterns: KeywordPattern) -> None:
        self._patterns: dict[str, list[KeywordPattern]] = {}
        for pattern in patterns:
            for keyword in pattern.keywords:
                self._patterns.setdefault(keyword, []).append(pattern)
        self._keywords = frozenset(self._patterns)

    def select_patterns(self, scanned: ScannedText) -> set[KeywordPattern]:
        """Return the patterns whose keyword and required word `scanned` contains."""
        return {
            pattern
            for keyword in self._keywords & scanned.forms
            for pattern in self._patterns[keyword]
            if not pattern.required_words.isdisjoint(scanned.forms)
        }

    def find_matches(self, scanned: ScannedText) -> list[re.Match[str]]:
        """Return the matches in `scanned.lowercase`, in no particular order."""
        patterns = self.select_patterns(scanned)
        return [match for pattern in patterns for match in pattern.pattern.finditer(scanned.lowercase)]


def create_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def join_alternatives(words: Iterable[str]) -> str:
    return "|".join(sorted(words))
