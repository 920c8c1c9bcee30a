"""Reads the files that users provide, and writes those that contain their prompts."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

from lexmend_service.errors import CommandError

BYTE_ORDER_MARK = "\ufeff"
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")  # not the # of C#


def decode_text(data: bytes, source: str) -> str:
    """Return `data` as text, with its line ends and any byte-order mark. `source` names it in errors."""
    remedy = "save it as UTF-8"
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CommandError(f"{source}, line {line}, is not UTF-8 text; {remedy}") from error
    if "\0" in text:
        raise CommandError(f"{source} has NUL bytes, as UTF-16 and binary files do; {remedy}")
    return text


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from error


def read_vocabulary(path: Path) -> list[str]:
    """Return the entry of each line, without comments and empty lines."""
    entries = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        entry = _COMMENT.sub("", line.removeprefix(BYTE_ORDER_MARK)).strip()
        if any(separator in entry for separator in ',;\t"'):
            raise CommandError(
                f"{path}, line {number}, looks like a row of a table; "
                "write one entry a line, without commas, semicolons, tabs or double quotes"
            )
        if entry:
            entries.append(entry)
    return entries


def open_private(path: Path, mode: Literal["ab", "wb"]) -> BinaryIO:
    """Open `path`, and create it with mode 600 if it does not exist."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def replace_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file with mode 600, which replaces `path` if the block raises nothing."""
    with ExitStack() as stack:
        with _convert_write_errors(path):
            if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
                file, temporary_path = stack.enter_context(path.open("wb")), None
            else:
                descriptor, temporary_name = tempfile.mkstemp(".tmp", ".lexmend-", path.resolve().parent)
                temporary_path = Path(temporary_name)
                stack.callback(temporary_path.unlink, missing_ok=True)
                file = stack.enter_context(os.fdopen(descriptor, "wb"))
        yield file
        with _convert_write_errors(path), file:
            if temporary_path:
                file.flush()
                os.fsync(file.fileno())
                temporary_path.replace(path.resolve())


@contextmanager
def _convert_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from error
