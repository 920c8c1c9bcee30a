"""Reading a user's table. Unlike in the audit, any invalid row is an error."""

import json
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from lexmend_eval.errors import BenchError

type Row = dict[str, Any]

_USED_COLUMNS = ("id", "noisy", "context", "passage")


def read_rows(path: Path, *required_columns: Collection[str]) -> list[Row]:
    """Return the rows of a CSV or JSONL file, with lower-case column names.

    Each of `required_columns` lists alternative names of a column that every row must fill. The value is
    returned under the first name.
    """
    from lexmend import tabular  # deferred, so that --help does not load the detector

    rows = []
    try:
        with path.open("rb") as file, tabular.decode_stream(file) as text:
            table = tabular.read_table(text, str(path), required_columns, optional_columns=_USED_COLUMNS)
            for row in table.rows:
                location = f"{path}, {table.row_unit} {row.number}"
                if isinstance(row, tabular.RowError):
                    raise BenchError(f"{location}: {row.cause}")
                if isinstance(row, tabular.TotalRow):
                    print(
                        f"Warning: {location}: the row '{row.label}' is skipped as a total.", file=sys.stderr
                    )
                    continue
                rows.append(_validate_row(row.values, required_columns, location))
                answer = rows[-1].get("answer", "")
                if table.header and table.header.delimiter == ";" and re.fullmatch(r"-?\d+,\d+", answer):
                    raise BenchError(
                        f"{location}: '{answer}' may have a decimal comma; write it like -1234.5"
                    )
    except OSError as error:
        raise BenchError(f"cannot read {path}: {error.strerror}") from error
    except tabular.TableError as error:
        raise BenchError(str(error)) from error
    if not rows:
        raise BenchError(f"{path} has no rows")
    return rows


def _validate_row(row: Row, required_columns: Collection[Collection[str]], location: str) -> Row:
    if re.search("[\ud800-\udfff]", json.dumps(row, ensure_ascii=False)):
        raise BenchError(f"{location}: a string has an unpaired surrogate")
    for names in required_columns:
        values = [row[name] for name in names if not is_blank(row.get(name))]
        if not values:
            raise BenchError(f"{location}: no value for {' or '.join(map(repr, names))}")
        row[next(iter(names))] = values[0]
    return row


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def get_text(row: Row, column: str, path: Path) -> str:
    """Return the string in `column`, or "" if it is blank."""
    value = "" if is_blank(row.get(column)) else row[column]
    if not isinstance(value, str):
        raise BenchError(f"{path}: '{column}' must be text, got {json.dumps(value)[:60]}")
    return value
