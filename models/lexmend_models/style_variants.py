"""Differences between two spellings that are a matter of style or grammar, and so are not typos."""

import re

from rapidfuzz.distance import Indel

from lexmend_models.lexicon import UNLISTED, Lexicon

_INFLECTIONS = ("s", "d", "es", "ed")
_MASS_NOUN_ENDINGS = ("tion", "ment", "ure", "ice", "age", "edge", "ware", "work", "ence")
_STRETCHED = re.compile(r"(.)\1{3}|([^lsfe])\2\2$|([aiuy])\3\3")
_MIN_STEM_LENGTH, _MIN_CONTRACTION_LENGTH = 3, 5


def is_style_variant(typed: str, intended: str, lexicon: Lexicon) -> bool:
    """Return whether `typed` differs by an apostrophe, a dropped g, stretching, region or inflection."""
    if typed.replace("'", "") == intended.replace("'", "") or _STRETCHED.search(typed):
        return True
    if typed.endswith("in") and intended == f"{typed}g":
        return True
    if typed == intended + 2 * intended[-1] or _is_contraction(typed, intended, lexicon):
        return True
    if not lexicon.is_lower_case_word(typed):  # a plural that the noun lacks is grammar
        return typed == f"{intended}s" and intended.endswith(_MASS_NOUN_ENDINGS)
    if all(lexicon.is_regional[lexicon.ids.get(form, UNLISTED)] for form in (typed, intended)):
        return typed[0] == intended[0] or Indel.distance(typed, intended) == 1
    shorter, longer = sorted((typed, intended), key=len)
    is_inflection = longer.startswith(shorter) and longer[len(shorter) :] in _INFLECTIONS
    if is_inflection and len(shorter) >= _MIN_STEM_LENGTH:
        return (
            lexicon.is_lower_case_word(intended) and lexicon.get_zipf(intended) - lexicon.get_zipf(typed) < 2
        )
    return (shorter, longer) == ("a", "an")


def _is_contraction(typed: str, intended: str, lexicon: Lexicon) -> bool:
    """Return whether `typed` only lacks an apostrophe. A short form, such as "im", is as often a typo."""
    if lexicon.get_suggestible_id(typed) or (
        len(typed) < _MIN_CONTRACTION_LENGTH and typed != f"{intended}s"
    ):
        return False
    return any(lexicon.get_suggestible_id(f"{typed[:-length]}'{typed[-length:]}") for length in (1, 2))
