"""Changes that are not made however likely they are: those of numbers and of meaning."""

import re

import numpy as np
from rapidfuzz.distance import OSA

from lexmend_models.lexicon import Lexicon

_NUMBER_WORDS = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "  # noqa: SIM905
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand "
    "million billion trillion half twice".split()
)
# Letters, with at most one other key among them, as in "h3lp" and "exp;ain"; not "mp3" or "10kg".
_EDITABLE = re.compile(
    r"[a-z']{1,24}|[a-z]{0,22}[,;\[][a-z]{1,22}|[a-z]{3,22}[;\[]|[a-z]{1,22}\d[a-z]{1,22}|0[a-z]{4,22}"
)
_NEGATIONS = frozenset({"no", "not", "nor", "none", "never", "neither", "cannot"})
_OPPOSITE_WORDS = ({"not", "now"}, {"no", "now"})
_OPPOSITE_PREFIXES = (
    ("hypo", "hyper"), ("micro", "macro"), ("inter", "intra"), ("endo", "exo"), ("ab", "ad"), ("in", "ex"),
    ("im", "ex"), ("in", "de"), ("en", "de"), ("homo", "hetero"), ("sub", "super"), ("im", "e"),
    ("", "a"), ("", "an"), ("", "un"), ("", "in"), ("", "im"), ("", "ir"), ("", "il"), ("", "de"),
    ("", "dis"), ("", "non"), ("", "mis"),
)  # fmt: skip
_MIN_STEM_LENGTH = 4
_MIN_COMMON_ZIPF = 3.5
_MIN_PHRASE_SCORE, _MIN_PHRASE_GAIN = -12, 12


def is_number_word(form: str) -> bool:
    return form in _NUMBER_WORDS


def is_editable(form: str) -> bool:
    if not _EDITABLE.fullmatch(form) or is_number_word(form) or form == "'s":
        return False
    return len(form) > 1 or form in "aio"  # any other letter may be a variable, a label or texting


def changes_digit(typed: str, intended: str) -> bool:
    """Return whether the edit does more with a digit than to read it as one letter."""
    return any(map(str.isdigit, typed)) and (len(typed) != len(intended) or " " in intended or len(typed) < 4)


def guesses_number(typed: str, intended: str, lexicon: Lexicon) -> bool:
    """Return whether the edit writes a number word where a real word or another number may be meant."""
    if not is_number_word(intended) or sorted(typed) == sorted(intended):
        return False
    if lexicon.is_lower_case_word(typed) and lexicon.get_zipf(typed) >= _MIN_COMMON_ZIPF:
        return intended != "one"  # mostly a pronoun
    distance = OSA.distance(typed, intended)
    return any(
        OSA.distance(typed, other) <= distance or other.startswith(typed)
        for other in _NUMBER_WORDS - {intended}
    )


def breaks_phrase(second: str, following: str, joined_id: int, lexicon: Lexicon) -> bool:
    """Return whether a join takes `second` from a phrase with `following`, as in "with out of date"."""
    first_ids = np.array([lexicon.get_suggestible_id(second), joined_id])
    pair_zipfs = lexicon.get_pair_zipfs(first_ids, lexicon.get_ids([following]))
    # In tenths of a Zipf unit, the log-probability of `following` after each word.
    after_second, after_joined = pair_zipfs - lexicon.zipfs[first_ids].astype(int)
    return bool(first_ids[0] and after_second >= max(_MIN_PHRASE_SCORE, after_joined + _MIN_PHRASE_GAIN))


def flips_meaning(typed: str, intended: str, lexicon: Lexicon) -> bool:
    if {typed, intended} in _OPPOSITE_WORDS or _swaps_prefix(intended, typed):
        return True
    # "vailable" lacks a letter, not a negation: a prefix may be added to what is no word without it.
    return _swaps_prefix(typed, intended) and (
        lexicon.is_lower_case_word(typed) or not intended.endswith(typed)
    )


def changes_negation(typed: str, intended: str, lexicon: Lexicon) -> bool:
    return _is_negation(typed) != _is_negation(intended) and lexicon.is_lower_case_word(typed)


def _is_negation(form: str) -> bool:
    return any(word in _NEGATIONS or word.endswith("n't") for word in form.split())


def _swaps_prefix(first: str, second: str) -> bool:
    return first[-_MIN_STEM_LENGTH:] == second[-_MIN_STEM_LENGTH:] and any(
        first.startswith(prefix)
        and second.startswith(opposite)
        and first[len(prefix) :] == second[len(opposite) :]
        for prefix, opposite in _OPPOSITE_PREFIXES
    )
