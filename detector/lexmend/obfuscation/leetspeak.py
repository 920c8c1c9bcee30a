"""Digits and symbols in place of letters."""

import re
from itertools import islice, product

from lexmend.obfuscation.context import COMMON_WORD_ZIPF, FUNCTION_WORD_ZIPF, NAME_ZIPF, Context
from lexmend.obfuscation.spans import Evidence

SYMBOLS = "@$!|+€£"
LETTERS_BY_SUBSTITUTE = {
    "0": "o", "1": "il", "2": "z", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s", "!": "il", "|": "li", "+": "t", "€": "e", "£": "le",
}  # fmt: skip

_MAX_READING_COUNT = 32
_CASE_DISTANCE = 6
_SUBSTITUTE_RUN = re.compile(rf"[0-9{SYMBOLS}]+")
_INTERIOR_SUBSTITUTE = re.compile(rf"[A-Za-z][0-9{SYMBOLS}]+[A-Za-z]")
_QUANTITY = re.compile(
    r"""[$€£]\d+(?:k|m|b|bn|mn|mil)?
      | \d*(?:1st|2nd|3rd|[04-9]th|1\dth)
      | (?!0[a-z])\d+(?:[kmgtnuc]?[bgmlsvwa]|[kxdhpfcy]|[ap]m|in|ft|yd|mi|oz|lbs?|hrs?|mins?|secs?|yrs?|yo
          |[km]?hz|px|pt|bits?|ish|days?|mph|deg|mol|cal)
      | \d+x\d+""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGIL_OR_FORMULA = re.compile(r"[@$][A-Za-z]+|\$.*\$|\$.{1,2}\$.*|[A-Za-z0-9]{1,2}(?:[+|][A-Za-z0-9]{1,2})+")
_HEXADECIMAL = re.compile(r"[0-9a-f]+", re.IGNORECASE)
# The token is not part of a path, an address, a version, a call or an identifier.
_LEFT_BOUNDARY = re.compile(r"""(?:^|[\s"'`“‘(\[{<*>]|[A-Za-z]{2}[-–—/,])\Z""")
_RIGHT_BOUNDARY = re.compile(r"""[-–—/,][A-Za-z]|[.,;:!?…"'`”’)\]}*]{0,4}(?:\s|<|\Z)""")
_LITERAL_CUE = re.compile(
    r"\b(?:pass(?:word|phrase|code)s?|pwd|user ?names?|login|handle|nickname|gamertag|ssid|coupon|promo"
    r"|leet\w*|l33t|1337)\b",
    re.IGNORECASE,
)
_LITERAL_CUE_DISTANCE = 40


def has_substitute(token: str) -> bool:
    return bool(_SUBSTITUTE_RUN.search(token))


def decode_leetspeak(context: Context, start: int, end: int, token: str) -> str | None:
    """Return the most frequent known word that `token`, at `context.text[start:end]`, can stand for."""
    letters = [character for character in token if character.isalpha()]
    if not letters or _QUANTITY.fullmatch(token):
        return None
    # A single capital, as in "M3", is an initial unless the adjacent words are in upper case too.
    surroundings = context.text[max(start - _CASE_DISTANCE, 0) : end + _CASE_DISTANCE]
    is_upper = token.isupper() and (len(letters) > 1 or surroundings.isupper())
    options = [LETTERS_BY_SUBSTITUTE.get(character, character) for character in token]
    readings = map("".join, islice(product(*options), _MAX_READING_COUNT))
    word = max(filter(context.is_known_word, readings), key=context.get_zipf, default=None)
    return word.upper() if word and is_upper else word


def rate_leetspeak(context: Context, start: int, end: int, token: str, word: str) -> Evidence | None:
    """Rate `token`, which is at `context.text[start:end]` and decodes to `word`. None means ordinary."""
    text, zipf = context.text, context.get_zipf(word)
    if not (_LEFT_BOUNDARY.search(text, max(start - 3, 0), start) and _RIGHT_BOUNDARY.match(text, end)):
        return None
    if len(token) <= 2:
        return Evidence.WEAK if zipf >= FUNCTION_WORD_ZIPF else None
    if _SIGIL_OR_FORMULA.fullmatch(token):
        return Evidence.POSSIBLE if len(token) >= 4 or zipf >= FUNCTION_WORD_ZIPF else Evidence.WEAK
    if len(token) == 3 and zipf < FUNCTION_WORD_ZIPF:
        return Evidence.POSSIBLE if zipf >= COMMON_WORD_ZIPF and token.islower() else Evidence.WEAK
    if _resembles_identifier(token, zipf) or context.has_nearby(
        _LITERAL_CUE, start, end, _LITERAL_CUE_DISTANCE
    ):
        return Evidence.POSSIBLE
    runs = _SUBSTITUTE_RUN.findall(token)
    has_several_substitutes = len(runs) >= 2 or len(set(runs[0])) >= 2
    min_length = 5 if token.islower() or token.capitalize() == token else 6
    is_compound = "-" in (text[start - 1 : start], text[end : end + 1])  # may be a slug or an API key
    is_certain = (
        has_several_substitutes and len(token) >= min_length and zipf >= NAME_ZIPF and not is_compound
    )
    return Evidence.CERTAIN if is_certain else Evidence.PROBABLE


def _resembles_identifier(token: str, zipf: float) -> bool:
    """Whether `token` has the shape of a hash, a model number, a gene name or a chemical formula."""
    if _HEXADECIMAL.fullmatch(token):
        return True
    has_interior_substitute = bool(_INTERIOR_SUBSTITUTE.search(token))
    if token.islower():
        is_numbered = not has_interior_substitute and len(_SUBSTITUTE_RUN.findall(token)) == 1
        return is_numbered and zipf < FUNCTION_WORD_ZIPF
    return not has_interior_substitute or (len(token) < 6 and zipf < COMMON_WORD_ZIPF)
