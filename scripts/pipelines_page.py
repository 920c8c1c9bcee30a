"""Renders the measurements of docs/pipelines.md from the summaries in docs/results/."""

import json
from pathlib import Path
from statistics import median
from typing import Any

RESULTS_DIRECTORY = Path(__file__).parents[1] / "docs" / "results"
CONDITION_LABELS = {
    "clean": "Clean",
    "mistyped": "As retyped",
    "repaired": "Retyped, then repaired",
    "clean_repaired": "Clean, then repaired",
}


def format_estimate(estimate: dict[str, Any]) -> str:
    low, high = estimate["interval"]
    return f"{100 * estimate['value']:.1f} [{100 * low:.1f}, {100 * high:.1f}]"


def render_retrieval(summary: dict[str, Any]) -> str:
    groups = summary["all_questions"], summary["changed_questions"]
    rows = {label: [group["recall_at_1"][key] for group in groups] for key, label in CONDITION_LABELS.items()}
    rows["Gain from repair, in points"] = [group["gain_from_repair"] for group in groups]
    return (
        f"Recall at 1, in percent, of {summary['embedding_model']} "
        f"among {summary['passage_count']} passages:\n\n"
        f"| Questions | All {groups[0]['question_count']} "
        f"| The {groups[1]['question_count']} that retyping changed |\n|---|--:|--:|\n"
    ) + "".join(f"| {label} | {' | '.join(map(format_estimate, row))} |\n" for label, row in rows.items())


def render_batch(summary: dict[str, Any]) -> str:
    seconds = {method: median(values) for method, values in summary["seconds"].items()}
    return (
        f"On {summary['prompt_count']:,} prompts, `repair_batch` is {summary['speedup']:.2f} times as fast "
        f"as a loop: {seconds['repair_batch']:.0f} s against {seconds['loop']:.0f} s "
        f"({summary['machine']}).\n"
    )


def render_pipeline_measurements() -> str:
    renderers = {"retrieval.json": render_retrieval, "batch.json": render_batch}
    return "".join(
        "\n" + render(json.loads(path.read_bytes()))
        for name, render in renderers.items()
        if (path := RESULTS_DIRECTORY / name).exists()
    )
