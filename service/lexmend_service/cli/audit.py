"""`lexmend audit`."""

import argparse
import signal
import sys
from dataclasses import fields
from pathlib import Path

from lexmend_service.cli import terminal
from lexmend_service.cli.command import Command
from lexmend_service.errors import CommandError, UsageError
from lexmend_service.guard_factory import load_vocabulary_file
from lexmend_service.settings import RequestSettings


def _run_audit(arguments: argparse.Namespace, settings: RequestSettings) -> None:
    if arguments.compare and not settings.upstream:
        raise UsageError("--compare needs --upstream: your LLM server's URL, or local")
    if arguments.model and not arguments.compare:
        raise UsageError("--model needs --compare")
    from lexmend_service.audit.runner import AuditOptions, run_audit  # deferred, to keep --help fast

    options = AuditOptions(**{field.name: getattr(arguments, field.name) for field in fields(AuditOptions)})
    # An exception stops a local model and deletes the temporary files; the default action would not.
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        report = run_audit(options, load_vocabulary_file(settings))
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    output = report.format_json() if arguments.json else report.format_text()
    sys.stdout.buffer.write(output.encode(errors="replace"))
    terminal.print_notes(report.get_warnings())
    if errors := [comparison.error for comparison in report.comparisons if comparison.error]:
        raise CommandError(f"{len(errors)} of {len(report.comparisons)} comparisons failed. {errors[-1]}")


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log_path",
        type=_parse_log_path,
        metavar="LOG",
        help="JSON, CSV, Parquet or one prompt a line, also as gzip or zstd; - for standard input",
    )
    parser.add_argument(
        "--format",
        dest="log_format",
        choices=("jsonl", "csv", "text"),
        help="the log's format (default: from its name or its first lines)",
    )
    parser.add_argument(
        "--column", metavar="PATH", help="the column or field of the prompts, such as request.question"
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument(
        "--out",
        dest="report_path",
        type=Path,
        default="lexmend-audit.html",
        metavar="FILE",
        help="the HTML report (default: %(default)s)",
    )
    parser.add_argument(
        "--edits", dest="edits_path", type=Path, metavar="FILE", help="write every edit to this CSV file"
    )
    parser.add_argument(
        "--jobs",
        dest="process_count",
        type=_parse_positive_integer,
        metavar="N",
        help="the number of processes (default: the available CPUs)",
    )
    parser.add_argument(
        "--compare", action="store_true", help="send edited messages to --upstream, as typed and as repaired"
    )
    parser.add_argument(
        "--sample",
        dest="sample_size",
        type=_parse_positive_integer,
        default=20,
        metavar="N",
        help="the number of messages to compare (default: %(default)s)",
    )
    parser.add_argument("--model", metavar="NAME", help="the model to compare with, if there are several")


def _parse_log_path(argument: str) -> Path | None:
    return None if argument == "-" else Path(argument)


def _parse_positive_integer(argument: str) -> int:
    if not argument.isdecimal() or int(argument) < 1:
        raise argparse.ArgumentTypeError(f"expected an integer from 1 up, got {argument!r}")
    return int(argument)


AUDIT = Command(
    "audit",
    "show what repair would have done to logged prompts",
    "LOG [OPTIONS] [SETTINGS]",
    RequestSettings,
    _run_audit,
    _add_arguments,
)
