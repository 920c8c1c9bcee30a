"""The report of `intervene`."""

from collections.abc import Iterator, Sequence

from lexmend_eval.reporting.elements import (
    Columns,
    Plot,
    Report,
    Section,
    Table,
    build_table,
    format_number,
    format_percent,
    make_distinct_labeler,
)
from lexmend_eval.reporting.plots import Bar, plot_bars
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.accuracy.report import RECOVERY_COLUMNS
from lexmend_eval.studies.intervention.metrics import (
    AttentionMasses,
    CheckErrors,
    CheckResult,
    InteractionCell,
    InterventionCell,
    InterventionSummary,
)
from lexmend_eval.studies.labels import CONDITION_LABELS, DEFENSE_LABELS, limit_conclusion
from lexmend_eval.studies.schema import Cell

_LIKELIHOOD_COLUMNS: Columns[InterventionCell] = {
    "n": lambda cell: cell.n,
    "Gain, nats": lambda cell: format_number(cell.likelihood.log_probability_gain, 2),
    "Median gain": lambda cell: format_number(cell.likelihood.median_log_probability_gain, 2),
    "Recovery %": lambda cell: format_percent(cell.likelihood.log_probability_recovery, 0),
    "Tokens replaced": lambda cell: format_number(cell.likelihood.replaced.value, 2),
}
_LEGEND = {
    "Gain": "The change from the corrupted prompt without defense or intervention. Higher is better.",
    "Recovery": "Gain as a percentage of the loss to noise. It is undefined if that loss is not significant.",
}


def _format_intervention(cell: Cell) -> str:
    return cell.condition.intervention or "none"


def _format_treatment(cell: Cell) -> str:
    return " + ".join(name for name in (cell.condition.defense, _format_intervention(cell)) if name != "none")


def build_report(summary: InterventionSummary, records: Sequence[TrialRecord]) -> Report:
    cells = [cell for cell in summary.cells if cell.n]
    graded = [cell for cell in cells if cell.metrics.accuracy.value is not None]
    labels: Columns[Cell] = {**DEFENSE_LABELS, "Intervention": _format_intervention}
    columns: Columns[InteractionCell] = {
        "n": lambda cell: cell.n,
        "Nats": lambda cell: format_number(cell.log_probability_interaction_gain, 2),
        "% of the loss in nats": lambda cell: format_percent(cell.log_probability_interaction, 0),
    }
    accuracy_columns: Columns[InteractionCell] = {
        "Points": lambda cell: format_percent(cell.interaction_gain),
        "% of the loss in points": lambda cell: format_percent(cell.interaction, 0),
    }
    tables = [
        build_table(
            "Log-probability of the reference answer", "", cells, labels, _LIKELIHOOD_COLUMNS, _LEGEND
        ),
        build_table("Accuracy", "As the paper's tables 5, 17 and 20.", graded, labels, RECOVERY_COLUMNS),
        build_table(
            "Interaction of attention and content",
            "The gain from restoring both, minus the gains from restoring each. As the paper's table 5.",
            summary.interactions,
            DEFENSE_LABELS,
            {**columns, **(accuracy_columns if graded else {})},
        ),
    ]
    contrasts = build_table(
        "Noise aimed at a span",
        "The extra loss from corrupting relevant words, against as many irrelevant ones (table 7).",
        summary.contrasts,
        labels,
        {
            "n": lambda cell: cell.n,
            "Contrast, nats": lambda cell: format_number(cell.log_probability_contrast, 2),
        },
    )
    details: list[Section] = [
        *_plot_gains([cell for cell in cells if _format_treatment(cell)]),
        contrasts,
        _build_check_table(summary.checks),
    ]
    return Report(limit_conclusion(list(_build_conclusion(cells))), tables, details)


def _build_conclusion(cells: list[InterventionCell]) -> Iterator[str]:
    for label, group in group_by(cells, make_distinct_labeler(cells, CONDITION_LABELS)).items():
        verdicts: dict[str, list[str]] = {"Helps": [], "Harms": [], "No significant effect": []}
        for cell in filter(_format_treatment, group):
            low, high = cell.likelihood.log_probability_gain.interval or (0, 0)
            verdicts["Helps" if low > 0 else "Harms" if high < 0 else "No significant effect"].append(
                _format_treatment(cell)
            )
        loss = format_number(group[0].likelihood.log_probability_gap, 2, unit=" nats")
        effects = "".join(f" {verdict}: {', '.join(names)}." for verdict, names in verdicts.items() if names)
        yield f"{label}: noise costs the reference answer {loss}.{effects}"


def _plot_gains(cells: list[InterventionCell]) -> Iterator[Plot]:
    get_label = make_distinct_labeler(cells, CONDITION_LABELS)
    for title, unit, scale, gains in (
        ("Gain in log-probability", "nats", 1, [cell.likelihood.log_probability_gain for cell in cells]),
        ("Gain in accuracy", "points", 100, [cell.metrics.gain for cell in cells]),
    ):
        bars = [
            Bar(_format_treatment(cell), get_label(cell), gain)
            for cell, gain in zip(cells, gains, strict=True)
        ]
        if any(gain.value is not None for gain in gains):
            yield Plot(
                title,
                "Lines are 95% intervals. As the paper's figure 11.",
                plot_bars(bars, unit, scale=scale),
            )


def _build_check_table(checks: list[CheckResult]) -> Table:
    names = [
        name.replace("_", " ").capitalize()
        for name in (*CheckErrors.model_fields, *AttentionMasses.model_fields)
    ]
    rows = [
        [check.model, check.task, str(check.n)]
        + [f"{error:.2g}" for _, error in check.max_errors]
        + [format_number(mass.value, 3) for _, mass in check.masses]
        for check in checks
    ]
    note = (
        "The largest error in each check of appendix K. Then the attention on corrupted words: unpatched, "
        "with clean logits, the same without -log K, and in the clean prompt."
    )
    return Table("Checks", note, ["Model", "Task", "Prompts", *names], rows, label_count=2)
