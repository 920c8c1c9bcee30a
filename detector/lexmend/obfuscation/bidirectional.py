"""Left-to-right text under a right-to-left override, which is displayed in reverse order."""

from collections.abc import Callable, Iterator

import regex

from lexmend.obfuscation.context import Context
from lexmend.obfuscation.spans import Candidate, DisguisedSpan, Evidence

RIGHT_TO_LEFT_OVERRIDE = "\u202e"

_OPENING = r"[\u202a\u202b\u202d\u2066-\u2068]"
_CLOSING = r"[\u202c\u2069]"
# An override ends at U+202C or at the end of its paragraph (UAX #9). The match includes the rest of the word.
_OVERRIDE = regex.compile(
    rf"(?<![A-Za-z])(?:(?P<outside>[A-Za-z]*+){_OPENING}{{0,4}}+"
    rf"\u202e(?P<inside>[^\u202c\n\r\u2029]*+){_CLOSING}*+)++(?P<suffix>[A-Za-z]*+)"
)
_DISPLAY_UNIT = regex.compile(
    r"[\u2066-\u2068][^\u2066-\u2069]*+\u2069|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})*+"
)
_CONTROL = regex.compile(r"\p{Bidi_Control}")
_RIGHT_TO_LEFT_LETTER = regex.compile(r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]&&\p{L}]", regex.VERSION1)
_WORD = regex.compile(r"[A-Za-z0-9]+")


def find_overrides(context: Context, restore_text: Callable[[str], str]) -> Iterator[Candidate]:
    """`restore_text` undoes the other techniques in the overridden text."""
    for match in _OVERRIDE.finditer(context.text):
        overridden = "".join(match.captures("inside"))
        if _RIGHT_TO_LEFT_LETTER.search(overridden):
            continue
        parts = zip(match.captures("outside"), match.captures("inside"), strict=True)
        displayed = "".join(outside + _reverse_text(inside) for outside, inside in parts) + match["suffix"]
        readings = [restore_text(_CONTROL.sub("", reading)) for reading in (match[0], displayed)]
        plain = max(readings, key=lambda reading: _score_reading(context, reading))
        span = DisguisedSpan(*match.span(), ("bidirectional",), plain, max(len(plain.split()), 1))
        yield Candidate(span, Evidence.CERTAIN if overridden.strip() else Evidence.WEAK)


def _reverse_text(text: str) -> str:
    """Reverse `text`. An isolate, an emoji sequence and a letter with its marks each move as one unit."""
    return "".join(reversed(_DISPLAY_UNIT.findall(text)))


def _score_reading(context: Context, text: str) -> float:
    return sum(len(word) * context.get_zipf(word) for word in _WORD.findall(text))
