"""Text in quotation marks."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

# No body can contain its own opening mark, so each character is scanned once for each kind.
_QUOTED = re.compile(
    r"""
      "(?<![^\W_]") (?:[^"\n]|\n(?!\s{0,9}\n)){1,4000}+ "
    | “ [^“”"]{1,4000}+ [”"] | „ [^„“”"]{1,4000}+ [”“"] | « [^«»]{1,4000}+ »
    | '(?<![^\W_].|['.,!?].)(?=\S)(?!\d0s\b) (?:[^'‘’\n]|(?<=[^\W_])['’](?=\w)){1,400}+ ['’]
    | ‘(?<![^\W_].|['.,!?].)(?=\S) (?:[^'‘’\n]|(?<=[^\W_])['’](?=\w)){1,400}+ ['’]
    """,
    re.VERBOSE,
)


def find_quotations(text: str) -> Iterator[Span]:
    return find_matches(text, _QUOTED)
