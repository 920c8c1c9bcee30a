"""The generated tables of docs/benchmarks.md, docs/mechanism.md and docs/reproduction.md."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from lexmend_eval.reporting.elements import format_number, format_percent
from lexmend_eval.studies.accuracy.metrics import AccuracyCell
from lexmend_eval.studies.detection.metrics import DetectionCell
from lexmend_eval.studies.diversion.metrics import DiversionMetrics
from lexmend_eval.studies.intervention.metrics import LikelihoodMetrics
from lexmend_eval.studies.schema import Result
from lexmend_eval.studies.tokens import TokenMetrics
from scripts.claims import CLAIMS, get_estimate
from scripts.reproduce import RESULTS_DIRECTORY, Experiment, load_experiments

_RECOVERY_HEADER = (
    "Model",
    "Task",
    "Noise",
    "n",
    "Clean %",
    "Noisy %",
    "Defense",
    "Recovery %",
    "Restored %",
)


def _format_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |\n" for row in rows]
    return (
        f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}\n{''.join(lines)}"
        if lines
        else ""
    )


def _format_metrics(command: str, result_class: type[Result], excluded: Iterable[str] = ()) -> str:
    metrics = result_class.describe_metrics()
    rows = ((f"`{name}`", text) for name, text in metrics.items() if text and name not in excluded)
    return _format_table(f"Metrics of `{command}`", ("Key of a cell", "Meaning"), rows)


def render_benchmark_metrics() -> str:
    return (
        _format_metrics("run", AccuracyCell, TokenMetrics.model_fields)
        + _format_metrics("detect", DetectionCell)
        + _format_metrics("tokens", TokenMetrics)
    )


def render_attention_metrics() -> str:
    return _format_metrics("diversion", DiversionMetrics) + _format_metrics("intervene", LikelihoodMetrics)


def render_reproduction() -> str:
    experiments = load_experiments()
    claim_rows = []
    for claim in CLAIMS:
        experiment = experiments[claim.experiment]
        estimate = claim.select(summary) if (summary := experiment.read_summary()) else None
        result = (
            (format_number(estimate, claim.digits), claim.get_verdict(estimate))
            if estimate
            else ("", "not run")
        )
        claim_rows.append((claim.text, claim.paper_value, claim.measure, *result, _format_link(experiment)))
    claim_header = ("Claim", "The paper", "Our measure", "Estimate", "Verdict", "Experiment")
    recovery_rows = [
        (*_format_recovery(cell), _format_link(experiment))
        for name, experiment in experiments.items()
        if name.startswith("recovery") and (summary := experiment.read_summary())
        for cell in summary["cells"]
        if cell["defense"] != "none"
    ]
    released_cells = json.loads((RESULTS_DIRECTORY / "recovery-0.1.0.json").read_text(encoding="utf-8"))[
        "cells"
    ]
    released_rows = (_format_recovery(cell) for cell in released_cells if cell["defense"] == "lexmend")
    return (
        _format_table("Recovery", (*_RECOVERY_HEADER, "Experiment"), recovery_rows)
        + _format_table("Recovery by version 0.1.0", _RECOVERY_HEADER, released_rows)
        + _format_table("The paper's claims", claim_header, claim_rows)
    )


def _format_recovery(cell: dict[str, Any]) -> Sequence[object]:
    scope = "letters" if cell["letters_only"] else "digits too"
    return (
        cell["model"].rpartition("/")[2],
        cell["task"],
        f"{cell['noise']} {cell['rate']}, {scope}" if cell["rate"] else cell["noise"],
        f"{cell['n']:,}",
        *(format_percent(cell[metric]) for metric in ("clean_accuracy", "corrupted_accuracy")),
        f"`{cell['defense']}`",
        format_percent(get_estimate(cell, "recovery"), 0),
        format_percent(cell["restored"], 0),
    )


def _format_link(experiment: Experiment) -> str:
    return (
        f"[{experiment.name}](results/{experiment.name}.json)"
        if experiment.summary_path.exists()
        else experiment.name
    )
