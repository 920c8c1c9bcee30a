"""Reads SCOWL, whose files are named `SPELLING-CATEGORY.SIZE`: the larger the size, the rarer the words."""

import bisect
from dataclasses import dataclass
from pathlib import Path

from training.word_lists.words import is_word

LEVEL_SIZE_LIMITS = (35, 50, 70, 80)
"""The largest SCOWL size of levels 1 to 4. Larger sizes are level 5, and level 0 means absent."""

MAX_STANDARD_LEVEL = 3
"""The last level that ordinary dictionaries cover."""

_COMMON_SPELLINGS = ("english", "special")
_REGIONAL_SPELLINGS = ("american", "australian", "british", "british_z", "canadian")


@dataclass(frozen=True)
class Dictionary:
    """Levels by lower-cased word, for entries in lower case and for entries with a capital letter."""

    lower_levels: dict[str, int]
    capitalized_levels: dict[str, int]
    regional_words: set[str]
    variant_words: set[str]
    """Spellings that are accepted, but that no region prefers."""

    def is_standard(self, word: str) -> bool:
        """Return whether an ordinary dictionary has `word`, in any case."""
        levels = (self.lower_levels.get(word, 0), self.capitalized_levels.get(word, 0))
        return any(0 < level <= MAX_STANDARD_LEVEL for level in levels)


def read_scowl(scowl_directory: Path) -> Dictionary:
    """Read the lists in `scowl_directory`, except those of seldom-used variants.

    A word is regional if it is the preferred spelling of a region, and the lists that all regions share have
    it only at a rarer level, or not at all. Capitalised entries do not count: most are local place names.
    """
    lower_levels: dict[str, int] = {}
    capitalized_levels: dict[str, int] = {}
    common_levels: dict[str, int] = {}
    regional_levels: dict[str, int] = {}
    for path in scowl_directory.iterdir():
        spelling = path.name.partition("-")[0]
        if spelling == "variant_3":
            continue
        level = bisect.bisect_left(LEVEL_SIZE_LIMITS, int(path.suffix[1:])) + 1
        for entry in path.read_text(encoding="utf-8").split():
            if not is_word(word := entry.lower()):
                continue
            _record_level(lower_levels if entry == word else capitalized_levels, word, level)
            if spelling in _COMMON_SPELLINGS:
                _record_level(common_levels, word, level)
            elif spelling in _REGIONAL_SPELLINGS and entry == word:
                _record_level(regional_levels, word, level)
    regional_words = {
        word for word, level in regional_levels.items() if level < common_levels.get(word, level + 1)
    }
    variant_words = {
        word
        for word, level in lower_levels.items()
        if word not in regional_levels and level < common_levels.get(word, level + 1)
    }
    return Dictionary(lower_levels, capitalized_levels, regional_words, variant_words)


def _record_level(levels: dict[str, int], word: str, level: int) -> None:
    levels[word] = min(levels.get(word, level), level)
