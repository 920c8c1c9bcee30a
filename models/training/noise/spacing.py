"""Typos of the space bar: words run together, a word broken apart, and a space one key early or late."""

from functools import lru_cache
from random import Random

from lexmend_models.keyboard import KEYS_ABOVE_SPACE
from lexmend_models.lexicon import Lexicon

_MIN_PART_ZIPF, _FUNCTION_WORD_ZIPF = 3.3, 5.7


class Spacer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._get_boundaries = lru_cache(100_000)(self._list_boundaries)

    def get_break_propensity(self, word: str) -> float:
        """People break a compound at its boundary far more often than a word anywhere else."""
        if len(word) < 3 or not word.isalpha():
            return 0
        return 3 if self._get_boundaries(word) else 1

    def break_word(self, word: str, rng: Random) -> str:
        boundaries = self._get_boundaries(word)
        index = rng.choice(boundaries) if boundaries and rng.random() < 0.9 else rng.randrange(1, len(word))
        return f"{word[:index]} {word[index:]}"

    def is_compound(self, word: str) -> bool:
        return len(word) > 5 and self._lexicon.is_lower_case_word(word) and bool(self._get_boundaries(word))

    def is_written_as_one_word(self, first: str, second: str) -> bool:
        """Return whether people are seen to run the phrase together, as in "everytime" and "setup"."""
        get_zipf = self._lexicon.get_zipf
        if min(get_zipf(first), get_zipf(second)) < 4.3 or len(first + second) < 4:
            return False
        return get_zipf(first + second) >= 2.8 and (len(second) > 2 or second in ("up", "in"))

    def get_merge_propensity(self, first: str, second: str) -> float:
        get_zipf = self._lexicon.get_zipf
        first_zipf, second_zipf = get_zipf(first), get_zipf(second)
        if min(first_zipf, second_zipf) < 2.5:
            return 0
        # Two content words run together are as often a name or a term, such as "filepath".
        return 1 if max(first_zipf, second_zipf) > _FUNCTION_WORD_ZIPF else 0.25

    def merge_words(self, first: str, second: str, rng: Random) -> str:
        is_key_slip = first + second not in self._lexicon.ids and rng.random() < 0.15
        return first + (rng.choice(KEYS_ABOVE_SPACE) if is_key_slip else "") + second

    def _list_boundaries(self, word: str) -> list[int]:
        lexicon = self._lexicon
        return [
            index
            for index in range(2, len(word) - 1)
            if all(
                lexicon.get_zipf(part) >= (_MIN_PART_ZIPF if len(part) > 3 else 4.7 if len(part) > 2 else 5.4)
                for part in (word[:index], word[index:])
            )
        ]


def shift_space(first: str, second: str, rng: Random) -> tuple[str, str]:
    if rng.random() < 0.5:
        return first[:-1], first[-1] + second
    return first + second[0], second[1:]
