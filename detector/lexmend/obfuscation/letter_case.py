"""Alternating and random letter case."""

import re
from itertools import pairwise

from lexmend.obfuscation.context import COMMON_WORD_ZIPF, FUNCTION_WORD_ZIPF, NAME_ZIPF, Context
from lexmend.obfuscation.spans import Evidence

_MIN_PLAIN_ZIPF = 3.5  # a rarer word with inner capitals is often a name
_IRREGULAR_CASE = re.compile(r"[a-z]['’]?[A-Z]|[A-Z]{2}[a-z]")
# "iPhone", "YouTube", "macOS", "GPUs", "SQLite", "LaTeX"
_NAME_CASE = re.compile(r"[a-z]*(?:[A-Z][a-z]{2,})+|[A-Z]?[a-z]{2,}[A-Z]{2,}|[A-Z]{2,}(?:s|[a-z]{3,})|\w*TeX")
_LAST_NAME_PART = re.compile(r"(?:[A-Z][a-z]+|[A-Z]+)\Z")
_ACRONYM_PLURAL_OR_TEX = re.compile(r"[A-Z]{2,}s|\w*TeX")
# A mistimed shift key, inverted caps lock or a variable's name: "THere", "tHere", "tHERE", "setUp"
_SLIP_OR_IDENTIFIER = re.compile(r"[A-Z]{2}[a-z]+|[a-z][A-Z]+|[a-z]+[A-Z][a-z]+")
_CHEMICAL_FORMULA = re.compile(
    r"(?:A[glrsu]|B[aeir]?|C[adelorsu]?|Dy|E[ru]|Fe?|G[ade]|H[efgo]?|I[nr]?|Kr?|L[aiu]|M[gno]|N[abdei]?|Os?"
    r"|P[bdrtu]?|R[behu]|S[bceimnr]?|T[abehilm]|U|V|W|Xe|Yb?|Z[nr])+"
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?]\s|\n)[\s\"“(]*\Z")


def has_irregular_case(word: str) -> bool:
    return bool(_IRREGULAR_CASE.search(word)) and not _NAME_CASE.fullmatch(word)


def rate_name_case(context: Context, word: str) -> Evidence | None:
    """Rate a known `word` whose case may be that of a name, such as "neiGhbour". None means ordinary."""
    if not _IRREGULAR_CASE.search(word) or _ACRONYM_PLURAL_OR_TEX.fullmatch(word):
        return None
    last_part = _LAST_NAME_PART.search(word)
    if last_part and len(last_part[0]) > 2 and context.is_known_word(last_part[0], COMMON_WORD_ZIPF):
        return None  # "iPhone", "YouTube"
    zipf = context.get_zipf(word)
    if zipf < _MIN_PLAIN_ZIPF or not context.lexicon.is_dictionary_word(word.lower()):
        return None
    return Evidence.PROBABLE if _is_random_case(word, zipf) else Evidence.POSSIBLE


def _is_random_case(word: str, zipf: float) -> bool:
    """Whether no typing error or naming convention explains the inner capitals of `word`."""
    min_zipf = COMMON_WORD_ZIPF if word[0].isupper() else _MIN_PLAIN_ZIPF  # a stylized name has an initial
    return len(word) > 3 and zipf >= min_zipf and not _SLIP_OR_IDENTIFIER.fullmatch(word)


def restore_case(context: Context, start: int, word: str) -> str:
    """Return `word` in lower case, but keep an initial capital at the start of a sentence and in "I'm"."""
    is_sentence_start = _SENTENCE_START.search(context.text, max(start - 4, 0), start)
    keeps_capital = (word[0].isupper() and is_sentence_start) or word[:2].lower() in ("i'", "i’")
    return word.capitalize() if keeps_capital else word.lower()


def rate_case(context: Context, word: str) -> Evidence | None:
    """Rate a known `word` that has irregular case. None means ordinary."""
    cases = [letter.isupper() for letter in word if letter.isalpha()]
    switch_count = sum(left != right for left, right in pairwise(cases))
    is_alternating = switch_count == len(cases) - 1
    zipf = context.get_zipf(word)
    if _CHEMICAL_FORMULA.fullmatch(word) or not context.is_known_word(word):
        return Evidence.POSSIBLE if zipf >= NAME_ZIPF else Evidence.WEAK
    if len(cases) <= 3:  # most are units: "mA", "pH", "kWh"
        if zipf < FUNCTION_WORD_ZIPF:
            return Evidence.WEAK if len(cases) == 3 else None
        return Evidence.PROBABLE if len(cases) == 3 and is_alternating else Evidence.POSSIBLE
    if is_alternating and (len(cases) >= 6 or (len(cases) == 5 and not cases[0])):
        return Evidence.CERTAIN
    if _is_random_case(word, zipf):
        return Evidence.PROBABLE
    if zipf >= COMMON_WORD_ZIPF:
        return Evidence.POSSIBLE
    # Names such as "LoRa" and "PhDs" are rare words with few switches.
    if switch_count >= 5:
        return Evidence.PROBABLE
    return Evidence.POSSIBLE if context.is_known_word(word, min_zipf=COMMON_WORD_ZIPF) else Evidence.WEAK
