"""A message, independent of any protocol."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from lexmend.protection.spans import Span
from lexmend.results import Edit

_PART_SEPARATOR = "\n"


class Message(NamedTuple):
    role: str
    """Only "user" messages, "completion" prompts and "query" texts are checked. Other roles are evidence."""
    parts: tuple[str, ...]
    """The message's strings of text."""

    @property
    def text(self) -> str:
        """The parts as one text, which the offsets of the message's result refer to."""
        return _PART_SEPARATOR.join(self.parts)

    def get_part_spans(self) -> list[Span]:
        starts = accumulate((len(part) + len(_PART_SEPARATOR) for part in self.parts), initial=0)
        return [(start, start + len(part)) for start, part in zip(starts, self.parts, strict=False)]

    def locate_edits(self, edits: Iterable[Edit]) -> Iterator[tuple[int, Edit]]:
        """Yield each of the sorted `edits` of `text` with its part's index, and with offsets in that part."""
        spans, index = self.get_part_spans(), 0
        for edit in edits:
            while spans[index][1] < edit.end:
                index += 1
            offset = spans[index][0]
            if not offset:  # `replace` is slow, and a chat's history repeats every edit on each turn
                yield index, edit
            elif offset <= edit.start:
                yield index, replace(edit, start=edit.start - offset, end=edit.end - offset)
