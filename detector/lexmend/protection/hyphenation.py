"""Words that are hyphenated at a line end. Neither half is a word, and joining them would reflow the text."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

_HYPHENATED = re.compile(r"(?<![^\W\d_])[^\W\d_]++[-\u00ad]\r?\n[ \t]*+[^\W\d_]++")


def find_hyphenated_words(text: str) -> Iterator[Span]:
    if "\n" in text:
        yield from find_matches(text, _HYPHENATED)
