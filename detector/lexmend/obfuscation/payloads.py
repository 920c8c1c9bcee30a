"""Runs of invisible characters that encode data: tags, variation selectors and zero-width characters."""

from collections.abc import Iterator
from math import ceil

import regex

from lexmend.obfuscation.characters import INVISIBLE
from lexmend.obfuscation.spans import Candidate, DisguisedSpan, Evidence

_ORDINARY_PREFIX = r"""
      (?<=\U0001f3f4) [\U000e0061-\U000e007a]{2} [\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4} \U000e007f
    | (?<=\p{Emoji}) [\ufe0e\ufe0f]
    | (?<=\p{Ideographic}) [\U000e0100-\U000e01ef] (?!\p{Variation_Selector})
    | (?<=[^\x00-\x7f]|0) [\ufe00-\ufe0d\u180b-\u180f] (?!\p{Variation_Selector})
"""  # a subdivision flag, an emoji presentation, an ideographic variant, a standardized variant
_RUN = regex.compile(rf"(?={INVISIBLE}) (?:{_ORDINARY_PREFIX})?+ (?P<run>{INVISIBLE}*+)", regex.VERBOSE)
_DATA_CHARACTER = regex.compile(r"[\U000e0000-\U000e01ef\ufe00-\ufe0d]")
_NOT_A_BIT = regex.compile(r"[\p{Bidi_Control}\u00ad]")
_MIN_BIT_COUNT = 8
_CHARACTERS_PER_WORD = 5


def find_payloads(text: str) -> Iterator[Candidate]:
    """A payload counts as one word per `_CHARACTERS_PER_WORD` characters."""
    for match in _RUN.finditer(text):
        run = match["run"]
        bits = _NOT_A_BIT.sub("", run)
        # An editor may repeat one zero-width character; data needs two different ones.
        if _DATA_CHARACTER.search(run) or (len(bits) >= _MIN_BIT_COUNT and len(set(bits)) > 1):
            word_count = ceil(len(run) / _CHARACTERS_PER_WORD)
            yield Candidate(DisguisedSpan(*match.span("run"), ("payload",), "", word_count), Evidence.CERTAIN)
