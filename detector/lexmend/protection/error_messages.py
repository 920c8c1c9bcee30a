"""Error messages and warnings that are pasted into a line."""

import re
from collections.abc import Iterator

from lexmend.protection.spans import Span

_KEYWORDS = ("rror", "RROR", "xception", "arning", "WARN", "fatal", "FATAL", "panic", "INFO", "DEBUG")
_MESSAGE = re.compile(
    r"""(?: \b(?: (?P<plain>[Ee]rror) | [A-Z]\w{0,40}(?:Error|Exception|Warning)
                | ERROR | fatal | FATAL | panic | warning | WARN(?:ING)? )
            (?:\[\w++\]|\ [A-Z]*+\d++)?:
          | ^\[?(?:ERROR|FATAL|WARN(?:ING)?|INFO|DEBUG)\b
        ) [^\r\n]*+""",
    re.VERBOSE | re.MULTILINE,
)
# A program does not write in the first person, so such a clause is the user's.
_USER_CLAUSE = re.compile(
    r"(?:(?P<separator>[,.?!;]|\ -)\ (?:[A-Za-z']{1,20}+\ ){0,5}?|\ (?:when|whenever|after|but|and|so)\ )"
    r"(?:[Ii]|[Mm]y|me)\ (?=[a-z])"
)


def find_error_messages(text: str) -> Iterator[Span]:
    if not any(keyword in text for keyword in _KEYWORDS):
        return
    for message in _MESSAGE.finditer(text):
        clause = _USER_CLAUSE.search(text, *message.span())
        if not clause:
            yield message.span()
        elif clause["separator"] or not message["plain"]:  # else the user retells the error in one sentence
            yield message.start(), clause.start()
