"""Runs one audit, from the log to the output files."""

import io
import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import loky
from tqdm import tqdm

from lexmend.tabular import RowError, TableFormat
from lexmend_service.audit import edit_export
from lexmend_service.audit.aggregation import MAX_LISTED_BAD_LINES, AuditAggregator
from lexmend_service.audit.comparison import AnswerFetcher, ReservoirSampler
from lexmend_service.audit.log_reader import LogReader
from lexmend_service.audit.replay import ReplayResult, replay_prompts
from lexmend_service.audit.report import PAGE_SIGNATURE, Report
from lexmend_service.audit.summary import Summary
from lexmend_service.errors import CommandError
from lexmend_service.files import replace_atomically
from lexmend_service.guard_factory import create_guard_factory
from lexmend_service.server.local_model import start_upstream
from lexmend_service.settings import RequestSettings

_SIGNATURE_SEARCH_BYTES = 1024


@dataclass(frozen=True)
class AuditOptions:
    log_path: Path | None
    """None for standard input."""
    log_format: TableFormat | None
    column: str | None
    report_path: Path
    edits_path: Path | None
    process_count: int | None
    """None for the available CPUs."""
    compare: bool
    sample_size: int
    model: str | None

    @property
    def log_name(self) -> str:
        return str(self.log_path or "standard input")


def run_audit(options: AuditOptions, settings: RequestSettings) -> Report:
    """The files and the upstream are opened first, so that their errors precede the slow replay."""
    _check_output_paths(options)
    with ExitStack() as stack:
        file = stack.enter_context(_open_log(options))
        log = stack.enter_context(
            LogReader(file, options.log_name, settings, log_format=options.log_format, column=options.column)
        )
        report_file = stack.enter_context(replace_atomically(options.report_path))
        if edits_file := options.edits_path and stack.enter_context(replace_atomically(options.edits_path)):
            edits_file.write(edit_export.HEADER)
        base_url = stack.enter_context(start_upstream(settings)) if options.compare else None
        fetcher = AnswerFetcher(base_url, settings, options.model) if base_url else None

        aggregator = AuditAggregator(settings.vocabulary)
        sampler = ReservoirSampler(options.sample_size if fetcher else 0)
        for result in stack.enter_context(closing(_replay_log(log, file, options, settings))):
            if isinstance(result, RowError):
                aggregator.add_error(result)
                _print_error(result, aggregator.bad_line_count, f"{options.log_name}, {log.row_unit}")
                continue
            aggregator.add_result(result)
            sampler.add_result(result)
            if edits_file and result.edits:
                edit_export.write_edits(edits_file, result.edits)
        summary = aggregator.build_summary(log.other_record_count)
        if not summary.prompts:
            cause = _describe_missing_prompts(summary)
            raise CommandError(f"{options.log_name}, read as {log.description}, has no prompts; {cause}")

        report = Report(
            log_name=options.log_name,
            log_description=log.description,
            row_unit=log.row_unit,
            summary=summary,
            model=fetcher.model if fetcher else None,
            comparisons=fetcher.fetch_answers(sampler.get_sample()) if fetcher else [],
            path=options.report_path,
            edits_path=options.edits_path,
        )
        report_file.write(report.render_page())
    return report


def _replay_log(
    log: LogReader, file: io.BufferedReader, options: AuditOptions, settings: RequestSettings
) -> Generator[ReplayResult | RowError]:
    # A pipe has no size, and Parquet is not read sequentially, so their progress is counted in records.
    size = os.fstat(file.fileno()).st_size if file.seekable() and log.row_unit != "row" else None
    unit = "B" if size else " records"
    process_count = options.process_count or loky.cpu_count()  # unlike os, it reads a container's CPU quota
    results = replay_prompts(log.read_prompts(), create_guard_factory(settings), process_count)
    progress = tqdm(desc="Reading", total=size, unit=unit, unit_scale=True, disable=None, leave=False)
    with closing(results), progress:
        for result in results:
            progress.update(file.tell() - progress.n if size else 1)
            yield result


def _print_error(error: RowError, error_count: int, location: str) -> None:
    if error_count <= MAX_LISTED_BAD_LINES:
        tqdm.write(f"lexmend: {location} {error.number}: {error.cause}", sys.stderr)
    elif error_count == MAX_LISTED_BAD_LINES + 1:
        tqdm.write("lexmend: further bad lines are only counted", sys.stderr)


def _describe_missing_prompts(summary: Summary) -> str:
    if summary.skipped_characters:
        return "all of its text is context; if users typed it, name its tag in typed_tags"
    if summary.other_records and not summary.bad_lines:
        return "its records are not LLM calls; to read them anyway, name their field with --column"
    return "see --format and --column"


def _open_log(options: AuditOptions) -> io.BufferedReader:
    try:
        if options.log_path is None:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return options.log_path.open("rb")
    except OSError as error:
        raise CommandError(f"cannot read {options.log_name}: {error.strerror}") from error


def _check_output_paths(options: AuditOptions) -> None:
    """Refuse to replace a file that an earlier audit did not write."""
    for flag, path, signature in (
        ("--out", options.report_path, PAGE_SIGNATURE),
        ("--edits", options.edits_path, edit_export.HEADER),
    ):
        if path and path.is_file():
            with path.open("rb") as file:
                head = file.read(_SIGNATURE_SEARCH_BYTES)
            if head and signature not in head:
                raise CommandError(f"{path} exists, and {flag} did not write it; pass another path to {flag}")
    paths = [path.resolve() for path in (options.log_path, options.report_path, options.edits_path) if path]
    for first, second in combinations(paths, 2):
        if first == second and not first.is_char_device():
            raise CommandError(f"LOG, --out and --edits must be different files, but two are {first}")
