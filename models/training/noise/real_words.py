"""Typos that make another real word: homophones, and common words one edit away."""

import json
from functools import lru_cache
from pathlib import Path
from random import Random
from string import ascii_lowercase

from lexmend_models.keyboard import ADJACENT_KEYS
from lexmend_models.lexicon import Lexicon
from lexmend_models.style_variants import is_style_variant

_MIN_ZIPF = 2.6
_HOMOPHONE_WEIGHT, _SOUND_ALIKE_WEIGHT = 14.0, 2.0


class RealWordConfuser:
    def __init__(self, directory: Path, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._homophones: dict[str, list[str]] = json.loads((directory / "homophones.json").read_bytes())
        self._sound_alikes: dict[str, list[str]] = json.loads((directory / "sound_alikes.json").read_bytes())
        self._get_options = lru_cache(100_000)(self._list_options)

    def get_propensity(self, word: str) -> float:
        """Return how likely `word` is to be confused, relative to an ordinary word that can be."""
        if not self._get_options(word):
            return 0
        return 3 if word in self._homophones else 1.5 if word in self._sound_alikes else 1

    def get_homophone_rate(self, word: str) -> float:
        """Return the share of a word's uses in which someone who confuses it types a homophone."""
        if word not in self._homophones:
            return 0
        # "too" is often typed as "to", but few of all the uses of "to" are typed as "too".
        get_zipf = self._lexicon.get_zipf
        frequency_gain = max(map(get_zipf, self._homophones[word])) - get_zipf(word)
        ceiling = 0.012 if get_zipf(word) > 6.8 else 0.15
        return float(min(0.05 * 10 ** (0.8 * frequency_gain) + 0.004, ceiling))

    def draw_homophone(self, word: str, rng: Random) -> str:
        options = self._homophones[word]
        return rng.choices(options, [10 ** (self._lexicon.get_zipf(option) / 2) for option in options])[0]

    def draw_confusion(self, word: str, rng: Random) -> str:
        options = self._get_options(word)
        return rng.choices(list(options), list(options.values()))[0] if options else word

    def _list_options(self, word: str) -> dict[str, float]:
        lexicon = self._lexicon
        if len(word) < 2 or lexicon.get_zipf(word) < _MIN_ZIPF:
            return {}
        weights = _weigh_single_edits(word)
        weights |= dict.fromkeys(self._sound_alikes.get(word, ()), _SOUND_ALIKE_WEIGHT)
        weights |= dict.fromkeys(self._homophones.get(word, ()), _HOMOPHONE_WEIGHT)
        # Keying errors and autocorrection both favour frequent words.
        return {
            typed: weight * 10 ** (lexicon.get_zipf(typed) / 4)
            for typed, weight in weights.items()
            if typed in lexicon.ids
            and typed != word
            and (len(typed) > 1 or typed in "ai")
            and lexicon.get_zipf(typed) >= _MIN_ZIPF
            and lexicon.is_lower_case_word(typed)
            and not is_style_variant(typed, word, lexicon)
        }


def _weigh_single_edits(word: str) -> dict[str, float]:
    weights = {}
    for index in range(len(word) + 1):
        head, tail = word[:index], word[index:]
        position_weight = 1.0 if head else 0.3
        for letter in ascii_lowercase:
            weights[head + letter + tail] = 0.7 * position_weight
            if tail:
                is_near = letter in ADJACENT_KEYS.get(tail[0], "") or {letter, tail[0]} <= set("aeiou")
                weights[head + letter + tail[1:]] = (1.3 if is_near else 0.6) * position_weight
        if tail:
            weights[head + tail[1:]] = 4.0 if len(tail) == 1 else 2.2
            weights[head + tail[1::-1] + tail[2:]] = 3.0
    return weights
