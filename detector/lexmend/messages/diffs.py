"""Diffs and patches that have no fence."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

_DIFF = re.compile(
    r"""^(?:
      (?: diff\ --\w | Index:\ \S++\r?\n=== | ---\ [^\n]*+\n\+\+\+\  | @@(?:\ -\d|\r?\n[-+\ ])
        | \*\*\*\ Begin\ Patch
        | -[^\n]*+\n\+                                    # no header: a removed line, then an added one
      ) [^\n]*+
      (?: (?:\r?\n){1,3}+
          (?: [-+\ \\] | @@ | \*\*\* | === | diff\ -- | index\ [\da-f] | (?:new|old|deleted)\ (?:file\ )?mode
            | similarity\ index | (?:rename|copy)\ (?:from|to) | Binary\ files
          ) [^\n]*+
      )*+
    | <{7}\ (?:[^\n]*+\n(?![<>]{7}))*+[^\n]*+(?:\n>{7}[^\n]*+)?  # a merge conflict or a search-replace block
    )""",
    re.VERBOSE | re.MULTILINE,
)
_HUNK_LINE_STARTS = ("-", " ")


def find_diffs(text: str) -> Iterator[Span]:
    if not ("\n+" in text or "@@" in text or "<<<<<<<" in text):
        return
    previous_end = 0
    for start, end in find_matches(text, _DIFF):
        while start > previous_end:  # without a header, the hunk's first lines precede the match
            line_start = text.rfind("\n", 0, start - 1) + 1
            if not text.startswith(_HUNK_LINE_STARTS, line_start):
                break
            start = line_start
        yield start, end
        previous_end = end
