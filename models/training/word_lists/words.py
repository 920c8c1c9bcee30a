"""The syntax of a lexicon entry."""

import re

_WORD = re.compile(r"[a-z]{1,24}(?:'[a-z]+)?")
_CONTRACTIONS_IN_S = frozenset(
    f"{word}'s" for word in ("he", "here", "how", "it", "let", "she", "that", "there", "what", "where", "who")
)


def is_word(text: str) -> bool:
    """Return whether `text` is a lower-case ASCII word or contraction. A possessive is neither."""
    return bool(_WORD.fullmatch(text)) and (not text.endswith("'s") or text in _CONTRACTIONS_IN_S)


def differ_only_by_apostrophe(first: str, second: str) -> bool:
    return first.replace("'", "") == second.replace("'", "")
