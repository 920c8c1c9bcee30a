"""`summary.json`, kept part by part, and the report that is made from it."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexmend_eval.errors import BenchError
from lexmend_eval.reporting.elements import Report, Table
from lexmend_eval.reporting.writer import write_report
from lexmend_eval.speed.metrics import Measurement, TableRow, Value, format_number
from lexmend_eval.speed.settings import PARTS

type Row = dict[str, Any]

_HEAD = {"format": 1, "study": "speed"}
_VERDICTS = {True: "met", False: "missed", None: "not measured"}


class Summary:
    """It starts from the directory's summary, so that one part can be measured again alone."""

    def __init__(self, output_directory: Path) -> None:
        self._output_directory = output_directory
        self._rows: dict[str, list[Row]] = {"runs": [], "targets": [], "cells": []}
        if (file := output_directory / "summary.json").exists():
            try:
                stored = json.loads(file.read_text(encoding="utf-8"))
                self._rows = {name: stored[name] for name in self._rows}
            except (ValueError, LookupError, TypeError) as error:
                raise BenchError(
                    f"{output_directory} holds another kind of run: choose another --out"
                ) from error

    def replace(self, part: str, environment: Row, measurements: Iterable[Measurement]) -> None:
        new: dict[str, list[Row]] = {"runs": [environment], "targets": [], "cells": []}
        for measurement in measurements:
            if isinstance(measurement, TableRow):
                new["cells"].append({"table": measurement.table, **measurement.row})
            else:
                new["targets"].append(asdict(measurement) | {"met": measurement.met})
        for name, rows in new.items():
            kept = [row for row in self._rows[name] if row["part"] != part]
            kept += [{"part": part, **_round_values(row)} for row in rows]
            self._rows[name] = sorted(kept, key=lambda row: list(PARTS).index(row["part"]))

    def write(self) -> str:
        """Write the files, and return the conclusion and the table of targets as Markdown."""
        target_table, *details = build_tables(self._rows)
        targets = self._rows["targets"]
        counts = (
            f"{sum(row['met'] is met for row in targets)} {verdict}" for met, verdict in _VERDICTS.items()
        )
        conclusion = [f"Targets: {', '.join(counts)}."]
        conclusion += (
            f"Missed: {row['measure']}: {format_number(row['value'])}."
            for row in targets
            if row["met"] is False
        )
        subtitle = "Each ratio compares two sides that were timed in one run."
        return write_report(
            self._output_directory,
            {**_HEAD, **self._rows},
            Report(conclusion, [target_table], details),
            subtitle,
        )


def build_tables(summary: dict[str, list[Row]]) -> list[Table]:
    """The targets, each table of cells, and the settings."""
    cells: dict[str, list[Row]] = {}
    for cell in summary["cells"]:
        cells.setdefault(cell["table"], []).append(cell)
    measured = (_build_table(title, rows) for title, rows in cells.items())
    return [_build_targets(summary["targets"]), *measured, _build_settings_table(summary["runs"])]


def _round_values(row: Row) -> Row:
    return {name: float(f"{value:.4g}") if isinstance(value, float) else value for name, value in row.items()}


def _build_targets(rows: list[Row]) -> Table:
    def goal(row: Row) -> str:
        return f"at most {row['at_most']:g}" if row["at_least"] is None else f"at least {row['at_least']:g}"

    formatted_rows = [
        [row["measure"], goal(row), _format_value(row["value"]), _VERDICTS[row["met"]], row["basis"]]
        for row in rows
    ]
    return Table(
        "Targets", "", ["Measure", "Target", "Measured", "Verdict", "From"], formatted_rows, label_count=5
    )


def _build_table(title: str, cells: list[Row]) -> Table:
    names = [name for name in cells[0] if name not in ("part", "table")]
    header = [name[0].upper() + name[1:].replace("_", " ") for name in names]
    labels = sum(isinstance(cells[0][name], str) for name in names)
    return Table(title, "", header, [[_format_value(cell[name]) for name in names] for cell in cells], labels)


def _build_settings_table(runs: list[Row]) -> Table:
    """A value that several parts share is listed once."""
    parts: dict[tuple[str, str], list[str]] = {}
    for run in runs:
        for name, value in run.items():
            if name != "part":
                parts.setdefault((name, _format_value(value)), []).append(run["part"])
    rows = [
        [*fact, "all" if len(own) == len(runs) else ", ".join(own)] for fact, own in sorted(parts.items())
    ]
    return Table("Settings", "", ["What", "Value", "Parts"], rows, label_count=3)


def _format_value(value: Value) -> str:
    return "" if value is None else value if isinstance(value, str) else format_number(value)
