"""Parses a JSON body within limits, and changes words in its strings while every other byte stays.

Parsing is the standard library's. Only a body that has edits is walked a second time, and only along
the paths to the edited strings.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from json.encoder import encode_basestring_ascii
from typing import Any, Protocol

from lexmend_service.errors import InvalidBodyError, PayloadTooLargeError
from lexmend_service.files import BYTE_ORDER_MARK

MAX_DEPTH = 200
MAX_VALUES = 1_000_000

type JsonPath = tuple[str | int, ...]
type _Span = tuple[int, int]


class Replacement(Protocol):
    """Offsets count code points of the decoded string."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def replacement(self) -> str: ...


type Changes = Mapping[JsonPath, Sequence[Replacement]]
"""For each string, its replacements: in order, and not overlapping."""

# No number is ever used, and int() refuses very long ones.
_DECODER = json.JSONDecoder(parse_int=float)
_NON_STRUCTURAL_BYTES = bytes(set(range(256)) - set(b'"[]{},'))
_DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_QUOTED = re.compile(rb'"[^"]*"?')
_BETWEEN_VALUES = re.compile(r"[ \t\n\r,:\xef\xbb\xbf]*")
_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.", re.IGNORECASE)


def parse_json(body: bytes) -> Any:
    _check_structure(body)
    try:
        document = body.decode().removeprefix(BYTE_ORDER_MARK)
        del body  # lowers the peak memory if the caller holds no reference
        return _DECODER.decode(document)
    except UnicodeDecodeError as error:
        raise InvalidBodyError(f"not UTF-8: byte {error.start} is invalid") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno} " if error.lineno > 1 else ""
        raise InvalidBodyError(f"not valid JSON: {error.msg}: {line}column {error.colno}") from None


def splice(body: bytes, changes: Changes) -> bytes:
    """Apply `changes` to a body that `parse_json` accepts."""
    spans = _ValueLocator(body, changes).locate_values()
    segments: list[bytes | memoryview] = []
    view, offset = memoryview(body), 0
    for path in sorted(changes, key=spans.__getitem__):
        start, end = spans[path]
        segments += [view[offset:start], _edit_literal(body[start:end].decode(), changes[path]).encode()]
        offset = end
    return b"".join([*segments, view[offset:]])


def extract(body: bytes, path: JsonPath) -> bytes:
    """Return the bytes of the value at `path` in a body that `parse_json` accepts."""
    start, end = _ValueLocator(body, [path]).locate_values()[path]
    return body[start:end]


def _check_structure(body: bytes) -> None:
    """Parsed, a body of brackets takes thirty times its size; so count first, at the speed of a copy."""
    if len(body) < MAX_VALUES and body.count(b"[") + body.count(b"{") <= MAX_DEPTH:
        return
    size_error = PayloadTooLargeError(f"more than {MAX_VALUES:,} JSON values")
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NON_STRUCTURAL_BYTES)
    if marks.count(b'"') > 4 * MAX_VALUES:  # a key and a string each
        raise size_error
    structure = _QUOTED.sub(b"", marks)
    brackets = structure.replace(b",", b"")
    if len(structure) - len(brackets) // 2 > MAX_VALUES:  # commas and pairs of brackets
        raise size_error
    if max(accumulate(map(_DEPTH_CHANGE.__getitem__, brackets)), default=0) > MAX_DEPTH:
        raise PayloadTooLargeError(f"JSON nested more than {MAX_DEPTH} levels deep")


class _ValueLocator:
    """Finds the byte spans of the values at `paths`."""

    def __init__(self, body: bytes, paths: Collection[JsonPath]) -> None:
        self._body, self._paths, self._spans = body, paths, dict[JsonPath, _Span]()
        self._parents = {path[:length] for path in paths for length in range(len(path))}
        # One character for each byte, and no escape that decodes to a wider one. Offsets are then those of
        # `body`, and one emoji cannot make a large string take four bytes for each character.
        self._document = body.replace(b"\\u", b"\\/").decode("latin-1")

    def locate_values(self) -> dict[JsonPath, _Span]:
        """Of a repeated key the last counts, as in the parser."""
        self._walk_value(self._skip_separators(0), ())
        return self._spans

    def _walk_value(self, start: int, path: JsonPath) -> int:
        """Record the spans that are in the value at `start`, and return the offset of its end."""
        document, opener = self._document, self._document[start]
        if opener not in "[{" or path not in self._parents:
            end = _DECODER.raw_decode(document, start)[1]
            if path in self._paths:
                self._spans[path] = start, end
            return end

        offset, index = self._skip_separators(start + 1), 0
        while document[offset] not in "]}":
            key: str | int = index
            if opener == "{":
                name, key_end = _DECODER.raw_decode(document, offset)
                is_plain = name.isascii() and len(name) == key_end - offset - len('""')
                key = name if is_plain else _DECODER.raw_decode(self._body[offset:key_end].decode(), 0)[0]
                offset = self._skip_separators(key_end)
            offset, index = self._skip_separators(self._walk_value(offset, (*path, key))), index + 1
        return offset + 1

    def _skip_separators(self, offset: int) -> int:
        separators = _BETWEEN_VALUES.match(self._document, offset)
        return separators.end() if separators else offset


def _edit_literal(literal: str, replacements: Sequence[Replacement]) -> str:
    offsets, segments, offset = _LiteralOffsets(literal), [], 0
    for change in replacements:
        replacement = encode_basestring_ascii(change.replacement)[1:-1]
        segments += [literal[offset : offsets.map_offset(change.start)], replacement]
        offset = offsets.map_offset(change.end)
    return "".join([*segments, literal[offset:]])


class _LiteralOffsets:
    """Maps ascending offsets in a decoded string to offsets in its JSON literal."""

    def __init__(self, literal: str) -> None:
        self._escapes: Iterator[re.Match[str]] = _ESCAPE.finditer(literal)
        self._next_escape = next(self._escapes, None)
        self._shift = len('"')

    def map_offset(self, offset: int) -> int:
        while self._next_escape and self._next_escape.start() < offset + self._shift:
            self._shift += len(self._next_escape.group()) - 1
            self._next_escape = next(self._escapes, None)
        return offset + self._shift
