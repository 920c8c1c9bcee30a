"""The streaming reader of CSV and JSON tables that the audit and the benchmark share. Not a public API.

A fault of the whole file raises `TableError`. A fault of one row is yielded as a `RowError`, and the caller
decides whether it is fatal.
"""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from pathlib import PurePath
from typing import Any, BinaryIO, Literal, NamedTuple, TextIO

from lexmend_models.errors import LexmendError

TableFormat = Literal["jsonl", "csv", "text"]
type RequiredColumns = Sequence[Collection[str]]

TEXT_COLUMN = "text"
"""The column of a row that is only a string: a line of plain text, or a JSON string."""

_FORMAT_BY_SUFFIX: dict[str, TableFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
}
_CHUNK_CHARS = 2**16
_HEAD_CHUNK_COUNT = 20
_MAX_TOTAL_ROWS = 10
_ZIP_MAGIC = "PK\x03\x04"
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_INVALID_CHARACTER = re.compile("[\0\udc80-\udcff]")  # surrogateescape maps invalid bytes to this range
_INVALID_ENCODING = "has a NUL or bytes that are not UTF-8; save the file as UTF-8"
_JSON_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:')
_JSON_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:\{\s*"|"[^"\\]*+(?:\\.[^"\\]*+)*+"\s*[,\]]|\]\s*\Z)|\{\s*\n)')
_JSON_SEPARATORS = re.compile(r"[\s,\[\]]*")
_SENTENCE = re.compile(r"[?!]|(\s\S+){4}")
_TOTAL_LABEL = re.compile(r"((grand |sub-?)?totals?|sum|average|mean|count) ?:?", re.IGNORECASE)


class TableError(LexmendError):
    """No row of the file can be read. The message names the file and the cause."""


class MissingColumnError(TableError):
    """No line at the start of a CSV file has the required columns."""


class Row(NamedTuple):
    number: int
    """From 1, in units of `Table.row_unit`."""
    values: dict[str, Any]
    """By normalized column name. A CSV cell is a stripped string, and a short row lacks its last columns."""


class RowError(NamedTuple):
    number: int
    cause: str


class TotalRow(NamedTuple):
    """A spreadsheet's footer row: a label such as "Total", followed by numbers only."""

    number: int
    label: str


class Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]


@dataclass(frozen=True)
class Table:
    format: TableFormat
    rows: Iterator[Row | RowError | TotalRow]
    row_unit: Literal["line", "item"] = "line"
    """What a row's number counts: lines, or the items of a JSON array or of indented JSON."""
    header: Header | None = None
    """Of a CSV file."""


class _Line(NamedTuple):
    number: int
    text: str


def decode_stream(file: BinaryIO) -> TextIO:
    """Return `file` as `read_table` takes it. Closing the result closes `file`."""
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def read_table(
    file: TextIO,
    name: str,
    required_columns: RequiredColumns,
    *,
    optional_columns: Collection[str] = (),
    table_format: TableFormat | None = None,
    allow_text: bool = False,
    max_row_chars: int = 64 * 2**20,
) -> Table:
    """Read the start of `file`, and return a table that streams its rows while `file` is open.

    Args:
        file: From `decode_stream`.
        name: For messages. Its suffix gives the format; an unknown suffix leaves that to the first lines.
        required_columns: For each column that a CSV header must have, its alternative names.
        optional_columns: The other columns that the caller reads. Only these and the required ones must be
            unique and valid UTF-8 in a CSV file.
        table_format: Overrides the suffix.
        allow_text: Whether a file of unknown format may be plain text, with one row for each line.
    """
    chunks: Iterator[str] = iter(partial(file.readline, _CHUNK_CHARS), "")
    head_chunks = list(islice(chunks, _HEAD_CHUNK_COUNT))
    head_text, chunks = "".join(head_chunks), chain(head_chunks, chunks)
    head = [_Line(number, text) for number, text in enumerate(head_text.split("\n"), 1) if text.strip()]
    if not head_text:
        raise TableError(f"{name} is empty")
    if head_text.startswith(_ZIP_MAGIC):
        raise TableError(f"{name} is a workbook or a ZIP archive; save it as CSV in UTF-8, or extract it")
    if head and "\0" in head[0].text:
        raise TableError(f"{name} is UTF-16 or binary, not UTF-8 text; save it as UTF-8")

    table_format = table_format or _FORMAT_BY_SUFFIX.get(PurePath(name).suffix.lower())
    if table_format in (None, "jsonl") and _JSON_DOCUMENT.match(head_text):
        return Table("jsonl", _read_json_items(chunks, max_row_chars), "item")
    table_format = table_format or _detect_format(head, required_columns, allow_text)
    lines = _join_lines(chunks, max_row_chars)
    if table_format != "csv":
        return Table(table_format, _read_line_rows(lines, is_json=table_format == "jsonl"))

    header = _find_header(head, required_columns)
    if header is None:
        expected = ", and with ".join(" or ".join(map(repr, names)) for names in required_columns)
        raise MissingColumnError(f"{name} has no header line with {expected}")
    used_columns = {*chain(*required_columns), *optional_columns}
    if repeated := [column for column in sorted(used_columns) if header.columns.count(column) > 1]:
        raise TableError(f"{name}, line {header.line}, has the column {repeated[0]!r} twice; rename one")
    return Table(
        "csv", _mark_totals(_read_csv_rows(lines, header, used_columns, max_row_chars)), "line", header
    )


