"""Converts a repair to what the playground displays. JavaScript does not count offsets in code points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from lexmend import Repair
from lexmend_service.results import split_by_edits

SKIP_REASONS = {
    "code": "Code, commands, logs, URLs, paths and maths are not checked.",
    "literal": "Quotations, quantities, names and other literal values are not checked.",
    "context": "Documents and tool output are not checked, because no person typed them here.",
    "proofreading": "The prompt asks about the spelling of this text.",
    "language": "This text is not in English.",
    "custom": "This text matches a pattern in the protect setting.",
}
FINDING_REASONS = {
    "low_confidence": "No suggestion is probable enough.",
    "no_candidate": "No word is similar enough.",
    "name": "It may be a name.",
    "meaning": "An edit could reverse the meaning.",
    "numeral": "A damaged number is never guessed.",
    "earlier_message": "An earlier message has the same word.",
    "proofreading": "The prompt asks about spelling.",
    "too_long": "It has more typed text than the max_typed_chars setting allows.",
    "untagged": "It has none of the tags in the typed_tags setting.",
    "completion": "The prompt is a text to be continued.",
    "protected": "It is in a skipped span.",
    "context": "It is in context, which is never edited.",
}


@dataclass(frozen=True, slots=True)
class Segment:
    """A run of the input whose characters are all displayed alike."""

    text: str
    replacement: str | None
    finding_index: int | None
    skip_reason: str | None


def split_segments(text: str, repair: Repair) -> list[Segment]:
    """Split `text` at its edits, findings and skipped spans. An edit is never split."""
    finding_indices = _label_characters(
        len(text), ((finding.start, finding.end, index) for index, finding in enumerate(repair.findings))
    )
    skip_reasons = _label_characters(
        len(text), ((span.start, span.end, span.reason) for span in repair.skipped)
    )
    segments, start = [], 0
    for original, replacement in split_by_edits(text, repair.edits):
        end = start + len(original)
        if replacement is not None:
            finding_index = next((index for index in finding_indices[start:end] if index is not None), None)
            segments.append(Segment(original, replacement, finding_index, None))
        else:
            runs = groupby(range(start, end), lambda offset: (finding_indices[offset], skip_reasons[offset]))
            segments += [Segment("".join(text[offset] for offset in run), None, *key) for key, run in runs]
        start = end
    return segments


def split_tokens(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """Return a string for each token. A character of several tokens goes with the first."""
    tokens, offset = [], 0
    for _, end in spans:
        tokens.append(text[offset:end])
        offset = max(offset, end)
    return tokens


def _label_characters[Label](length: int, spans: Iterable[tuple[int, int, Label]]) -> list[Label | None]:
    labels: list[Label | None] = [None] * length
    for start, end, label in spans:
        labels[start:end] = [label] * (end - start)
    return labels
