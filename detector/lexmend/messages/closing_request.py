"""The line that a person types after pasted text whose end has no mark."""

import re

from lexmend.protection.request_wording import is_addressed_to_model, is_request
from lexmend.protection.spans import Span

_MAX_REQUEST_CHARS = 400
_USER_LABEL = re.compile(r"(?:(?P<speaker>user|human)|question|query): ", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"[\w ]{1,20}+: |[-*>#\d]")


def find_closing_request(text: str, span: Span, *, is_output: bool) -> int:
    """Return the start of the last line of `span` if it is a request, or else the end of `span`.

    A program's output, unlike a document, may well end in a line that is worded as an instruction.
    """
    start, end = span
    body, separator, line = text[start:end].rstrip().rpartition("\n")
    if not body or len(line) > _MAX_REQUEST_CHARS or line[0].isspace():
        return end
    is_paragraph = body.endswith(("\n", "\n\r"))
    if label := _USER_LABEL.match(line):
        is_typed = is_paragraph or (label["speaker"] is not None and is_request(line[label.end() :]))
    elif not is_paragraph and _OTHER_LABEL.match(line):  # a list item, a field or a speaker's turn
        is_typed = False
    elif is_paragraph and not is_output:
        is_typed = is_request(line)
    else:
        is_typed = is_addressed_to_model(line, is_strict=not is_paragraph)
    return start + len(body + separator) if is_typed else end