def normalize_name(name: str) -> str:
    """Return a column's name as it is in `Row.values`."""
    return name.strip().lower()


def _detect_format(head: Sequence[_Line], required_columns: RequiredColumns, allow_text: bool) -> TableFormat:
    if 2 * sum(_JSON_OBJECT.search(line.text) is not None for line in head) >= len(head):
        return "jsonl"
    if not allow_text:
        return "csv"
    # Neither a sentence that has a column's name between commas nor that name on a later line is a header.
    header = _find_header(head, required_columns)
    if header is None or any(column.count(" ") > 1 for column in header.columns):
        return "text"
    first_row = next((line.text for line in head if line.number > header.line), "")
    has_matching_row = first_row.count(header.delimiter) >= len(header.columns) - 1 > 0
    return "csv" if header.line == head[0].number or has_matching_row else "text"


def _join_lines(chunks: Iterator[str], max_chars: int) -> Iterator[_Line | RowError]:
    """Each chunk ends at or before a line end. At most `max_chars` of a line are held in memory."""
    for number, first_chunk in enumerate(chunks, 1):
        parts, length = [], 0
        for chunk in chain([first_chunk], chunks):
            length += len(chunk)
            if length <= max_chars:
                parts.append(chunk)
            if chunk.endswith("\n"):
                break
        yield _Line(number, "".join(parts)) if length <= max_chars else _create_size_error(number, max_chars)


def _create_size_error(number: int, max_chars: int) -> RowError:
    return RowError(number, f"longer than the limit of {max_chars:,} characters")


def _read_line_rows(lines: Iterable[_Line | RowError], *, is_json: bool) -> Iterator[Row | RowError]:
    for line in lines:
        if isinstance(line, RowError):
            yield line
        elif text := line.text.strip().removeprefix("\ufeff"):  # concatenated files each have a BOM
            try:
                yield _create_row(line.number, json.loads(text) if is_json else text, text)
            except (ValueError, RecursionError) as error:
                yield RowError(line.number, f"not one JSON object a line ({_describe_json_error(error)})")


def _read_json_items(chunks: Iterator[str], max_chars: int) -> Iterator[Row | RowError]:
    """Yield the items of top-level arrays, and top-level objects. A syntax error ends the iteration."""
    decoder, buffer, offset = json.JSONDecoder(), "", 0
    for number in count(1):
        while True:
            if separators := _JSON_SEPARATORS.match(buffer, offset):
                offset = separators.end()
            try:
                value, end = decoder.raw_decode(buffer, offset)
                break
            except (ValueError, RecursionError) as error:
                # The item may be incomplete. Doubling the buffer keeps the total time linear.
                buffer, offset = buffer[offset:], 0
                if len(buffer) <= max_chars and (more := _take_chars(chunks, max(len(buffer), _CHUNK_CHARS))):
                    buffer += more
                    continue
                if buffer:
                    cause = f"invalid JSON or over {max_chars:,} characters ({_describe_json_error(error)})"
                    yield RowError(number, f"{cause}; the rest of the file was not read")
                return
        yield _create_row(number, value, buffer[offset:end])
        offset = end


def _take_chars(chunks: Iterator[str], min_chars: int) -> str:
    buffer = io.StringIO()
    while buffer.tell() < min_chars and (chunk := next(chunks, "")):
        buffer.write(chunk)
    return buffer.getvalue()


