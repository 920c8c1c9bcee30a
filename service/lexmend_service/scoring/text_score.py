"""What the proxy and the audit keep of the detector's result for one text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lexmend import Repair

CHECKED = "checked"


class TextScore(NamedTuple):
    """It does not contain the text, so neither does the cache."""

    score: float
    word_count: int
    """Of the typed text."""
    finding_count: int
    """Without those of obfuscation."""
    obfuscation: float
    char_counts: Mapping[str, int]
    """The characters that were `CHECKED`, and those that were skipped for each reason."""
    repair: Repair | None
    """With an empty `text`. None where only the counts are needed."""

    @classmethod
    def from_repair(cls, text: str, repair: Repair, *, keep_repair: bool) -> TextScore:
        char_counts = {CHECKED: len(text)}
        for span in repair.skipped:
            length = span.end - span.start
            char_counts[span.reason] = char_counts.get(span.reason, 0) + length
            char_counts[CHECKED] -= length
        typed_text = remove_context(text, repair) if "context" in char_counts else text
        word_count = max(1, len(typed_text.split()))
        kept_repair = replace(repair, text="") if keep_repair else None
        finding_count = sum(finding.kind != "obfuscation" for finding in repair.findings)
        return cls(repair.score, word_count, finding_count, repair.obfuscation, char_counts, kept_repair)


def remove_context(text: str, repair: Repair) -> str:
    """Return `text` with a line break in place of each span that `repair` skipped as context."""
    parts, offset = [], 0
    for span in repair.skipped:
        if span.reason == "context":
            parts.append(text[offset : span.start])
            offset = span.end
    return "\n".join([*parts, text[offset:]])


def compute_mean_score(scores: Sequence[TextScore]) -> float:
    """Return the mean of the texts' scores, weighted by their word counts."""
    return sum(text.score * text.word_count for text in scores) / sum(text.word_count for text in scores)
