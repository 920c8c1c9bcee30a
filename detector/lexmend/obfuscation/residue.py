"""Disguised spaces and punctuation beside a disguised word."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from lexmend.obfuscation.characters import INVISIBLE, MARK
from lexmend.obfuscation.spans import DisguisedSpan

_DECORATION = rf"[{MARK}{INVISIBLE}]"
_PUNCTUATION = r"[\x20-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e‘’“”]"
_FULL_WIDTH_PUNCTUATION = r"[\u3000\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff5e]"
_DECORATED = rf"{_PUNCTUATION}?{_DECORATION}++(?!\u20e3)"  # U+20E3 ends a keycap emoji
_RESIDUE = regex.compile(rf"(?:{_DECORATED})*+", regex.VERSION1)
_FULL_WIDTH_RESIDUE = regex.compile(rf"(?:{_DECORATED}|\x20?{_FULL_WIDTH_PUNCTUATION})*+", regex.VERSION1)
_LEADING_RESIDUE = regex.compile(
    rf"(?r)(?:[\u200b-\u200d\u2060\ufeff]{_PUNCTUATION}?|[\uff02\uff04\uff08])*+"
)
_DECORATION_RUN = regex.compile(rf"{_DECORATION}+", regex.VERSION1)


def absorb_residue(text: str, spans: Sequence[DisguisedSpan]) -> Iterator[DisguisedSpan]:
    """Extend each restored span over adjacent zero-width characters and disguised punctuation."""
    previous_end = 0
    for index, span in enumerate(spans):
        if span.plain:
            next_start = spans[index + 1].start if index + 1 < len(spans) else len(text)
            pattern = _FULL_WIDTH_RESIDUE if "compatibility" in span.kinds else _RESIDUE
            prefix = _match_text(_LEADING_RESIDUE, text, previous_end, span.start)
            suffix = _match_text(pattern, text, span.end, next_start)
            plain = _clean_residue(prefix) + span.plain + _clean_residue(suffix)
            span = replace(span, start=span.start - len(prefix), end=span.end + len(suffix), plain=plain)
        previous_end = span.end
        yield span


def _match_text(pattern: regex.Pattern[str], text: str, start: int, end: int) -> str:
    return match[0] if (match := pattern.match(text, start, end)) else ""


def _clean_residue(residue: str) -> str:
    return unicodedata.normalize("NFKC", _DECORATION_RUN.sub("", residue))
