"""Operands beside an operator, and units after a numeral."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span, find_matches

_OPERATOR = re.compile(r"[=<>+*/^×÷·≈≠≤≥] ")
_OPERAND = re.compile(
    r"""(?<![^\W_])[^\W_]{1,4}+(?=\ (?:[=<>+*/^×÷·≈≠≤≥]|[=!<>]=|->|=>)\ )
    | (?<=\ [=<>+*/^×÷·≈≠≤≥]\ )[^\W_]{1,4}+(?![^\W_])
    | (?<!\w)\w{1,40}+(?=\ ==?\ )""",
    re.VERBOSE,
)
_UNIT = re.compile(
    r"""\d[\ \u00a0-]?
    (?: [pnuµm]s | [pnuµmcdkMGT]? (?:[gmlLVAWJNSBbF]|Hz|Pa|Wh|Ah|mol|cal|Eq|eV|bps|bar|IU|Osm|Gy|Sv|sec)
      | mc?gs? | kgs | kms | oz | lbs? | ft | yds? | mi | mph | kph | rpm | psi | tsp | tbsp | qt | pts? | gal
      | hrs? | mins? | secs | yrs? | wks? | mos? | ha | sq | cc | px | fps | ppm | bpm | [ap]m | pcs?
    )\b""",
    re.VERBOSE,
)


def find_quantities(text: str) -> Iterator[Span]:
    yield from find_matches(text, _UNIT)
    if _OPERATOR.search(text):
        yield from find_matches(text, _OPERAND)
