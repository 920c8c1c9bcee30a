"""Formats results for a terminal."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from lexmend_service.results import escape_unprintable, split_by_edits

if TYPE_CHECKING:
    from lexmend import Edit, Finding, Report

_RED, _GREEN, _PLAIN = "\x1b[1;31m", "\x1b[1;32m", "\x1b[0m"


def supports_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def format_diff(text: str, edits: Sequence[Edit]) -> str:
    """Return each changed line as typed and as repaired, with the edited words in colour."""
    parts = split_by_edits(text.rstrip("\n"), edits)
    typed = "".join(old if new is None else _RED + old + _PLAIN for old, new in parts)
    repaired = "".join(old if new is None else _GREEN + new + _PLAIN for old, new in parts)
    return "".join(
        f"  {old}\n" if old == new else f"- {old}\n+ {new}\n"
        for old, new in zip_longest(typed.split("\n"), repaired.split("\n"), fillvalue="")
    )


def format_finding(finding: Finding) -> str:
    cells = [
        f"{finding.start}-{finding.end}",
        finding.word,
        f"{finding.probability:.2f}",
        ", ".join(finding.suggestions),
    ]
    if finding.kind == "obfuscation":
        return "\t".join(map(escape_unprintable, [*cells, finding.reason or "", finding.kind]))
    return "\t".join([*cells, finding.reason] if finding.reason else cells)


def describe_skipped(report: Report) -> list[str]:
    return [f"skipped {span.start}-{span.end}: {span.reason}" for span in report.skipped]


def describe_unedited(report: Report) -> list[str]:
    return [f"kept {finding.word!r}: {finding.reason}" for finding in report.findings if finding.reason]


def print_notes(notes: Iterable[str]) -> None:
    """Print to standard error, so that the command's output stays the same in a pipe."""
    sys.stdout.buffer.flush()
    sys.stderr.writelines(f"lexmend: {note}\n" for note in notes)
