"""The typed spans of a text as one string, and the map from its offsets back to that text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lexmend.correction.edits import apply_edits
from lexmend.protection.spans import Span, invert_spans
from lexmend.results import Edit, Finding, Repair, SkippedSpan


class TypedText:
    def __init__(self, source: str, spans: Sequence[Span]) -> None:
        self._source, self._spans = source, spans
        self.text, self._starts, self.context_length = source, [0], 0
        """In `text`, one white-space character stands for each context, so its wording affects no result."""
        if spans == [(0, len(source))]:
            return
        self._starts, parts, length = [], [], 0
        for index, (start, end) in enumerate(spans):
            if index:
                parts.append("\n" if source.find("\n", spans[index - 1][1], start) >= 0 else " ")
            self._starts.append(length + index)
            parts.append(source[start:end])
            length += end - start
        self.text, self.context_length = "".join(parts), len(source) - length

    def extract_context(self) -> TypedText:
        """Return the complement: its `text` joins the spans of the source that are not typed."""
        return TypedText(self._source, invert_spans(self._spans, len(self._source)))

    def map_repair(self, repair: Repair) -> Repair:
        """Return the result for the source, given `repair` of `text`. `repair.text` is not read."""
        if not self.context_length:
            text = apply_edits(self._source, repair.edits)
            return repair if text == repair.text else replace(repair, text=text)
        edits = tuple(self._map_edits(repair.edits))
        context = [SkippedSpan(*span, "context") for span in invert_spans(self._spans, len(self._source))]
        return replace(
            repair,
            findings=tuple(self.map_findings(repair.findings)),
            text=apply_edits(self._source, edits),
            edits=edits,
            skipped=tuple(
                sorted([*context, *self._map_skipped(repair.skipped)], key=lambda span: span.start)
            ),
        )

    def map_findings(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """A finding that crosses a context is truncated if it is of obfuscation, and otherwise dropped."""
        for finding in findings:
            shift, limit = self._locate_offset(finding.start)
            start, end = finding.start + shift, finding.end + shift
            if end <= limit:
                yield replace(finding, start=start, end=end)
            elif finding.kind == "obfuscation" and start < limit:
                word = self._source[start:limit]
                yield replace(finding, start=start, end=limit, word=word, suggestions=(), reason="context")

    def _map_edits(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        """An edit that crosses a context is dropped."""
        for edit in edits:
            shift, limit = self._locate_offset(edit.start)
            if edit.end + shift <= limit:
                yield replace(edit, start=edit.start + shift, end=edit.end + shift)

    def _locate_offset(self, offset: int) -> tuple[int, int]:
        """Return the shift from `offset` in `text` to the source, and the source offset of its span's end."""
        index = bisect_right(self._starts, offset) - 1
        start, end = self._spans[index]
        return start - self._starts[index], end

    def _map_skipped(self, skipped: Iterable[SkippedSpan]) -> Iterator[SkippedSpan]:
        """A span that crosses a context is split."""
        for span in skipped:
            for index in range(
                bisect_right(self._starts, span.start) - 1, bisect_right(self._starts, span.end)
            ):
                typed_start, typed_end = self._spans[index]
                shift = typed_start - self._starts[index]
                start, end = max(span.start + shift, typed_start), min(span.end + shift, typed_end)
                if start < end:
                    yield SkippedSpan(start, end, span.reason)
