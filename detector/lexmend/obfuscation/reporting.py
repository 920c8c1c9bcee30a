"""Converts disguised spans to findings, and merges them with the result for the plain text."""

from collections.abc import Callable
from dataclasses import replace

from lexmend.correction.edits import apply_edits
from lexmend.obfuscation.normalized_text import RESTORATION_CONFIDENCE, NormalizedText, compute_share
from lexmend.protection.spans import ProtectedSpans
from lexmend.results import Finding, FindingReason, Repair


class ObfuscationReporter:
    def __init__(self, measure_span: Callable[[str, int, int], Finding], min_confidence: float) -> None:
        """`measure_span(text, start, end)` returns a finding that has the signals of `text[start:end]`."""
        self._measure_span = measure_span
        self._may_restore = min_confidence <= RESTORATION_CONFIDENCE

    def map_repair(self, normalized: NormalizedText, repair: Repair, protected: ProtectedSpans) -> Repair:
        """Return the result for the input, given `repair` and `protected` of `normalized.text`.

        An edit has exactly one finding, so a word that is both disguised and mistyped has no typo finding.
        """
        if not normalized.spans:
            return repair
        text = normalized.input_text
        findings = normalized.map_findings(repair.findings)
        typo_starts = {finding.start for finding in findings}
        edits = normalized.merge_edits(repair.edits, protected)
        if not self._may_restore:
            edits = [edit for edit in edits if edit.start in typo_starts]

        is_edited = bytearray(len(text))
        for edit in edits:
            if edit.start not in typo_starts:
                is_edited[edit.start : edit.end] = b"\1" * (edit.end - edit.start)
                findings.append(self._create_finding(text, edit.start, edit.end, edit.replacement, None))
        protected_spans = normalized.find_protected(protected)
        for span in normalized.spans:
            if not is_edited[span.start]:
                reason: FindingReason = "no_candidate" if span.plain is None else "low_confidence"
                if span in protected_spans:
                    reason = "protected"
                findings.append(self._create_finding(text, span.start, span.end, span.plain, reason))
        return Repair(
            score=repair.score,
            findings=tuple(sorted(findings, key=lambda finding: finding.start)),
            text=apply_edits(text, edits),
            edits=tuple(edits),
            skipped=tuple(normalized.map_skipped_spans(repair.skipped)),
            obfuscation=compute_share([normalized]),
        )

    def create_context_findings(self, context: NormalizedText) -> list[Finding]:
        return [
            self._create_finding(context.input_text, span.start, span.end, span.plain, "context")
            for span in context.spans
        ]

    def _create_finding(
        self, text: str, start: int, end: int, plain: str | None, reason: FindingReason | None
    ) -> Finding:
        return replace(
            self._measure_span(text, start, end),
            probability=RESTORATION_CONFIDENCE,
            suggestions=(plain,) if plain else (),
            kind="obfuscation",
            reason=reason,
        )
