"""Character-level obfuscation. It shares no code or tables with the detector that it tests."""

import random
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

from lexmend_eval.noise.context import NoiseContext
from lexmend_eval.text.spans import Splice

type Transform = Callable[[str, random.Random], str]
"""Maps a run of ASCII letters to its obfuscated form."""

_MIN_LETTER_COUNT = 3
_WORD = re.compile(rf"(\W*)([A-Za-z]{{{_MIN_LETTER_COUNT},}})(\W*)")
_SUBSTITUTION_PROBABILITY = 0.7
_HOMOGLYPHS = {
    "a": "аα", "c": "сϲ", "d": "ԁ", "e": "е", "h": "һհ", "i": "іι", "j": "ј", "n": "ո", "o": "оοօ", "p": "рρ",
    "q": "ԛ", "s": "ѕ", "u": "ս", "v": "ν", "w": "ԝ", "x": "х", "y": "у", "A": "АΑ", "B": "ВΒ", "C": "С",
    "E": "ЕΕ", "H": "НΗ", "K": "КΚ", "M": "МΜ", "N": "Ν", "O": "ОΟ", "P": "РΡ", "T": "ТΤ", "X": "ХΧ",
}  # fmt: skip
_LEETSPEAK = {"a": "4@", "e": "3", "i": "1", "o": "0", "s": "5$", "t": "7"}
_LEETSPEAK |= {letter.upper(): substitutes for letter, substitutes in _LEETSPEAK.items()}
_ZERO_WIDTH_CHARACTERS = "\u200b\u200c\u200d\u2060"
_STYLE_NAMES = (
    "FULLWIDTH LATIN {case} LETTER {letter}",
    "CIRCLED LATIN {case} LETTER {letter}",
    "MATHEMATICAL BOLD {case} {letter}",
    "MATHEMATICAL SANS-SERIF ITALIC {case} {letter}",
    "MATHEMATICAL MONOSPACE {case} {letter}",
)
_STACKING_MARKS = [chr(code_point) for code_point in range(0x300, 0x334)]
_STRIKING_MARK = "\u0336"
_TAG_OFFSET = 0xE0000
_VARIATION_SELECTOR_OFFSET = 0xE0100
_PAYLOAD = "note"


def obfuscate_words(transform: Transform, context: NoiseContext) -> list[Splice]:
    """Transform words of at least three letters; adjacent punctuation and words with digits are unchanged."""
    spans, splices = context.find_words(), []
    for start, end in spans:
        if match := _WORD.fullmatch(context.item.text, start, end):
            prefix, word, suffix = match.groups()
            if (obfuscated := transform(word, context.rng)) != word:
                splices.append(((start, end), prefix + obfuscated + suffix))
    return context.sample_sites(splices, context.get_perturbation_count(len(spans)))


def _substitute_letters(substitutes: Mapping[str, str], word: str, rng: random.Random) -> str:
    """Replace at least one letter if any has a substitute."""
    indices = [index for index, letter in enumerate(word) if letter in substitutes]
    chosen = [index for index in indices if rng.random() < _SUBSTITUTION_PROBABILITY] or indices[:1]
    return "".join(
        rng.choice(substitutes[letter]) if index in chosen else letter for index, letter in enumerate(word)
    )


def _join_letters(separators: str, word: str, rng: random.Random) -> str:
    return rng.choice(separators).join(word)


def _append_payload(word: str, rng: random.Random) -> str:
    offset = rng.choice((_TAG_OFFSET, _VARIATION_SELECTOR_OFFSET))
    return word + "".join(chr(offset + ord(character)) for character in _PAYLOAD)


def _reverse_under_override(word: str, rng: random.Random) -> str:
    """The result is displayed as `word`."""
    return f"\u202e{word[::-1]}\u202c"


def _apply_style(word: str, rng: random.Random) -> str:
    style_name = rng.choice(_STYLE_NAMES)
    return "".join(
        unicodedata.lookup(style_name.format(case="CAPITAL" if letter.isupper() else "SMALL", letter=letter))
        for letter in word
    )


def _add_marks(word: str, rng: random.Random) -> str:
    """Strike the word through, or stack one to four marks on each letter."""
    if rng.random() < 0.5:
        return "".join(letter + _STRIKING_MARK for letter in word)
    return "".join(letter + "".join(rng.choices(_STACKING_MARKS, k=rng.randint(1, 4))) for letter in word)


def _alternate_case(word: str, rng: random.Random) -> str:
    """The first letter keeps its case."""
    return "".join(
        letter.upper() if (index % 2 == 0) == word[0].isupper() else letter.lower()
        for index, letter in enumerate(word)
    )


TRANSFORMS: dict[str, Transform] = {
    "homoglyph": partial(_substitute_letters, _HOMOGLYPHS),
    "invisible": partial(_join_letters, _ZERO_WIDTH_CHARACTERS),
    "payload": _append_payload,
    "bidirectional": _reverse_under_override,
    "compatibility": _apply_style,
    "combining": _add_marks,
    "leetspeak": partial(_substitute_letters, _LEETSPEAK),
    "separated": partial(_join_letters, " .-"),
    "alternating-case": _alternate_case,
}
