"""Writes word lists atomically and reproducibly."""

import json
import lzma
from collections.abc import Iterable, Mapping
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    temporary_path = path.with_name(f".{path.name}.tmp")
    temporary_path.write_bytes(content)
    temporary_path.replace(path)


def write_table(path: Path, rows: Iterable[tuple[str | int, ...]]) -> None:
    """Write `rows` sorted, tab-separated and xz-compressed, with no trailing newline."""
    text = "\n".join("\t".join(map(str, row)) for row in sorted(rows))
    write_atomically(path, lzma.compress(text.encode()))


def write_confusions(path: Path, confusions: Mapping[str, set[str]]) -> None:
    """Write a JSON object that maps each word to a sorted list, with one word per line."""
    lines = (f"{json.dumps(word)}: {json.dumps(sorted(confusions[word]))}" for word in sorted(confusions))
    write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