def _describe_json_error(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    return "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _create_row(number: int, value: object, source: str) -> Row | RowError:
    if _INVALID_CHARACTER.search(source):
        return RowError(number, _INVALID_ENCODING)
    if isinstance(value, str):
        return Row(number, {TEXT_COLUMN: value})
    if isinstance(value, dict):
        return Row(number, {normalize_name(name): field for name, field in value.items()})
    return RowError(number, "not a JSON object")


def _find_header(head: Sequence[_Line], required_columns: RequiredColumns) -> Header | None:
    """Return the first line that has the required columns and is no data row. It determines the delimiter."""
    headers = sorted(
        chain.from_iterable(
            _find_header_candidates(head, delimiter, required_columns) for delimiter in _DELIMITERS
        ),
        key=lambda header: header.line,
    )
    # A title above the header may consist of a column's name.
    header = next(chain((header for header in headers if sum(map(bool, header.columns)) > 1), headers), None)
    if header and len(header.columns) == 1:  # a spreadsheet quotes only the delimiter that it would have used
        return header._replace(delimiter=_NO_DELIMITER)
    return header


def _find_header_candidates(
    head: Sequence[_Line], delimiter: str, required_columns: RequiredColumns
) -> Iterator[Header]:
    max_title_width = 0
    for line in head:
        cells = next(csv.reader([line.text[:_CHUNK_CHARS]], delimiter=delimiter, skipinitialspace=True))
        columns = list(map(normalize_name, cells))
        width = sum(map(bool, columns))
        # One matching name may be a data cell, unless the lines above are titles, which fill fewer cells.
        is_below_titles = max_title_width < max(2, width) and not any(map(_SENTENCE.search, columns))
        is_plausible = not max_title_width or is_below_titles or len(required_columns) > 1
        if is_plausible and all(set(names) & set(columns) for names in required_columns):
            yield Header(line.number, delimiter, columns)
        max_title_width = max(max_title_width, width)


class _LineBuffer:
    """The input of `csv.reader`. It keeps the current row's lines, so an unclosed quote loses one line."""

    def __init__(self, lines: Iterator[_Line | RowError], max_row_chars: int) -> None:
        self._lines = lines
        self._max_row_chars = max_row_chars
        self._row_lines: list[_Line] = []
        self._row_chars = 0
        self._retry_queue: deque[_Line] = deque()
        self._last_retried_number = 0
        self.errors: deque[RowError] = deque()

    def __iter__(self) -> _LineBuffer:
        return self

    def __next__(self) -> str:
        line = self._retry_queue.popleft() if self._retry_queue else next(self._lines)
        while isinstance(line, RowError):
            self.errors.append(line)
            line = next(self._lines)
        self._row_lines.append(line)
        self._row_chars += len(line.text)
        if self._row_chars > self._max_row_chars:
            raise csv.Error(f"the row is longer than {self._max_row_chars:,} characters")
        return line.text

    def accept_row(self) -> int:
        """Return the number of the row's first line."""
        lines, self._row_lines, self._row_chars = self._row_lines, [], 0
        return lines[0].number

    def reject_row(self, error: csv.Error) -> RowError:
        """Queue the row's later lines again, each at most once, so that the total time is linear."""
        later_lines = self._row_lines[1:]
        retried = [line for line in later_lines if line.number > self._last_retried_number]
        lost_count = len(later_lines) - len(retried)
        self._retry_queue.extendleft(reversed(retried))
        if retried:
            self._last_retried_number = retried[-1].number
        extent = f" here and in the next {lost_count:,} lines" if lost_count else ""
        return RowError(self.accept_row(), f"bad quoting{extent} ({error})")


def _read_csv_rows(
    lines: Iterator[_Line | RowError], header: Header, used_columns: Collection[str], max_row_chars: int
) -> Iterator[Row | RowError]:
    csv.field_size_limit(max(csv.field_size_limit(), max_row_chars))
    buffer = _LineBuffer(islice(lines, header.line, None), max_row_chars)
    reader = csv.reader(buffer, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            yield buffer.reject_row(error)
            continue
        while buffer.errors:
            yield buffer.errors.popleft()
        if cells is None:
            return
        number, cells = buffer.accept_row(), [cell.strip().removeprefix("\ufeff") for cell in cells]
        # Concatenated files repeat their header.
        if any(cells) and list(map(normalize_name, cells)) != header.columns:
            yield _create_csv_row(number, cells, header, used_columns)


def _create_csv_row(
    number: int, cells: list[str], header: Header, used_columns: Collection[str]
) -> Row | RowError:
    if any(cells[len(header.columns) :]):
        return RowError(number, f"more cells than columns; put a text with {header.delimiter!r} in quotes")
    # Many programs write TSV without quoting, so two cells that start and end with a quote would merge.
    if header.delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
        return RowError(number, "a quotation mark joins several rows; save the file as CSV")
    values = dict(zip(header.columns, cells, strict=False))
    if any(_INVALID_CHARACTER.search(values.get(column, "")) for column in used_columns):
        return RowError(number, _INVALID_ENCODING)
    return Row(number, values)


def _mark_totals(rows: Iterable[Row | RowError]) -> Iterator[Row | RowError | TotalRow]:
    """Only rows at the end of the table are totals, so each candidate is held until another row follows."""
    candidates: list[tuple[Row, str]] = []
    for row in rows:
        if isinstance(row, Row) and len(candidates) < _MAX_TOTAL_ROWS and (label := _get_total_label(row)):
            candidates.append((row, label))
            continue
        yield from (candidate for candidate, _ in candidates)
        candidates.clear()
        yield row
    yield from (TotalRow(row.number, label) for row, label in candidates)


def _get_total_label(row: Row) -> str | None:
    label, *numbers = [cell for cell in row.values.values() if cell] or [""]
    is_total = _TOTAL_LABEL.fullmatch(label) and numbers and not any(map(str.isalpha, "".join(numbers)))
    return label if is_total else None
