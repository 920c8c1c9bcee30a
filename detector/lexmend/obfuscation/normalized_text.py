"""The plain form of a text, and the mapping of its offsets, findings and edits back to the input."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

from lexmend.correction.edits import apply_edits
from lexmend.obfuscation.compatibility import CJK_CHARACTER
from lexmend.obfuscation.spans import DisguisedSpan
from lexmend.protection.spans import ProtectedSpans, Span
from lexmend.results import Edit, Finding, SkippedSpan

RESTORATION_CONFIDENCE = 0.99
"""The `Edit.confidence` of a restoration. It is a constant, not a calibrated probability."""

_CJK_CHARACTERS_PER_WORD = 2


@dataclass(frozen=True, slots=True)
class _Alignment:
    """A disguised span and its offsets in the plain text."""

    span: DisguisedSpan
    start: int
    end: int


class NormalizedText:
    """Every argument that has offsets, `protected` included, refers to `text`; every result, to the input."""

    def __init__(self, input_text: str, spans: tuple[DisguisedSpan, ...]) -> None:
        self.input_text = input_text
        self.spans = spans
        """Sorted by `start`; the spans do not overlap."""
        self.text = input_text
        """The input with every known plain form substituted, also in spans that will be protected."""
        self._alignments: list[_Alignment] = []
        if spans:
            self._alignments += _align_spans(spans)
            restored = ((span.start, span.end, span.plain) for span in spans if span.plain is not None)
            self.text = apply_edits(input_text, starmap(self._create_edit, restored))
        self._starts = [alignment.start for alignment in self._alignments]
        self._ends = [alignment.end for alignment in self._alignments]

    def count_words(self) -> int:
        """Return the number of words in `text`, plus those of the payloads that were removed from it."""
        count = len(self.text.split()) + sum(span.word_count for span in self.spans if span.plain == "")
        if self.text.isascii():
            return count
        return count + len(CJK_CHARACTER.findall(self.text)) // _CJK_CHARACTERS_PER_WORD

    def locate_span(self, input_start: int, input_end: int) -> Span:
        """Return the offsets in `text` of `input_text[input_start:input_end]`; the inverse of `map_span`."""
        first = bisect_right(self.spans, input_start, key=lambda span: span.start) - 1
        last = bisect_left(self.spans, input_end, key=lambda span: span.start) - 1
        start, end = input_start, input_end
        if first >= 0:
            distance = input_start - self.spans[first].end
            start = self._ends[first] + distance if distance >= 0 else self._starts[first]
        if last >= 0:
            end = self._ends[last] + max(input_end - self.spans[last].end, 0)
        return start, end

    def map_span(self, start: int, end: int) -> Span:
        """Return the input offsets of `text[start:end]`, widened to whole disguised spans."""
        input_start = self._map_start(start)
        return input_start, max(self._map_end(end), input_start)

    def map_findings(self, findings: Iterable[Finding]) -> list[Finding]:
        """Move typo findings to the input. A finding that overlaps a disguised span is dropped."""
        mapped = []
        for finding in findings:
            if not self._find_overlapping(finding.start, finding.end):
                start, end = self.map_span(finding.start, finding.end)
                mapped.append(replace(finding, start=start, end=end))
        return mapped

    def map_skipped_spans(self, spans: Iterable[SkippedSpan]) -> list[SkippedSpan]:
        """Move sorted, disjoint `spans` to the input, where they are again sorted and disjoint."""
        mapped, previous_end = [], 0
        for span in spans:
            start, end = self.map_span(span.start, span.end)
            if end > previous_end:
                mapped.append(replace(span, start=max(start, previous_end), end=end))
                previous_end = end
        return mapped

    def find_protected(self, protected: ProtectedSpans) -> set[DisguisedSpan]:
        """Return the spans that `merge_edits` leaves unedited because they are in `protected`."""
        return {alignment.span for alignment in self._alignments if self._is_protected(alignment, protected)}

    def merge_edits(self, typo_edits: Sequence[Edit], protected: ProtectedSpans) -> list[Edit]:
        """Combine the restorations with `typo_edits` (sorted, disjoint) into sorted, disjoint input edits.

        A typo edit and the restorations that it overlaps become one edit. It is dropped if it overlaps
        a disguised span that stays in the output.
        """
        if not self.spans:
            return list(typo_edits)
        editable = {
            alignment
            for alignment in self._alignments
            if alignment.span.plain is not None and not self._is_protected(alignment, protected)
        }
        edits, merged_alignments = [], set[_Alignment]()
        for start, end, group in self._group_edits(typo_edits, editable):
            merged_alignments.update(self._find_overlapping(start, end))
            shifted = (replace(edit, start=edit.start - start, end=edit.end - start) for edit in group)
            replacement = apply_edits(self.text[start:end], shifted)
            confidence = min(edit.confidence for edit in group)
            edits.append(self._create_edit(*self.map_span(start, end), replacement, confidence))
        for alignment in editable - merged_alignments:
            replacement = self.text[alignment.start : alignment.end]
            edits.append(self._create_edit(alignment.span.start, alignment.span.end, replacement))
        return sorted(edits, key=lambda edit: (edit.start, edit.end))

    def _group_edits(
        self, typo_edits: Iterable[Edit], editable: set[_Alignment]
    ) -> list[tuple[int, int, list[Edit]]]:
        """Widen each edit to whole disguised spans, and group the edits whose ranges then overlap."""
        groups: list[tuple[int, int, list[Edit]]] = []
        for edit in typo_edits:
            overlapping = self._find_overlapping(edit.start, edit.end)
            if not editable.issuperset(overlapping):
                continue
            start = min([edit.start, *(alignment.start for alignment in overlapping)])
            end = max([edit.end, *(alignment.end for alignment in overlapping)])
            group: list[Edit] = []
            if groups and start < groups[-1][1]:
                start, _, group = groups.pop()
            group.append(edit)
            groups.append((start, end, group))
        return groups

    def _find_overlapping(self, start: int, end: int) -> list[_Alignment]:
        return self._alignments[bisect_right(self._ends, start) : bisect_left(self._starts, end)]

    def _map_start(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        if index < 0:
            return offset
        alignment = self._alignments[index]
        if offset >= alignment.end:
            return alignment.span.end + offset - alignment.end
        return alignment.span.start

    def _map_end(self, offset: int) -> int:
        index = bisect_left(self._starts, offset) - 1
        if index < 0:
            return offset
        alignment = self._alignments[index]
        return alignment.span.end + max(offset - alignment.end, 0)

    def _is_protected(self, alignment: _Alignment, protected: ProtectedSpans) -> bool:
        if alignment.start < alignment.end:
            return protected.overlaps(alignment.start, alignment.end)
        # A payload is empty in the plain text: it is protected if it is between two protected characters.
        offset = alignment.start
        return (
            offset > 0 and protected.overlaps(offset - 1, offset) and protected.overlaps(offset, offset + 1)
        )

    def _create_edit(
        self, start: int, end: int, replacement: str, confidence: float = RESTORATION_CONFIDENCE
    ) -> Edit:
        return Edit(start, end, self.input_text[start:end], replacement, confidence)


def compute_share(texts: Sequence[NormalizedText]) -> float:
    """Return the share of the words of all `texts` that are disguised, 0 to 1."""
    disguised_count = sum(span.word_count for text in texts for span in text.spans)
    if not disguised_count:
        return 0.0
    return disguised_count / max(sum(text.count_words() for text in texts), disguised_count)


def _align_spans(spans: Iterable[DisguisedSpan]) -> Iterator[_Alignment]:
    shift = 0
    for span in spans:
        input_length = span.end - span.start
        plain_length = input_length if span.plain is None else len(span.plain)
        yield _Alignment(span, span.start + shift, span.start + shift + plain_length)
        shift += plain_length - input_length
