"""Writes every edit to a CSV file whose cells a spreadsheet reads as text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import BinaryIO

from lexmend_service.audit.edit_review import EditInContext
from lexmend_service.results import escape_unprintable

HEADER = '\ufeff"line","risk","confidence","original","replacement","context"\r\n'.encode()
"""Excel needs the byte-order mark to read UTF-8."""
# Where the list separator is a semicolon, a spreadsheet starts a cell after each one, even inside quotes.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?=[ "]*[-+=@＝＋－＠])')
_BOOLEAN_OR_DATE = re.compile(r"true|false|[a-z]{3,9}[ ./-]?\d[\d ,./-]*", re.IGNORECASE)


def write_edits(file: BinaryIO, edits: Iterable[EditInContext]) -> None:
    """Append a row for each of `edits` to a `file` that starts with `HEADER`."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_STRINGS)
    for edit in edits:
        context = f"{edit.before}[{edit.original} → {edit.replacement}]{edit.after}"
        texts = map(_escape_cell, (edit.original, edit.replacement, context))
        writer.writerow([edit.line, edit.risk, round(edit.confidence, 4), *texts])
    file.write(buffer.getvalue().encode())


def _escape_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from evaluating a cell as a formula, a number or a date."""
    text = _FORMULA_AFTER_SEMICOLON.sub(";'", escape_unprintable(text))
    has_text_prefix = not text or text[0].isalpha() or text[0] in "[…"
    return text if has_text_prefix and not _BOOLEAN_OR_DATE.fullmatch(text) else f"'{text}"
