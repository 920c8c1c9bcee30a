"""Fenced code blocks and inline code."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

# People also open fences in mid-line.
_FENCE = re.compile(r"`{3,}+|(?<!\S)~{3,}+(?=\w*+[ \t]*+(?:\r?\n|\Z))|\"{3}|(?<!')'{3}(?!')")
_LANGUAGE = re.compile(r"\w{1,20}+\r?\n")
_CODE_OPENING = re.compile(r"``*+|~~~++|\"\"\"|'''")
# A backtick inside a word is an apostrophe, and ``this'' is a quotation.
_INLINE_CODE = re.compile(r"(?<!`)(?!(?<=[^\W_])`(?:[stdm]|ll|re|ve)\b)(`{1,2})(?!`)(?:(?!'')[^`\n])++\1")


def find_fenced_blocks(text: str) -> Iterator[Span]:
    if not ("```" in text or "~~~" in text or '"""' in text or "'''" in text):
        return
    offset = 0
    while opening := _FENCE.search(text, offset):
        offset = _find_block_end(text, opening)
        yield opening.start(), offset


def _find_block_end(text: str, opening: re.Match[str]) -> int:
    """Return the end of the block that `opening` starts. An unclosed block runs to the end of `text`.

    A fence with a language name at the start of a line opens a nested block, as in a Markdown file.
    """
    marker, depth = opening[0], 1
    for fence in _FENCE.finditer(text, opening.end()):
        if fence[0].startswith(marker):
            start, end = fence.span()
            is_nested = marker[0] == "`" and text[start - 1] == "\n" and _LANGUAGE.match(text, end)
            depth += 1 if is_nested else -1
            if not depth:
                return end
    return len(text)


def find_inline_code(text: str) -> list[Span]:
    return list(find_matches(text, _INLINE_CODE)) if "`" in text else []


class CodeSkipper:
    """Walks forward through a text and collects its code, except in the spans that the caller jumps over.

    A fence inside such a span, which may be a whole file, then cannot pair with one outside it.
    """

    def __init__(self, text: str) -> None:
        self.spans: list[Span] = []
        self._text = text
        self._offset = 0

    def advance_to(self, offset: int) -> bool:
        """Collect the code that starts before `offset`, and return whether `offset` is outside it."""
        while self._offset < offset and (opening := _CODE_OPENING.search(self._text, self._offset, offset)):
            start, end = opening.span()
            if fence := _FENCE.match(self._text, start):
                end = _find_block_end(self._text, fence)
            elif inline_code := _INLINE_CODE.match(self._text, start):
                end = inline_code.end()
            if fence or inline_code:
                self.spans.append((start, end))
            self._offset = end
        self._offset = max(self._offset, offset)
        return self._offset == offset

    def jump_to(self, offset: int) -> None:
        self._offset = offset
