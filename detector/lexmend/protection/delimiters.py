"""Text between delimiters: LaTeX, placeholders, JSON, markup and a call's arguments."""

import re
from collections.abc import Iterator

from lexmend.protection.machine_tokens import find_speaker_labels
from lexmend.protection.spans import Span, find_matches

# No body can contain its own opening delimiter, so each character is scanned once for each kind.
_DELIMITED = re.compile(
    r"""
      \$\$ [^$]{1,4000}+ \$\$
    | \$(?![\s\d]) [^$\n]{1,400}+ (?<!\s)\$(?!\d)           # not "$3 and $4"
    | \$\d [^$\n.?!]{0,200}+ (?<!\s)\$(?!\d)
    | \\\( (?:(?!\\[()]).){1,400}+ \\\)
    | \\\[(?<!\\\\\[) (?s:\\\\\[|(?!\\[\[\]]).){1,2000}+ \\\]
    | \\begin\{ (?s:(?!\\(?:begin|end)\{).){1,4000}+ (?=\\(?:begin|end)\{)
    | \\end\{ (?s:(?!\\(?:begin|end)\{).){1,4000}+ (?=\\end\{)  # the rest of an outer environment
    | \{ [^{}]{1,2000}+ \}                                  # placeholders, JSON, blocks
    | \[ (?![^\[\]()\n]{1,200}+\)) [^\[\]\n]{1,200}+ \]     # not the intervals "[0, 1) and (0, 1]"
    | </?[A-Za-z] [^<>\n]{0,300}+ > | <[%?] [^<>\n]{1,300}+ (?<=[%?])>
    | \((?<=\w\() [^()\n]{1,200}+ \)                        # a call's arguments
    """,
    re.VERBOSE,
)


def find_delimited_spans(text: str) -> Iterator[Span]:
    if any(opening in text for opening in "$\\{[<("):
        labels = find_speaker_labels(text)
        yield from (span for span in find_matches(text, _DELIMITED) if span not in labels)
