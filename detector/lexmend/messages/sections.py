"""Divides a long text into the sections that the model reads one at a time."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span

MAX_UNDIVIDED_CHARS = 8000
_SECTION_CHARS = 2000
_SEARCH_CHARS = 1000
_BOUNDARIES = (re.compile(r"\n(?=\n)"), re.compile(r"[.?!]\s"), re.compile(r"\s"))
_WHITE_SPACE = _BOUNDARIES[-1]


def split_sections(text: str) -> Iterator[Span]:
    """Yield adjacent spans that cover `text`. Each ends at a paragraph, else a sentence, else a word."""
    start = 0
    while len(text) > MAX_UNDIVIDED_CHARS and (offset := start + _SECTION_CHARS) < len(text):
        matches = (pattern.search(text, offset, offset + _SEARCH_CHARS) for pattern in _BOUNDARIES)
        boundary = next(filter(None, matches), None) or _WHITE_SPACE.search(text, offset)
        if boundary is None or boundary.end() == len(text):
            break
        yield start, boundary.end()
        start = boundary.end()
    yield start, len(text)
