"""Finds words that are missing from a frequency list: the candidates for an operator's vocabulary."""

import re
from functools import cache

_KNOWN_WORD_COUNT = 100_000
"""wordfreq's most frequent words, down to about one occurrence in ten million."""
_MAX_UNKNOWN_SHARE = 0.4
"""A text with a larger share of unknown words is taken to be in another language."""
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
# Delimited by whitespace and sentence punctuation, so that no part of a path, a call or an address matches.
_WORD = re.compile(r"(?<!\S)[(\"“‘']?([^\W\d_]{1,40})(?:['’]s)?[)\"”’'.,;:!?]{0,4}(?!\S)")


def find_unknown_words(text: str) -> set[str]:
    words = _WORD.findall(_CODE.sub(" ", text))
    known_words = _load_known_words()
    unknown_words = [word for word in words if word.lower() not in known_words]
    return set(unknown_words) if len(unknown_words) <= max(1, _MAX_UNKNOWN_SHARE * len(words)) else set()


@cache
def _load_known_words() -> frozenset[str]:
    from wordfreq import top_n_list  # slow to import, and only needed by a process that replays prompts

    return frozenset(top_n_list("en", _KNOWN_WORD_COUNT))
