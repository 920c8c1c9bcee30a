"""Decides which candidates are disguised, from their evidence and that of their neighbors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lexmend.obfuscation.spans import Candidate, DisguisedSpan, Evidence

_SUPPORT_DISTANCE = 400
"""The maximum distance in characters, as typed, between a candidate and the one that supports it."""
_MAX_ADJACENT_GAP = 12
_MIN_PROBABLE_COUNT = 3
_MAX_GROUP_SIZE = 16  # bounds the work per candidate


def remove_overlaps(groups: Iterable[Iterable[Candidate]], text_length: int) -> list[Candidate]:
    """Return the candidates sorted by `start`. An earlier group takes precedence where two overlap."""
    is_taken, candidates = bytearray(text_length), []
    for group in groups:
        for candidate in group:
            start, end = candidate.span.start, candidate.span.end
            if is_taken.find(1, start, end) < 0:
                is_taken[start:end] = b"\1" * (end - start)
                candidates.append(candidate)
    return sorted(candidates, key=lambda candidate: candidate.span.start)


def select_spans(candidates: Sequence[Candidate]) -> list[DisguisedSpan]:
    """Return the spans of the `candidates` (sorted by `start`) that have the support they need."""
    probable = [candidate.span for candidate in candidates if candidate.evidence == Evidence.PROBABLE]
    anchors = [candidate.span for candidate in candidates if candidate.evidence == Evidence.CERTAIN]
    anchors += _find_groups(probable)
    if not anchors:
        return []
    anchor_offsets = sorted(span.start for span in anchors)
    selected = {*anchors, *(span for span in probable if _is_near(anchor_offsets, span.start))}

    offsets_by_kind = defaultdict(list)
    for span in (candidate.span for candidate in candidates if candidate.span in selected):
        for kind in span.kinds:
            offsets_by_kind[kind].append(span.start)
    selected.update(
        candidate.span
        for candidate in candidates
        if candidate.evidence == Evidence.POSSIBLE
        and _is_near(offsets_by_kind[candidate.span.kind], candidate.span.start)
    )
    spans = [candidate.span for candidate in candidates]
    for ordered_spans in (spans, spans[::-1]):
        _select_adjacent(ordered_spans, selected)
    return [span for span in spans if span in selected]


def _find_groups(spans: Sequence[DisguisedSpan]) -> list[DisguisedSpan]:
    """Return each span that begins a cluster of `_MIN_PROBABLE_COUNT` different words."""
    first_spans = []
    for index, span in enumerate(spans):
        following = spans[index : index + _MAX_GROUP_SIZE]
        words = {other.plain for other in following if other.start - span.start <= _SUPPORT_DISTANCE}
        if len(words) >= _MIN_PROBABLE_COUNT:
            first_spans.append(span)
    return first_spans


def _is_near(sorted_offsets: Sequence[int], offset: int) -> bool:
    index = bisect_left(sorted_offsets, offset - _SUPPORT_DISTANCE)
    return index < len(sorted_offsets) and sorted_offsets[index] <= offset + _SUPPORT_DISTANCE


def _select_adjacent(spans: Iterable[DisguisedSpan], selected: set[DisguisedSpan]) -> None:
    """Add to `selected` each span that closely follows a selected span of its kind, in the given order."""
    previous = None
    for span in spans:
        if previous is not None and span.kind in previous.kinds:
            gap = max(span.start - previous.end, previous.start - span.end)
            if gap <= _MAX_ADJACENT_GAP:
                selected.add(span)
        if span in selected:
            previous = span
