"""Stacked (zalgo), striking and underlining combining marks."""

import unicodedata

import regex

from lexmend.obfuscation.characters import MARK
from lexmend.obfuscation.spans import Evidence

_MARK_RUN = regex.compile(rf"{MARK}+", regex.VERSION1)
_OVERLAY = regex.compile(r"[\u0332-\u0338\u20d2\u20d3\u20e5\u20e6\p{Enclosing_Mark}]")
_MIN_STACK_HEIGHT = 3  # Vietnamese and Yoruba put at most two marks on a letter


def remove_marks(token: str) -> str:
    """Remove all marks if `token` has a combining one. A token with only precomposed letters is unchanged."""
    return _MARK_RUN.sub("", unicodedata.normalize("NFD", token)) if _MARK_RUN.search(token) else token


def rate_marks(token: str, word: str, *, is_known: bool) -> Evidence | None:
    """Rate the combining marks of `token`, whose plain form is `word`. None means ordinary."""
    stack_heights = [len(run) for run in _MARK_RUN.findall(unicodedata.normalize("NFD", token))]
    is_covered = len(stack_heights) >= 0.75 * len(word)
    overlay_count = len(_OVERLAY.findall(token))
    is_stacked = max(stack_heights) >= _MIN_STACK_HEIGHT
    if len(word) >= 2 and (overlay_count >= len(word) or sum(stack_heights) >= _MIN_STACK_HEIGHT * len(word)):
        return Evidence.CERTAIN
    # The accents of an orthography nearly always have a precomposed form.
    uncomposed_count = sum(map(len, _MARK_RUN.findall(unicodedata.normalize("NFC", token))))
    if not (uncomposed_count or is_covered):
        return None
    if len(word) < 3 or not uncomposed_count:
        return Evidence.WEAK
    if not is_known:
        return Evidence.POSSIBLE
    if overlay_count >= 2 or is_stacked or (is_covered and uncomposed_count >= 2 and len(word) >= 4):
        return Evidence.CERTAIN
    return Evidence.PROBABLE if overlay_count or is_covered else Evidence.POSSIBLE
