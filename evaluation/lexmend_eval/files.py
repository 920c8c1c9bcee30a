"""The output directory: its lock, atomic writes, and protection of the user's own files."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lexmend_eval.errors import BenchError

_SIGNATURES = {
    "summary.json": r'\A\{\s*"format": \d+,\s*"study": "STUDY"',
    "report.html": r"<title>lexmend-bench STUDY</title>",
    "report.md": r"\A# lexmend-bench STUDY$",
}
_SIGNATURE_BYTES = 1024


@contextmanager
def lock_directory(directory: Path, study: str) -> Iterator[None]:
    """Create and lock `directory`, unless writing a report of `study` there would overwrite another file."""
    if path := _find_foreign_file(directory, study):
        raise BenchError(
            f"{path} was not written by `lexmend-bench {study}`: pass a different --out directory"
        )
    try:
        directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(directory / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise BenchError(f"another run is writing to {directory}") from error
    except OSError as error:
        raise BenchError(f"cannot write to {directory}: {error.strerror}") from error
    with lock:
        yield


def _find_foreign_file(directory: Path, study: str) -> Path | None:
    for name, signature in _SIGNATURES.items():
        if (path := directory / name).exists():
            with path.open("rb") as file:
                head = file.read(_SIGNATURE_BYTES).decode(errors="replace").replace("\r", "")
            if not re.search(signature.replace("STUDY", study), head, re.MULTILINE):
                return path
    # The names of the plots are not known before the run. They are written after report.md.
    return None if (directory / "report.md").exists() else next(directory.glob("*.svg"), None)


def write_atomically(path: Path, text: str) -> None:
    temporary_path = path.with_name(f".{path.name}.new")
    with temporary_path.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    temporary_path.replace(path)
