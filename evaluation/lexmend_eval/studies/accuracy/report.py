"""The report of `run`."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from lexmend_eval.reporting.elements import (
    Columns,
    Plot,
    Report,
    Section,
    Table,
    build_table,
    format_percent,
    make_distinct_labeler,
)
from lexmend_eval.reporting.plots import Bar, Point, plot_bars, plot_lines
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.accuracy.metrics import AccuracyCell, AccuracySummary, PooledAccuracy
from lexmend_eval.studies.labels import (
    CONDITION_LABELS,
    DEFENSE_LABELS,
    format_defense,
    format_model,
    format_noise,
    format_noise_type,
    format_task,
    limit_conclusion,
)
from lexmend_eval.studies.tokens import TOKEN_COLUMNS, TokenCell

_MAX_EXAMPLE_COUNT = 12
RECOVERY_COLUMNS: Columns[AccuracyCell | PooledAccuracy] = {
    "n": lambda row: row.metrics.n,
    "Clean %": lambda row: format_percent(row.metrics.clean_accuracy.value),
    "Accuracy %": lambda row: format_percent(row.metrics.accuracy.value),
    "Recovery %": lambda row: format_percent(row.metrics.recovery, 0),
    "Gain, points": lambda row: format_percent(row.metrics.gain),
    "Prompts restored %": lambda row: format_percent(row.metrics.restored.value),
}
_RECOVERY_LEGEND = {
    "Clean": "Accuracy without noise.",
    "Accuracy": "Accuracy with noise and this defense. The oracle returns the clean text.",
    "Gain": "Accuracy with this defense minus accuracy with none.",
    "Recovery": "Gain as a percentage of the loss to noise. It is undefined if that loss is not significant.",
    "Prompts restored": "Prompts that equal the clean one byte for byte.",
}


def build_report(summary: AccuracySummary, records: Sequence[TrialRecord]) -> Report:
    cells = [cell for cell in summary.cells if cell.n]
    undefended = [cell for cell in cells if cell.condition.defense == "none"]
    defended = [cell for cell in cells if cell.condition.defense not in {"none", "oracle"}]
    cost_columns: Columns[AccuracyCell] = {
        "n": lambda cell: cell.n,
        "Words changed %": lambda cell: format_percent(cell.statistics.hit_share),
        "Clean %": lambda cell: format_percent(cell.metrics.clean_accuracy),
        "With noise %": lambda cell: format_percent(cell.metrics.accuracy),
        "Loss, points": lambda cell: format_percent(cell.metrics.gap),
    }
    tables = [build_table("What noise costs", "No defense.", undefended, CONDITION_LABELS, cost_columns)]
    if len(undefended) < len(cells):
        title = "What each defense recovers"
        tables.insert(0, build_table(title, "", cells, DEFENSE_LABELS, RECOVERY_COLUMNS, _RECOVERY_LEGEND))
    details = [
        *tables[1:],
        *(_build_defense_sections(defended, summary.pooled) if defended else ()),
        *_plot_by_rate(undefended),
        *_compare_models(undefended),
        *_build_breakdowns(summary),
        _build_unparsed_table(records),
    ]
    return Report(_build_conclusion(undefended, defended), tables[:1], details)


def _build_conclusion(undefended: list[AccuracyCell], defended: list[AccuracyCell]) -> list[str]:
    """One line for each model, task and noise, in descending order of the loss."""
    get_label, lines = make_distinct_labeler(undefended, CONDITION_LABELS), []
    for baseline in sorted(undefended, key=lambda cell: -(cell.metrics.gap.value or 0)):
        metrics = baseline.metrics
        clean, noisy = (
            format_percent(value.value, unit="%") for value in (metrics.clean_accuracy, metrics.accuracy)
        )
        line = f"{get_label(baseline)}: accuracy is {clean} on clean input and {noisy} with noise."
        if metrics.recovery.value is None:
            line += f" That is no significant loss at n = {baseline.n}, so recovery is undefined."
        else:
            rivals = [
                cell for cell in defended if cell.condition.replace(defense="none") == baseline.condition
            ]
            for cell in sorted(rivals, key=lambda cell: -(cell.metrics.gain.value or 0))[:3]:
                recovery = format_percent(cell.metrics.recovery, 0, "%")
                line += f" {format_defense(cell)} recovers {recovery} of the loss."
        lines.append(line)
    lines = limit_conclusion(lines)
    if defended:
        worst = min(defended, key=lambda cell: cell.metrics.clean_change.value or 0)
        change = format_percent(worst.metrics.clean_change, unit=" points")
        lines.append(f"On clean input, the worst change in accuracy is {change}, by {format_defense(worst)}.")
    if count := sum(cell.statistics.unparsed for cell in (*undefended, *defended)):
        lines.append(f"Outputs on noisy input with no answer in them, which count as incorrect: {count:,}.")
    return lines


def _build_defense_sections(cells: list[AccuracyCell], pooled: list[PooledAccuracy]) -> Iterator[Section]:
    get_label = make_distinct_labeler(cells, CONDITION_LABELS)
    bars = (Bar(get_label(cell), format_defense(cell), cell.metrics.gain) for cell in cells)
    yield Plot("Gain over no defense", "Lines are 95% intervals.", plot_bars(bars, "points of accuracy"))
    labels: Columns[PooledAccuracy] = {
        "Rate": lambda pool: f"{pool.rate:g}{', letters' if pool.letters_only else ''}",
        "Defense": lambda pool: pool.defense,
    }
    note = "Keyboard and typoswap noise on all models and tasks. All trials have equal weight."
    yield build_table(
        "Pooled for each rate", note, pooled, labels, {"Cells": lambda pool: pool.cells, **RECOVERY_COLUMNS}
    )
    # All noises of a task share their clean trials, so the cell with the largest n represents them.
    tasks = group_by(cells, lambda cell: (format_model(cell), format_task(cell), format_defense(cell)))
    columns: Columns[AccuracyCell] = {
        "n": lambda cell: cell.n,
        "Accuracy %": lambda cell: format_percent(cell.metrics.defended_clean_accuracy),
        "Change, points": lambda cell: format_percent(cell.metrics.clean_change),
        "Prompts unchanged %": lambda cell: format_percent(cell.metrics.clean_untouched),
    }
    yield build_table(
        "Defenses on clean input",
        "A defense should change nothing here.",
        [max(group, key=lambda cell: cell.n) for group in tasks.values()],
        {"Model": format_model, "Task": format_task, "Defense": format_defense},
        columns,
    )


def _plot_by_rate(cells: list[AccuracyCell]) -> Iterator[Plot]:
    cells = [cell for cell in cells if cell.condition.rate]
    if len({cell.condition.rate for cell in cells}) < 2:
        return
    # Models and tasks are averaged only if all have the same noises and rates.
    panels = group_by(cells, lambda cell: f"{format_model(cell)}\n{format_task(cell)}")
    if len(panels) > 1 and len({frozenset(map(format_noise, group)) for group in panels.values()}) == 1:
        tasks = group_by(cells, format_task)
        panels = ({"mean of all": cells} if len(tasks) > 1 else {}) | tasks
    points = [
        Point(title, format_noise_type(cell), rate or 0, 100 * (accuracy.value or 0))
        for title, group in panels.items()
        for cell in group
        for rate, accuracy in ((0, cell.metrics.clean_accuracy), (cell.condition.rate, cell.metrics.accuracy))
    ]
    yield Plot(
        "Accuracy by rate", "No defense. As the paper's figure 2.", plot_lines(points, "rate", "accuracy, %")
    )


class _MeanAccuracy(NamedTuple):
    model: str
    noise: str
    clean: float
    noisy: float


def _compare_models(cells: list[AccuracyCell]) -> Iterator[Section]:
    """Models are compared only if they have the same tasks."""
    models = group_by(cells, format_model)
    if len(models) < 2 or len({frozenset(map(format_task, group)) for group in models.values()}) > 1:
        return
    means = [
        _MeanAccuracy(
            *labels,
            clean=fmean(cell.metrics.clean_accuracy.value or 0 for cell in group),
            noisy=fmean(cell.metrics.accuracy.value or 0 for cell in group),
        )
        for labels, group in group_by(cells, lambda cell: (format_model(cell), format_noise(cell))).items()
    ]
    rows = [
        [model, noise, *map(format_percent, (clean, noisy, clean - noisy))]
        for model, noise, clean, noisy in means
    ]
    header = ["Model", "Noise", "Clean %", "With noise %", "Loss, points"]
    yield Table(
        "Models compared", "Mean over the tasks. As the paper's table 3.", header, rows, label_count=2
    )
    bars = [
        Bar(model, "clean", Estimate(clean))
        for model, clean in {mean.model: mean.clean for mean in means}.items()
    ]
    bars += (Bar(mean.model, mean.noise, Estimate(mean.noisy)) for mean in means)
    yield Plot(
        "Accuracy by model", "Mean over the tasks. As the paper's figure 4.", plot_bars(bars, "accuracy, %")
    )
    bars = [
        Bar(f"{format_task(cell)} · {format_noise(cell)}", format_model(cell), cell.metrics.gap)
        for cell in cells
    ]
    yield Plot(
        "Drop by task", "Lines are 95% intervals. As the paper's figure 5.", plot_bars(bars, "points lost")
    )


def _build_breakdowns(summary: AccuracySummary) -> Iterator[Table]:
    for name, title in (("hit", "Items with a changed numeral"), ("spared", "Items with no changed numeral")):
        subsets = [
            cell.model_copy(update={"metrics": cell.statistics.numerals[name]})
            for cell in summary.cells
            if name in cell.statistics.numerals
        ]
        yield build_table(
            title, "No defense can repair a numeral.", subsets, DEFENSE_LABELS, RECOVERY_COLUMNS
        )
    yield build_table(
        "Noise aimed at a span",
        "The extra loss from corrupting relevant words, against as many irrelevant ones (table 7).",
        summary.contrasts,
        DEFENSE_LABELS,
        {"n": lambda cell: cell.n, "Contrast, points": lambda cell: format_percent(cell.contrast)},
    )
    token_cells = [
        TokenCell(condition=cell.condition, n=cell.n, metrics=metrics)
        for cell in summary.cells
        if (metrics := cell.statistics.token_metrics)
    ]
    yield build_table(
        "Tokens", "As the paper's tables 4 and 8.", token_cells, CONDITION_LABELS, TOKEN_COLUMNS
    )
    columns: Columns[AccuracyCell] = {
        "Accuracy % by seed": lambda cell: ", ".join(
            map(format_percent, cell.statistics.accuracy_by_seed.values())
        ),
        "No answer": lambda cell: cell.statistics.unparsed,
        "No answer when clean": lambda cell: cell.statistics.clean_unparsed,
        "Truncated": lambda cell: cell.statistics.truncated,
        "Unused rewrites": lambda cell: cell.statistics.gave_up,
        "Failed": lambda cell: cell.statistics.errors,
    }
    note = "An output with no answer counts as incorrect. A failed call excludes its item."
    yield build_table("Seeds and failures", note, summary.cells, DEFENSE_LABELS, columns)


def _build_unparsed_table(records: Sequence[TrialRecord]) -> Table:
    outputs = sorted({(record.task, record.output or "") for record in records if record.is_unparsed})
    rows = [[task, output[-300:] or "(empty)"] for task, output in outputs[:_MAX_EXAMPLE_COUNT]]
    note = f"The ends of {len(rows)} of the {len(outputs)} distinct outputs."
    return Table("Outputs with no answer", note, ["Task", "Output"], rows, label_count=2)
