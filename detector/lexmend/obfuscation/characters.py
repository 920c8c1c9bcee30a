"""Character classes, and the ASCII equivalent of a single character."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import regex
from disarm import normalize_confusables

# Character classes in the syntax of `regex.VERSION1`.
INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
MARK = rf"[\p{{M}}--{INVISIBLE}--\u20e3]"  # U+20E3 makes a keycap emoji
_UNSPACED_SCRIPTS = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}"
_ENCLOSED_LETTERS = r"\u249c-\u24e9\U0001f110-\U0001f189"
BASE = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}{_ENCLOSED_LETTERS}]--[{_UNSPACED_SCRIPTS}{INVISIBLE}]]"
"""A letter or digit that can be part of a disguised English word."""

Style = Literal["plain", "homoglyph", "full-width", "italic", "raised", "small-capital", "decorated"]

_LETTER_NAME = regex.compile(r"(?:SMALL CAPITAL|CAPITAL LETTER|SMALL LETTER) ([A-Z])$")
_CASELESS_NAME = regex.compile(r"SQUARED|NEGATIVE CIRCLED|PARENTHESIZED")
_TYPOGRAPHIC_LETTERS = "ﬀﬁﬂﬃﬄﬅﬆſ"
_SMALL_CAPITAL_SUBSTITUTES = {"ǫ": "q", "ғ": "f"}  # used by text generators for fonts that lack "ꞯ" and "ꜰ"
_PHONETIC_LETTERS = "əɛɔʊʌʃʒŋðæˈˌː"


@dataclass(frozen=True, slots=True)
class Glyph:
    plain: str
    """ASCII letters or a digit."""
    style: Style
    script: str = "LATIN"


@lru_cache(maxsize=4096)
def decode_character(character: str) -> Glyph | None:
    """Return the ASCII text that `character` imitates, or None if it imitates none."""
    if character.isascii() or character in "’€£":
        return Glyph(character, "plain")
    compatible = unicodedata.normalize("NFKC", character)
    if character in _TYPOGRAPHIC_LETTERS:
        return Glyph(compatible, "plain")
    name = unicodedata.name(character, "")
    if letter := _LETTER_NAME.search(name):
        if name.startswith("LATIN LETTER SMALL CAPITAL"):
            return Glyph(letter[1].lower(), "small-capital")
        if _CASELESS_NAME.search(name):
            return Glyph(letter[1].lower(), "decorated")
    if character in _SMALL_CAPITAL_SUBSTITUTES:
        return Glyph(_SMALL_CAPITAL_SUBSTITUTES[character], "homoglyph", get_script(character))
    if _is_ascii_alphanumeric(compatible):
        return Glyph(compatible, _get_compatibility_style(character, name))
    prototype = normalize_confusables(character)
    if not (_is_ascii_alphanumeric(prototype) and prototype.isalpha()):
        return None
    if name.startswith("MODIFIER LETTER"):
        return Glyph(prototype, "raised")
    return Glyph(prototype, "homoglyph", get_script(compatible[0]))


def get_script(character: str) -> str:
    """Return the first word of the character's Unicode name, such as "CYRILLIC"."""
    return unicodedata.name(character, "").partition(" ")[0]


def find_native_scripts(text: str) -> frozenset[str]:
    """Return the scripts in which `text` has a letter that imitates no ASCII letter.

    "LATIN" means accented or phonetic letters: the text has words in a language other than English.
    """
    letters = {character for character in set(text) if character.isalpha()}
    scripts = {get_script(letter) for letter in letters if decode_character(letter) is None}
    return frozenset(scripts if letters.isdisjoint(_PHONETIC_LETTERS) else scripts | {"LATIN"})


def _is_ascii_alphanumeric(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalnum()


def _get_compatibility_style(character: str, name: str) -> Style:
    tag = unicodedata.decomposition(character).partition(" ")[0]
    if tag == "<wide>":
        return "full-width"
    if tag in ("<super>", "<sub>"):
        return "raised"
    if name.startswith("MATHEMATICAL ITALIC") or character == "ℎ":
        return "italic"
    return "decorated"
