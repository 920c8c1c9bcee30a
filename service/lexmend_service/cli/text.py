"""`lexmend repair` and `lexmend score`."""

import argparse
import os
import sys
from pathlib import Path

from lexmend_service.cli import terminal
from lexmend_service.cli.command import Command
from lexmend_service.files import BYTE_ORDER_MARK, decode_text, read_text
from lexmend_service.guard_factory import build_guard
from lexmend_service.results import serialize_json
from lexmend_service.settings import GuardSettings

_USAGE = "[TEXT | --file FILE] [--json] [--all-typed] [SETTINGS]"


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "text", nargs="?", metavar="TEXT", help="with -, or without TEXT or --file, standard input"
    )
    source.add_argument("--file", type=Path, help="a UTF-8 text file")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument(
        "--all-typed", action="store_true", help="check context too, such as tagged documents"
    )


def _run_repair(arguments: argparse.Namespace, settings: GuardSettings) -> None:
    prefix, text, suffix = _read_input(arguments)
    repair = build_guard(settings).repair(text, all_typed=arguments.all_typed)
    if arguments.json:
        output = serialize_json(repair) + "\n"
    elif repair.edits and terminal.supports_color():
        output = terminal.format_diff(text, repair.edits)
    else:
        output = prefix + repair.text + suffix
    sys.stdout.buffer.write(output.encode())
    if not arguments.json and sys.stderr.isatty():
        terminal.print_notes(terminal.describe_unedited(repair) + terminal.describe_skipped(repair))


def _run_score(arguments: argparse.Namespace, settings: GuardSettings) -> None:
    _, text, _ = _read_input(arguments)
    report = build_guard(settings).score(text, all_typed=arguments.all_typed)
    if arguments.json:
        print(serialize_json(report))
        return
    lines = [f"{report.score:.3f}", *map(terminal.format_finding, report.findings)]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    obfuscation_notes = [f"obfuscation {report.obfuscation:.3f}"] if report.obfuscation else []
    terminal.print_notes(obfuscation_notes + terminal.describe_skipped(report))


def _read_input(arguments: argparse.Namespace) -> tuple[str, str, str]:
    """Return the input's byte-order mark if any, its text, and the line end that an argument lacks."""
    is_argument = arguments.text not in (None, "-")
    if is_argument:
        content = decode_text(os.fsencode(arguments.text), "TEXT")
    elif arguments.file not in (None, Path("-")):
        content = read_text(arguments.file)
    else:
        content = decode_text(sys.stdin.buffer.read(), "standard input")
    prefix = BYTE_ORDER_MARK if content.startswith(BYTE_ORDER_MARK) else ""
    return prefix, content.removeprefix(prefix), "\n" if is_argument else ""


REPAIR = Command(
    "repair", "print a text with its typos repaired", _USAGE, GuardSettings, _run_repair, _add_arguments
)
SCORE = Command(
    "score",
    "print how noisy a text is, and its likely typos",
    _USAGE,
    GuardSettings,
    _run_score,
    _add_arguments,
)
