"""SQL that is typed into a sentence without quotes."""

import re
from collections.abc import Iterator

from lexmend.protection.scanning import ScannedText
from lexmend.protection.spans import Span, find_matches

_KEYWORDS = ("SELECT", "DISTINCT", "FROM", "WHERE", "JOIN", "INTO", "UPDATE", "TABLE", "COLUMN", "SET", "BY")
_CLAUSE = re.compile(rf"(?:{'|'.join(_KEYWORDS)}) [a-z][\w.]*+(?:, [a-z][\w.]*+)*+")
_LOWERCASE_QUERY = re.compile(
    r"""\bselect\ (?:distinct\ )?[\w.*()]++(?:,\ [\w.*()]++)*+
    \ from\ \w++\ (?:where|order\ by|group\ by|join)\ \S++""",
    re.VERBOSE,
)


def find_sql(scanned: ScannedText) -> Iterator[Span]:
    text = scanned.text
    yield from (
        span for span in find_matches(text, _CLAUSE) if not text[max(span[0] - 1, 0) : span[0]].isalnum()
    )
    if "select" in scanned.forms:
        yield from find_matches(text, _LOWERCASE_QUERY)
