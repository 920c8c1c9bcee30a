"""Applies edits to a text."""

from collections.abc import Iterable

from lexmend.results import Edit


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return `text` with each edit's span replaced. `edits` are sorted by `start` and do not overlap."""
    parts, offset = [], 0
    for edit in edits:
        parts += [text[offset : edit.start], edit.replacement]
        offset = edit.end
    return "".join([*parts, text[offset:]])
