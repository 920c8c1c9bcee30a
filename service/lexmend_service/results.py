"""Formats the library's results for the commands and routes."""

import dataclasses
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexmend import Edit


def split_by_edits(text: str, edits: Sequence[Edit]) -> list[tuple[str, str | None]]:
    """Split `text` at its edits: each segment as typed, with its replacement if it has one."""
    parts: list[tuple[str, str | None]] = []
    offset = 0
    for edit in edits:
        parts += [(text[offset : edit.start], None), (edit.original, edit.replacement)]
        offset = edit.end
    return [*parts, (text[offset:], None)]


def escape_unprintable(text: str) -> str:
    """Escape control and format characters, which would shift columns or be interpreted by a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def serialize_json(result: object) -> str:
    """ASCII only, so that a lone surrogate in a text can be sent."""
    return json.dumps(result, default=_convert_dataclass)


def _convert_dataclass(result: Any) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
