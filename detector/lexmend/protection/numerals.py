"""Numerals that are visibly damaged. They are reported and never guessed."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import ProtectedSpans, Span, find_matches

_SUSPECT = re.compile(r"\d[$#@&!?OoIlqwrtyuip,.]")
_DAMAGED = re.compile(
    r"""(?<![\w.,/:#@=\\-])(?=[$€£]?\d)(?:
      [$€£]?\d{1,9}+ [$#@&!?OoIlqwrtyuip] \d{1,9}+              # a neighbouring key or a look-alike
    | [$€£]?\d{1,9}+ O{1,3}+
    | [$€£]?\d{1,3}+ (?:,\d{3})*+ , (?:\d{1,2}+|\d{4,9}+) \.\d{1,2}+  # a misplaced comma
    | [$€£]\d{1,3}+ ,\d{4,9}+
    | [$€£]?\d{1,9}+ (?:\.,|,\.|,,) \d{1,9}+
    )(?![\w/@]|[.,:-]\d)""",
    re.VERBOSE,
)


def find_damaged_numerals(text: str, protected: ProtectedSpans) -> Iterator[Span]:
    """Yield each damaged numeral that is not inside a larger span of `protected`."""
    if not _SUSPECT.search(text):
        return
    for start, end in find_matches(text, _DAMAGED):
        is_protected_before = protected.overlaps(max(start - 1, 0), start)
        is_protected_after = protected.overlaps(end, end + 1) and protected.overlaps(end + 1, end + 2)
        if not (is_protected_before or is_protected_after):
            yield start, end
