"""Turns a log's rows into the prompts that the proxy would read."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePath
from typing import NamedTuple

from cachetools import LRUCache

from lexmend import Message
from lexmend.tabular import (
    MissingColumnError,
    Row,
    RowError,
    TableError,
    TableFormat,
    TotalRow,
    normalize_name,
    read_table,
)
from lexmend_service.audit import log_file, log_shapes
from lexmend_service.audit.logged_request import TEXT_FIELDS, LoggedRequest, RecordError, parse_request
from lexmend_service.audit.placeholders import reject_placeholder
from lexmend_service.errors import CommandError, RequestError
from lexmend_service.protocols.turns import JsonObject, Turn, check_text_count
from lexmend_service.settings import RequestSettings

_CACHED_TURN_COUNT = 50_000


class Prompt(NamedTuple):
    line: int
    messages: list[Message]
    """Of every role, up to the last of `new_indices`."""
    new_indices: list[int]
    """The user turns that no earlier record had. Only these are counted."""


class LogReader(ExitStack):
    """A context manager. Entering it reads the start of the log, and raises if no row can be read."""

    def __init__(
        self,
        file: io.BufferedReader,
        name: str,
        settings: RequestSettings,
        *,
        log_format: TableFormat | None = None,
        column: str | None = None,
    ) -> None:
        super().__init__()
        self._file, self._name, self._settings, self._format = file, name, settings, log_format
        self._column = normalize_name(column) if column else None
        self._history = _HistoryFilter()
        self._shape_names: set[str] = set()
        self.row_unit = "line"
        self.other_record_count = 0
        """The records so far that are not LLM calls, such as tool spans and embeddings."""

    def __enter__(self) -> LogReader:
        if self._column and self._format == "text":
            raise CommandError("--column needs JSON lines or CSV, not --format text")
        try:
            self._rows = self._open_parquet() if log_file.is_parquet(self._file) else self._open_table()
        except log_file.READ_ERRORS as error:
            raise CommandError(f"cannot read {self._name}: {error}") from error
        return self

    @property
    def description(self) -> str:
        """How the rows so far were interpreted."""
        return self._description + "".join(f", {name} records" for name in sorted(self._shape_names))

    def read_prompts(self) -> Iterator[Prompt | RowError]:
        number = 0
        try:
            for row in self._rows:
                number = row.number
                if isinstance(row, Row):
                    yield from self._read_row(row)
                elif isinstance(row, TotalRow):
                    yield RowError(number, f"the row {row.label!r} is skipped as a spreadsheet's total")
                else:
                    yield row
        except log_file.READ_ERRORS as error:
            yield RowError(number + 1, f"the file is damaged ({error}); the rest of it was not read")

    def _open_table(self) -> Iterator[Row | RowError | TotalRow]:
        name = self._name
        if (suffix := PurePath(name).suffix).lower() in log_file.COMPRESSION_SUFFIXES:
            name = name.removesuffix(suffix)
        try:
            table = read_table(
                self.enter_context(log_file.open_text(self._file)),
                name,
                [self._get_prompt_columns()],
                table_format=self._format,
                allow_text=not self._column,
                max_row_chars=self._settings.max_body_bytes,
            )
        except MissingColumnError as error:
            raise self._create_column_error() from error
        except TableError as error:
            raise CommandError(str(error)) from error
        self.row_unit, self._format = table.row_unit, table.format
        if header := table.header:
            title = f", header on line {header.line}" if header.line > 1 else ""
            self._description = f"CSV, column {self._select_column(header.columns)}{title}"
        elif table.format == "text":
            self._description = "one prompt a line"
        else:
            self._description = "JSON lines" if table.row_unit == "line" else "JSON"
        return table.rows

    def _open_parquet(self) -> Iterator[Row]:
        names = self._get_prompt_columns()
        columns, rows = log_file.read_parquet(
            self._file, self._name, lambda column: column in names or log_shapes.is_shape_column(column)
        )
        if set(names).isdisjoint(columns):
            raise self._create_column_error()
        self.row_unit, self._description = "row", f"Parquet, column {self._select_column(columns)}"
        return rows

    def _create_column_error(self) -> CommandError:
        expected = self._column or "prompt, text, messages or input"
        return CommandError(
            f"{self._name} has no header with the column {expected}; name yours with --column"
        )

    def _get_prompt_columns(self) -> list[str]:
        return log_shapes.get_path_prefixes(self._column) if self._column else list(log_shapes.PROMPT_COLUMNS)

    def _select_column(self, columns: list[str]) -> str:
        """Return the prompts' column. A text column is read alone, whatever else the table has."""
        column = next(name for name in self._get_prompt_columns() if name in columns)
        if not self._column and column in TEXT_FIELDS:
            self._column = column
        if self._column:
            return self._column
        return "proxy_server_request" if "proxy_server_request" in columns else column

    def _read_row(self, row: Row) -> Iterator[Prompt | RowError]:
        for record in log_shapes.expand_row(row.values, self._column):
            try:
                if (request := self._parse_record(record)) is None:
                    self.other_record_count += 1
                else:
                    yield self._create_prompt(row.number, request)
            except (RecordError, RequestError) as error:
                yield RowError(row.number, str(error))
            except RecursionError:
                yield RowError(row.number, "nested too deeply")

    def _parse_record(self, record: JsonObject) -> LoggedRequest | None:
        if self._format == "text":
            return LoggedRequest.from_text(record["text"])
        if self._column:
            return parse_request(log_shapes.resolve_path(record, self._column), self._column)
        if shape := log_shapes.find_shape(record):
            self._shape_names.add(shape.name)
            return shape.parse(record)
        return parse_request(record)

    def _create_prompt(self, line: int, request: LoggedRequest) -> Prompt:
        new_turns = self._history.select_new_turns(request)
        check_text_count(new_turns.values())
        texts = [text for turn in new_turns.values() for text in turn.texts]
        if sum(map(len, texts)) > (max_chars := self._settings.max_text_chars):
            raise RecordError(f"more text than max_text_chars, {max_chars:,}")
        for text in texts:
            reject_placeholder(text)
        new_indices = [index for index, turn in new_turns.items() if any(map(str.strip, turn.texts))]
        turns = request.turns[: max(new_indices, default=-1) + 1]
        return Prompt(line, [Message(turn.role, turn.texts) for turn in turns], new_indices)


class _HistoryFilter:
    """Every request of a chat repeats its history. This selects each turn once, in either sort order."""

    def __init__(self) -> None:
        self._was_history: LRUCache[bytes, bool] = LRUCache(_CACHED_TURN_COUNT)
        """True for a turn that was selected from a history, and whose own request has not been read."""

    def select_new_turns(self, request: LoggedRequest) -> dict[int, Turn]:
        new_turns, updates = {}, {}
        for index, turn in enumerate(request.turns):
            if not turn.is_checked:
                continue
            digest = hashlib.sha256(ascii(turn.texts).encode()).digest()
            is_history, state = index < request.history_length, self._was_history.get(digest)
            if state is None or not (is_history or state):
                new_turns[index] = turn
            if state is None or not is_history:
                updates[digest] = is_history
        self._was_history.update(updates)
        return new_turns
