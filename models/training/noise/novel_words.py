"""Names, brands and jargon that no lexicon has. They must stay, however near they are to a common word."""

from collections.abc import Callable
from random import Random

import numpy as np

from lexmend_models.lexicon import Lexicon
from training.noise.keying import add_keying_error
from training.noise.misspelling import Misspeller

_PREFIXES = (
    "py",
    "y",
    "i",
    "e",
    "x",
    "g",
    "k",
    "n",
    "lib",
    "open",
    "un",
    "re",
    "de",
    "non",
    "pre",
    "multi",
    "auto",
)
_SUFFIXES = (
    "ly",
    "ify",
    "io",
    "r",
    "js",
    "db",
    "x",
    "z",
    "o",
    "a",
    "ee",
    "ish",
    "er",
    "ize",
    "able",
    "ium",
    "y",
)
_RARE_ZIPF = 3.2


class NovelWords:
    def __init__(self, lexicon: Lexicon, misspeller: Misspeller) -> None:
        self._lexicon, self._misspeller = lexicon, misspeller
        zipfs, lengths = lexicon.zipfs, np.array([len(word) * word.isalpha() for word in lexicon.words])
        is_common_word = (lexicon.lower_levels > 0) & (lexicon.lower_levels <= 2)

        def select(flags: np.ndarray) -> list[str]:
            return [lexicon.words[index] for index in flags.nonzero()[0]]

        self._stems = select(is_common_word & (zipfs >= 36) & (zipfs < 56) & (lengths > 2) & (lengths < 9))
        self._known_names = select(
            (lexicon.name_levels > 0) & ~is_common_word & (zipfs >= 22) & (lengths > 2)
        )
        is_rare = ~is_common_word & (zipfs > 0) & (zipfs < 10 * _RARE_ZIPF) & (lengths > 2) & (lengths < 12)
        self._rare_words = [word for word in select(is_rare) if word not in misspeller.corrections]
        self._short_rare_words = [word for word in self._rare_words if len(word) < 7]

    def is_name(self, word: str) -> bool:
        return word.istitle() and len(word) > 2 and not self._lexicon.is_lower_case_word(word.lower())

    def is_rare_word(self, word: str) -> bool:
        return word.islower() and len(word) > 3 and self._lexicon.get_zipf(word) < _RARE_ZIPF

    def draw_common_word(self, rng: Random) -> str:
        return rng.choice(self._stems)

    def draw_name(self, rng: Random) -> str:
        return self._draw_until_novel(self._draw_name, rng)

    def draw_term(self, rng: Random) -> str:
        return self._draw_until_novel(self._draw_term, rng)

    def _draw_until_novel(self, draw: Callable[[Random], str], rng: Random) -> str:
        """Reject known misspellings."""
        while (word := draw(rng)) in self._lexicon.confusions and not self._lexicon.is_dictionary_word(word):
            pass
        return word

    def _draw_name(self, rng: Random) -> str:
        kind = rng.random()
        if kind < 0.55:
            return rng.choice(self._known_names if kind < 0.25 else self._short_rare_words)
        if kind < 0.62:  # another spelling of a name
            return self._misspeller.misspell(rng.choice(self._known_names), rng)
        return self._draw_term(rng)

    def _draw_term(self, rng: Random) -> str:
        stem, kind = rng.choice(self._stems), rng.random()
        if kind < 0.30:
            return rng.choice(self._rare_words)
        if kind < 0.50:
            return stem + rng.choice(self._stems)
        if kind < 0.62:
            return rng.choice(_PREFIXES) + stem
        if kind < 0.76:
            return (stem.rstrip("er") if rng.random() < 0.4 and len(stem) > 5 else stem) + rng.choice(
                _SUFFIXES
            )
        if kind < 0.83:  # a brand that respells a word
            return (self._misspeller.misspell if rng.random() < 0.7 else add_keying_error)(stem, rng)
        first, second = rng.choice(self._rare_words), rng.choice(self._rare_words)
        return first[: rng.randint(2, 5)] + second[-rng.randint(2, 5) :]

    def derive_word(self, word: str, rng: Random) -> str:
        """Return a clipped or affixed form that fits where `word` stood."""
        kind = rng.random()
        if kind < 0.3 and len(word) > 6:
            return word[: rng.randint(3, len(word) - 4)]
        if kind < 0.38 and len(word) > 6:
            return (
                word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")[: rng.randint(2, 3)]
            )
        if kind < 0.65:
            return (
                rng.choice(("un", "re", "de", "non", "pre", "multi", "auto", "sub", "over", "anti", "co"))
                + word
            )
        return rng.choice(self._stems) + word
