"""The interface of a study, and the report of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexmend_eval.reporting.elements import Report, Table
from lexmend_eval.reporting.writer import write_report
from lexmend_eval.runner.records import FORMAT, RunHeader, TrialRecord
from lexmend_eval.runner.run import TrialPlanner
from lexmend_eval.runner.store import Run
from lexmend_eval.studies.schema import Cell, Result


@dataclass(frozen=True)
class Study[Summary: Result]:
    plan_trials: TrialPlanner
    compute_metrics: Callable[[Sequence[TrialRecord]], Summary]
    """The summary has a list `cells`, and contains no text of the data."""
    build_report: Callable[[Summary, Sequence[TrialRecord]], Report]
    cell_class: type[Cell]

    def report_run(self, run: Run, directory: Path) -> tuple[list[dict[str, Any]], str]:
        """Write the report files. Return the cells, and the text to print."""
        metrics = self.compute_metrics(run.records)
        report = self.build_report(metrics, run.records)
        conclusion = list(report.conclusion) or ["No trial has a result to report."]
        if failed_count := sum(record.error is not None for record in run.records):
            conclusion.insert(0, f"Incomplete: {failed_count:,} trials failed and are excluded.")
        report = replace(
            report, conclusion=conclusion, details=[*report.details, _build_settings_table(run.headers)]
        )
        headers, values = [header.model_dump() for header in run.headers], metrics.to_dict()
        summary = {"format": FORMAT, "study": run.headers[0].study, "runs": headers, **values}
        subtitle = f"{len(run.records):,} trials. Brackets hold 95% intervals."
        return values["cells"], write_report(directory, summary, report, subtitle)


def _build_settings_table(headers: Sequence[RunHeader]) -> Table:
    rows = [["grid", _format_config(config)] for header in headers for config in header.grids]
    entries = {entry for header in headers for entry in (header.inputs | header.environment).items()}
    return Table("Settings", "", ["Name", "Value"], [*rows, *map(list, sorted(entries))], label_count=2)


def _format_config(config: dict[str, object]) -> str:
    lists = {name: value if isinstance(value, list) else [value] for name, value in config.items() if value}
    return "; ".join(f"{name} {', '.join(map(str, values))}" for name, values in lists.items())
