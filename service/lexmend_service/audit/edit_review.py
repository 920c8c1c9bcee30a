"""An edit with its context, and its rank in a review. The rank never affects a repair."""

import re
from dataclasses import dataclass
from typing import Literal

from lexmend import Edit, Repair

type Risk = Literal["name", "literal", "low_confidence", "obfuscation", "ordinary"]

RISK_LABELS: dict[Risk, str] = {
    "name": "possible name",
    "literal": "possible literal",
    "low_confidence": "low confidence",
    "obfuscation": "disguised word",
    "ordinary": "ordinary",
}
LOW_CONFIDENCE = 0.9
_CONTEXT_CHARS = 50
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n])[\W\d]*\Z")
_NAME_CUE = re.compile(
    r"(?:\b(?:named|called|name is|name's|mrs?\.?|ms\.?|dr\.?|dear|cc|ask|tell|pay|email)"
    r"|\d\S* (?:to|from)) \Z",
    re.IGNORECASE,
)
_NAME_CONTINUATION = re.compile(r"['’]s\b| [A-Z][a-z]")
_LITERAL_CUE = re.compile(
    r"""(?:\b(?:user(?:name)?|password|key|code|id|word|string|table|column|field|file|folder|variable|function
    |class|branch|package|tag|label)(?:\ is|:)?\ |(?:^|\s)["'“‘«`*#@]+|[=_/\\])\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_LITERAL_CONTINUATION = re.compile(r"""["”»`(_/\\]| ?=""")


@dataclass(frozen=True)
class EditInContext:
    original: str
    replacement: str
    count: int
    confidence: float
    line: int
    before: str
    after: str
    risk: Risk

    @property
    def rank(self) -> tuple[bool, float, int]:
        """Sorts possible names and literals first, and then by ascending confidence."""
        return self.risk not in ("name", "literal"), self.confidence, self.line


def describe_edits(text: str, repair: Repair, line: int) -> list[EditInContext]:
    disguised_offsets = {finding.start for finding in repair.findings if finding.kind == "obfuscation"}
    described = []
    for edit in repair.edits:
        start, end = max(0, edit.start - _CONTEXT_CHARS), edit.end + _CONTEXT_CHARS
        before = "…" * (start > 0) + text[start : edit.start]
        after = text[edit.end : end] + "…" * (end < len(text))
        risk = "obfuscation" if edit.start in disguised_offsets else _classify_risk(edit, before, after)
        described.append(
            EditInContext(edit.original, edit.replacement, 1, edit.confidence, line, before, after, risk)
        )
    return described


def _classify_risk(edit: Edit, before: str, after: str) -> Risk:
    word = edit.original
    # A capital letter is no evidence in an all-capitals text, nor by itself at the start of a sentence.
    has_capital = word != word.lower() and not (before + word + after).isupper()
    is_sentence_case = word[1:] == word[1:].lower() and _SENTENCE_START.search(before)
    if _NAME_CUE.search(before) or (
        has_capital and (not is_sentence_case or _NAME_CONTINUATION.match(after))
    ):
        return "name"
    if any(map(str.isdigit, word)) or _LITERAL_CUE.search(before) or _LITERAL_CONTINUATION.match(after):
        return "literal"
    return "low_confidence" if edit.confidence < LOW_CONFIDENCE else "ordinary"
