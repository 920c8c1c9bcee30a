"""Holds the JSON finder and splicer to the standard parser. Used by a property test and by the fuzzer."""

import copy
import json
from typing import NamedTuple

from lexmend_service.protocols import json_splice

ESCAPES = [
    *(r"\n", r"\"", r"\\", r"\/", r"\u00e9", r"\u0061", r"\u0000"),
    *(r"\ud7ff", r"\ud800", r"\uDBFF", r"\udc00", r"\uDFFF", r"\ue000"),  # the surrogates' edges
    *(r"\ud800\udc00", r"\uDBFF\uDFFF", r"\uD83D\ude00"),
]


class Change(NamedTuple):
    start: int
    end: int
    replacement: str


def find_strings(value, path=()):
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from find_strings(item, (*path, key))


def parse_with_stdlib(body):
    return json.loads(body.decode("utf-8-sig"), parse_int=float)


def pair_offsets(cuts, replacement):
    """Pairs up sorted offsets."""
    return [Change(start, end, replacement) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]


def check_splice(body, changes):
    """The spliced body means what editing the parsed body would give, and nothing else in it has moved."""
    expected = [copy.deepcopy(parse_with_stdlib(body))]
    for path, edits in changes.items():
        parent, key = expected, 0
        for step in path:
            parent, key = parent[key], step
        for start, end, replacement in reversed(edits):
            parent[key] = parent[key][:start] + replacement + parent[key][end:]

    spliced = json_splice.splice(body, changes)

    # Compared as JSON, where NaN equals NaN, order counts, and surrogates that now touch are one pair.
    assert json.dumps(parse_with_stdlib(spliced)) == json.dumps(expected[0])

    # Putting a mark at both ends of each change, and no more, must leave every byte of the body in place.
    mark = "#" + "x" * (body.count(b"x") + 1) + "#"
    marks = {
        path: [Change(offset, offset, mark) for edit in edits for offset in edit[:2]]
        for path, edits in changes.items()
    }
    pieces = json_splice.splice(body, marks).split(mark.encode())
    assert b"".join(pieces) == body
    position = 0
    for kept in pieces[::2]:
        position = spliced.index(kept, position) + len(kept)
