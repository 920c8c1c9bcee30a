"""Lines that are quoted with ">", as in an email or in Markdown."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

_QUOTED_LINES = re.compile(r"^>{1,2}+ [^\n]*+(?:\n>[^\n]*+)*+", re.MULTILINE)


def find_quoted_lines(text: str) -> Iterator[Span]:
    if "> " in text and "\n" in text:
        yield from find_matches(text, _QUOTED_LINES)
