"""Spans of a text, and the set of those that are protected."""

import re
from collections.abc import Iterable, Iterator
from typing import get_args

from lexmend.results import SkippedSpan, SkipReason

Span = tuple[int, int]

MASK = "\0"
"""Replaces each character of a masked span. It is neither a letter nor white space."""

_REASONS: tuple[SkipReason, ...] = get_args(SkipReason)
_RUN = re.compile(b"|".join(b"%c++" % code for code in range(1, len(_REASONS) + 1)))


class ProtectedSpans:
    """The protected characters of a text of `length` code points, each with a reason."""

    def __init__(self, length: int) -> None:
        self._mask = bytearray(length)
        self._reason_codes = bytearray(length)

    def add(self, spans: Iterable[Span], reason: SkipReason) -> None:
        """Protect `spans`. Where spans overlap, the reason that was added last is reported."""
        for start, end in merge_spans(spans):
            self._mask[start:end] = b"\1" * (end - start)
            self._reason_codes[start:end] = bytes([_REASONS.index(reason) + 1]) * (end - start)

    def overlaps(self, start: int, end: int) -> bool:
        return self._mask.find(1, start, end) >= 0

    def slice(self, start: int, end: int) -> ProtectedSpans:
        """Return a copy for `text[start:end]`."""
        section = ProtectedSpans(0)
        section._mask, section._reason_codes = self._mask[start:end], self._reason_codes[start:end]
        return section

    def get_skipped_spans(self) -> list[SkippedSpan]:
        if 1 not in self._mask:
            return []
        return [
            SkippedSpan(*run.span(), _REASONS[run[0][0] - 1]) for run in _RUN.finditer(self._reason_codes)
        ]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return the union of `spans` as sorted, disjoint, non-empty spans."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def invert_spans(spans: Iterable[Span], length: int) -> list[Span]:
    """Return the spans of a text of `length` code points that `spans` do not cover."""
    gaps, offset = [], 0
    for start, end in [*merge_spans(spans), (length, length)]:
        if offset < start:
            gaps.append((offset, start))
        offset = end
    return gaps


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with `MASK` in `spans`, so that patterns skip them and offsets stay valid."""
    parts, offset = [], 0
    for start, end in merge_spans(spans):
        parts += [text[offset:start], MASK * (end - start)]
        offset = end
    return "".join([*parts, text[offset:]])


def find_matches(text: str, *patterns: re.Pattern[str]) -> Iterator[Span]:
    """Yield the span of each match, or of its group `literal` if the pattern has one."""
    for pattern in patterns:
        group = pattern.groupindex.get("literal", 0)
        for match in pattern.finditer(text):
            yield match.span(group)
