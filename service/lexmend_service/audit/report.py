"""Formats an audit's result as an HTML page, as terminal text and as JSON."""

import base64
import hashlib
import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from lexmend import __version__
from lexmend_service.audit.comparison import Comparison
from lexmend_service.audit.edit_review import LOW_CONFIDENCE, RISK_LABELS
from lexmend_service.audit.summary import Summary
from lexmend_service.results import escape_unprintable, serialize_json
from lexmend_service.templates import render_template

PAGE_SIGNATURE = b"<title>lexmend audit of "
"""In the first kilobyte of every report."""
_TERMINAL_LIST_LENGTH = 5
_MIN_REPRESENTATIVE_SHARE = 0.5
_NEARLY_NONE_SHARE = 0.2
_SKIP_REMEDIES = {
    "context": " If users typed that text, name its tag in typed_tags.",
    "code": " If the prompts are inside JSON, name their field with --column.",
    "custom": " Check the protect patterns.",
    "language": " lexmend repairs only English.",
}


@dataclass(frozen=True)
class Report:
    log_name: str
    log_description: str
    row_unit: str
    """What a line number counts: line, item or row."""
    summary: Summary
    model: str | None
    comparisons: list[Comparison]
    path: Path
    edits_path: Path | None

    def render_page(self) -> bytes:
        script = render_template("audit.js")
        risk_counts = Counter[str]()
        for edit in self.summary.riskiest_edits:
            risk_counts[edit.risk] += edit.count
        return render_template(
            "audit.html",
            report=self,
            counts=self._format_counts(),
            coverage=self._format_coverage(),
            risk_counts=risk_counts,
            risk_labels=RISK_LABELS,
            low_confidence=LOW_CONFIDENCE,
            vocabulary=self.format_vocabulary(),
            format_inline=_format_inline,
            script_hash=base64.b64encode(hashlib.sha256(script).digest()).decode(),
            version=__version__,
        )

    def format_json(self) -> str:
        extras = {"warnings": self.get_warnings(), "model": self.model, "comparisons": self.comparisons}
        return serialize_json({**asdict(self.summary), **extras, "report": str(self.path)}) + "\n"

    def format_text(self) -> str:
        summary, length = self.summary, _TERMINAL_LIST_LENGTH
        sections = {
            f"{self.log_name}, read as {self.log_description}": [
                f"{label:33} {value}" for label, value in self._format_counts() + self._format_coverage()
            ],
            "Riskiest edits": [
                f"{edit.confidence:6.1%}  {edit.original} -> {edit.replacement}  "
                f"({RISK_LABELS[edit.risk]}, {self.row_unit} {edit.line})"
                for edit in summary.riskiest_edits[:length]
            ],
            "Commonest edits": [
                f"{edit.count:6,}  {edit.original} -> {edit.replacement}"
                for edit in summary.commonest_edits[:length]
            ],
            "Recurring unknown words": [
                f"{word.prompts:6,}  {word.word}" for word in summary.unknown_words[:length]
            ],
        }
        blocks = [
            "\n  ".join(map(escape_unprintable, [title, *lines]))
            for title, lines in sections.items()
            if lines
        ]
        edits_line = f"All edits: {self.edits_path}\n" if self.edits_path else ""
        return "\n\n".join([*blocks, f"Full report: {self.path}\n{edits_line}"])

    def format_vocabulary(self) -> str:
        """Return a vocabulary file of the unknown words. An edited word is a comment, as it may be a typo."""
        return "".join(
            f"# {entry.word} (now edited to {entry.edited_to})\n" if entry.edited_to else f"{entry.word}\n"
            for entry in self.summary.unknown_words
        )

    def get_warnings(self) -> list[str]:
        """Return each reason why few edits do not imply few typos."""
        summary, warnings = self.summary, []
        if summary.checked_share < _NEARLY_NONE_SHARE and summary.skipped_shares:
            reason = next(iter(summary.skipped_shares))
            warnings.append(
                f"Nearly all text was skipped, mostly as {reason}. Only {summary.checked_share:.1%} was "
                f"checked, so this audit says little about the log's typos.{_SKIP_REMEDIES.get(reason, '')}"
            )
        record_count = summary.prompts + summary.without_text + summary.bad_lines
        if summary.bad_lines > _MIN_REPRESENTATIVE_SHARE * record_count:
            warnings.append(
                f"Most of the log could not be read: {summary.bad_lines:,} of {record_count:,} records."
            )
        if summary.unedited_pastes > _MIN_REPRESENTATIVE_SHARE * summary.prompts:
            warnings.append(
                f"Most prompts would only be scored, not repaired: {summary.unedited_pastes:,} of "
                f"{summary.prompts:,}. Check max_typed_chars and typed_tags."
            )
        return warnings

    def _format_counts(self) -> list[tuple[str, str]]:
        summary = self.summary
        counts = [
            ("Prompts", f"{summary.prompts:,}"),
            ("Words likely mistyped", f"{summary.score:.2%} of {summary.words:,}"),
            ("Findings", f"{summary.findings:,}"),
            ("Edits", f"{summary.edits:,}"),
            (
                "Prompts edited",
                f"{summary.edited_prompts:,} ({summary.edited_prompts / summary.prompts:.1%})",
            ),
            ("Prompts with disguised words", f"{summary.obfuscated_prompts:,}"),
        ]
        optional_counts = {
            "Prompts with text only scored": summary.unedited_pastes,
            "Records without new user text": summary.without_text,
            "Records other than LLM calls": summary.other_records,
            "Bad lines": summary.bad_lines,
        }
        counts += [(label, f"{count:,}") for label, count in optional_counts.items() if count]
        if answered := [comparison for comparison in self.comparisons if not comparison.error]:
            differing_count = sum(pair.typed_answer != pair.repaired_answer for pair in answered)
            counts.append(("Answers that differ after repair", f"{differing_count} of {len(answered)}"))
        return counts

    def _format_coverage(self) -> list[tuple[str, str]]:
        shares, finding_counts = self.summary.skipped_shares, self.summary.unedited_findings
        return [
            ("Text checked", f"{self.summary.checked_share:.1%}"),
            *((f"Text skipped: {reason}", f"{share:.1%}") for reason, share in shares.items()),
            *((f"Not edited: {reason}", f"{count:,}") for reason, count in finding_counts.items()),
        ]


def _format_inline(text: str) -> str:
    """Return `text` on one line, with its invisible characters escaped."""
    return escape_unprintable(re.sub(r"\s+", " ", text))
