"""A text that noise is being added to, as its words and the gaps between them."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from training.corpus.shards import PROTECTED_END, PROTECTED_START

_WORD_OR_CODE = re.compile(
    rf"({PROTECTED_START}[^{PROTECTED_END}]*+{PROTECTED_END}?|(?<![\w'])[A-Za-z]{{1,22}}+(?:'(?![sS]\b)[a-z]++)?+(?!\w))"
)


@dataclass(frozen=True, slots=True)
class Typo:
    start: int
    end: int
    intended: str
    """In lower case. It has a space where two words were run together."""


@dataclass(slots=True)
class Draft:
    words: list[str]
    """A span of code is one entry, and a deleted word an empty one."""
    gaps: list[str]
    """`gaps[index]` precedes `words[index]`, and one more ends the text."""
    intended: dict[int, str] = field(default_factory=dict)
    """By index, for the words that are typos."""

    def list_editable(self) -> list[int]:
        return [index for index, word in enumerate(self.words) if word[:1].isalpha()]

    def render(self) -> tuple[str, list[Typo]]:
        parts = [""] * (2 * len(self.words) + 1)
        parts[::2] = self.gaps
        parts[1::2] = [word.strip(PROTECTED_START + PROTECTED_END) for word in self.words]
        ends = list(accumulate(map(len, parts)))
        typos = [Typo(ends[2 * index], ends[2 * index + 1], word) for index, word in self.intended.items()]
        return "".join(parts), typos


def parse_draft(text: str) -> Draft:
    parts = _WORD_OR_CODE.split(text.replace("’", "'"))
    return Draft(parts[1::2], parts[::2])
