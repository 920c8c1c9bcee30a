"""The corpus format: bzip2 shards named `SOURCE-NN.bz2`, with one UTF-8 document per line."""

import bz2
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

LINE_BREAK = "\x0b"
"""Replaces a newline within a document."""

PROTECTED_START = "\x02"
PROTECTED_END = "\x03"
"""Delimit code and foreign text, which never receive noise."""

SHARD_SIZE_BYTES = 12_000_000

_PROTECTED_SPAN = re.compile(f"{PROTECTED_START}[^{PROTECTED_START}{PROTECTED_END}]*{PROTECTED_END}")
_CONTROL_CHARACTER = re.compile(r"[\x00\x01\x04-\x08\x0c-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def mark_protected(text: str) -> str:
    """Delimit `text` as a span that never receives noise."""
    return f"{PROTECTED_START}{text}{PROTECTED_END}"


def remove_protected(document: str) -> str:
    """Replace each protected span of `document` with a period, so that its neighbours stay apart."""
    return replace_protected(document, " . ")


def replace_protected(document: str, replacement: str) -> str:
    return _PROTECTED_SPAN.sub(replacement, document)


def has_balanced_markers(document: str) -> bool:
    """Return whether every marker of `document` belongs to a complete span that is not nested."""
    remainder = remove_protected(document)
    return PROTECTED_START not in remainder and PROTECTED_END not in remainder


def format_document(text: str) -> str:
    """Convert `text` to one line of a shard."""
    return _CONTROL_CHARACTER.sub("", text).strip().replace("\n", LINE_BREAK)


def list_shards(corpus_directory: Path, source_name: str) -> list[Path]:
    """Return the paths of the shards of one source, in order."""
    return sorted(corpus_directory.glob(f"{source_name}-[0-9][0-9].bz2"))


def is_source_complete(corpus_directory: Path, source_name: str) -> bool:
    """Return whether `write_shards` finished for this source."""
    return (corpus_directory / f"{source_name}-00.bz2").exists()


def write_shards(corpus_directory: Path, source_name: str, documents: Sequence[str]) -> None:
    """Write `documents` as shards of similar size.

    Each shard is renamed into place, and shard 00 comes last: its presence marks the source as complete.
    """
    for stale_shard in list_shards(corpus_directory, source_name):
        stale_shard.unlink()
    shard_count = max(1, round(sum(len(document.encode()) for document in documents) / SHARD_SIZE_BYTES))
    for index in reversed(range(shard_count)):
        temporary_path = corpus_directory / f".{source_name}-{index:02}.tmp"
        temporary_path.write_bytes(bz2.compress("\n".join(documents[index::shard_count]).encode()))
        temporary_path.replace(corpus_directory / f"{source_name}-{index:02}.bz2")


def read_documents(corpus_directory: Path, source_name: str) -> Iterator[str]:
    """Yield the documents of one source."""
    for path in list_shards(corpus_directory, source_name):
        yield from bz2.decompress(path.read_bytes()).decode().split("\n")
