"""Two spellings that a sentence contrasts, as in "X instead of Y". A repair would make them equal."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from lexmend.protection.scanning import ScannedText
from lexmend.protection.spans import Span

_CONNECTIVE = re.compile(
    r"""\ (?:or|vs\.?|versus|(?:but\ )?not|(?P<contrast>instead\ of|rather\ than)|to|into|with
    | (?:it\ )?should\ be|i\ meant|(?P<conjunction>and))\ (?=(?P<second>[a-z]{3,40}+))""",
    re.VERBOSE,
)
_MIN_LENGTH, _MAX_LENGTH, _LONG_WORD_LENGTH = 4, 40, 7


def find_spelling_variants(scanned: ScannedText) -> Iterator[Span]:
    text = scanned.lowercase
    for match in _CONNECTIVE.finditer(text):
        end = match.start() - text.endswith(",", 0, match.start())
        before, _, first = text[max(end - _MAX_LENGTH, 0) : end].replace("\n", " ").rpartition(" ")
        if min(len(first), len(match["second"])) < _MIN_LENGTH - bool(match["contrast"]):
            continue
        if match["conjunction"] and not before.endswith(("between", "both")):
            continue
        if 0 < OSA.distance(first, match["second"]) <= (1 if len(first) < _LONG_WORD_LENGTH else 2):
            yield end - len(first), end
            yield match.span("second")
