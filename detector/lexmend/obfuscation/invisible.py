"""Invisible characters between the letters of a word."""

import regex

from lexmend.obfuscation.characters import INVISIBLE
from lexmend.obfuscation.spans import Evidence

_INVISIBLE_RUN = regex.compile(rf"{INVISIBLE}+")
_SOFT_HYPHEN = "\u00ad"


def remove_invisible(token: str) -> str:
    return _INVISIBLE_RUN.sub("", token)


def rate_invisible(token: str, word: str, *, is_known: bool) -> Evidence | None:
    """Rate the invisible characters of `token`, whose plain form is `word`. None means ordinary."""
    runs = _INVISIBLE_RUN.findall(token)
    break_count = len(runs)
    if break_count >= 2 and break_count >= 0.75 * (len(word) - 1):
        return Evidence.CERTAIN
    if all(run == _SOFT_HYPHEN for run in runs):
        # Hyphenation leaves at least two letters at each end of a word.
        is_hyphenation = _SOFT_HYPHEN not in (token[1], token[-2])
        if is_hyphenation:
            return Evidence.POSSIBLE if is_known else None
        return Evidence.PROBABLE if is_known else None
    if not is_known:
        return Evidence.POSSIBLE
    # Text copied from a page has an occasional zero-width space, and one per syllable in a long word.
    return Evidence.CERTAIN if break_count >= max(2, len(word) / 3) else Evidence.PROBABLE
