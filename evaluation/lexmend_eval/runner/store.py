"""`records.jsonl`: appending to it, reading it after any interruption, and merging runs."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from lexmend_eval.config import ExperimentConfig
from lexmend_eval.errors import BenchError
from lexmend_eval.files import write_atomically
from lexmend_eval.runner.records import FORMAT, RunHeader, TrialKey, TrialRecord

RECORDS_NAME = "records.jsonl"
_UNLABELLED_SETTINGS = ("half", "max_tokens", "tokenizer", "system", "correct_only")
"""They change a cell's metrics, but are not fields of `Condition`."""


@dataclass
class Run:
    headers: list[RunHeader]
    """Several if runs were merged."""
    records: list[TrialRecord]


def read_run(path: Path) -> Run:
    """`path` is a run's directory or its records file."""
    path = path / RECORDS_NAME if path.is_dir() else path
    try:
        *lines, last_line = path.read_bytes().split(b"\n")
    except OSError as error:
        raise BenchError(f"cannot read {path}: {error.strerror}") from error
    with suppress(ValueError):  # a kill may truncate the last line; an editor may only remove its line break
        json.loads(last_line)
        lines.append(last_line)
    line_number = 1
    try:
        header = json.loads(lines[0])
        if header["format"] > FORMAT:
            raise BenchError(
                f"{path} has format {header['format']}, from a later lexmend: upgrade to read it"
            )
        run = Run([RunHeader.model_validate(header)], [])
        for line_number, line in enumerate(lines[1:], 2):  # noqa: B007 (used in the error message)
            if line.strip():
                run.records.append(TrialRecord.model_validate_json(line))
    except (ValueError, LookupError, TypeError) as error:
        raise BenchError(f"{path}, line {line_number}: not a record of lexmend-bench") from error
    return run


def merge_runs(runs: Sequence[Run]) -> Run:
    """The runs must be of one study, and must agree where they overlap."""
    headers = [header for run in runs for header in run.headers]
    if len(studies := {header.study for header in headers}) > 1:
        raise BenchError(f"cannot merge runs of different studies: {', '.join(sorted(studies))}")
    inputs: dict[str, str] = {}
    for name, fingerprint in (entry for header in headers for entry in header.inputs.items()):
        if inputs.setdefault(name, fingerprint) != fingerprint:
            raise BenchError(f"cannot merge runs that differ in their {name}")
    for first, second in combinations([config for header in headers for config in get_configs(header)], 2):
        if all(
            first[name] == second[name] or set(first[name]) & set(second[name])
            for name in ("models", "tasks")
        ):
            for name in (name for name in _UNLABELLED_SETTINGS if first[name] != second[name]):
                raise BenchError(f"cannot merge runs that differ in their {name} for one model and task")
    records: dict[TrialKey, TrialRecord] = {}
    for record in sorted(
        (record for run in runs for record in run.records), key=lambda record: bool(record.error)
    ):
        if records.setdefault(record.key, record) != record and record.error is None:
            raise BenchError(f"cannot merge runs that disagree on item {record.item} of {record.task}")
    return Run(headers, list(records.values()))


def get_configs(header: RunHeader) -> list[dict[str, Any]]:
    """A setting that is newer than the run has its default value."""
    return [ExperimentConfig().to_dict() | config for config in header.grids]


@contextmanager
def open_run(directory: Path, header: RunHeader) -> Iterator[tuple[Run, Callable[[TrialRecord], None]]]:
    """Start or resume a run, without its failed trials. Yield it, and a function that appends a record."""
    path, run = directory / RECORDS_NAME, Run([header], [])
    if path.exists():
        run = read_run(path)
        if mismatch := _find_mismatch(run.headers[0], header):
            raise BenchError(f"cannot resume {directory}: {mismatch}; pass a different --out directory")
        run.records = [record for record in run.records if record.error is None]
    write_atomically(path, "".join(map(_format_line, [*run.headers, *run.records])))
    with path.open("a", encoding="utf-8", buffering=1) as file:

        def append_record(record: TrialRecord) -> None:
            file.write(_format_line(record))
            run.records.append(record)

        yield run, append_record


def _format_line(entry: BaseModel) -> str:
    # ASCII output has no character that another tool would read as a line break.
    return json.dumps(entry.model_dump(mode="json")) + "\n"


def _find_mismatch(stored: RunHeader, current: RunHeader) -> str | None:
    outlines = [{"study": header.study, "grids": len(header.grids)} for header in (stored, current)]
    configs = zip(get_configs(stored), current.grids, strict=False)
    for old, new in (outlines, *configs, (stored.inputs, current.inputs)):
        for name in old | new:
            if old.get(name) != new.get(name):
                return f"{name}={new.get(name)} does not match the stored value {old.get(name)}"
    return None
