"""The report of `diversion`."""

from collections.abc import Callable, Iterator, Sequence

from lexmend_eval.reporting.elements import (
    Columns,
    Plot,
    Report,
    Section,
    build_table,
    format_number,
    format_percent,
    make_distinct_labeler,
)
from lexmend_eval.reporting.plots import Point, plot_lines
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.studies.accuracy.report import RECOVERY_COLUMNS
from lexmend_eval.studies.diversion.metrics import AttentionCell, DiversionSummary, FlipCell
from lexmend_eval.studies.labels import (
    DEFENSE_LABELS,
    format_model,
    format_noise,
    format_noise_type,
    format_task,
    limit_conclusion,
)
from lexmend_eval.studies.schema import Cell

_PAPER_RATE = 0.1
_COLUMNS: Columns[AttentionCell] = {
    "n": lambda cell: cell.n,
    "Diversion": lambda cell: format_number(cell.attention.shares.diversion, 3),
    "Diversion, clean": lambda cell: format_number(cell.attention.shares.clean_diversion.value, 3),
    "Excess": lambda cell: format_number(cell.attention.excess, 3),
    "Share of tokens": lambda cell: format_number(cell.attention.shares.token_share.value, 3),
    "Attraction": lambda cell: format_number(cell.attention.attraction, 2),
    "Attraction, clean": lambda cell: format_number(cell.attention.clean_attraction.value, 2),
}
_LEGEND = {
    "Diversion": "The share of attention on the corrupted words, as a mean over layers, heads and positions.",
    "Clean": "The same words in the clean prompt. Excess is the difference.",
    "Attraction": "Their share of the attention outside the first token, over their share of the tokens.",
}


def build_report(summary: DiversionSummary, records: Sequence[TrialRecord]) -> Report:
    pooled = summary.pooled
    cells = [
        AttentionCell(condition=c.condition, n=c.n, attention=c.attention)
        for c in summary.cells
        if c.attention
    ]
    get_label = make_distinct_labeler(
        pooled, {name: DEFENSE_LABELS[name] for name in ("Defense", "Model", "Noise")}
    )
    conclusion = [
        f"{get_label(cell)}: the corrupted words get "
        f"{format_percent(cell.attention.shares.diversion, unit='%')} of the attention, against "
        f"{format_percent(cell.attention.shares.clean_diversion.value, unit='%')} when clean. Outside the "
        f"first token, they get {format_number(cell.attention.attraction, 2)} times their share of tokens."
        for cell in sorted(pooled, key=lambda cell: -(cell.attention.excess.value or 0))
    ]
    details: list[Section] = []
    if points := [
        Point(
            format_model(cell),
            _format_series(cell),
            cell.condition.rate,
            cell.attention.shares.diversion.value or 0,
        )
        for cell in pooled
        if cell.condition.rate
    ]:
        details.append(
            Plot("Diversion by rate", "As the paper's figure 10.", plot_lines(points, "rate", "diversion"))
        )
    if pooled:
        details.append(
            _plot_by_layer("Diversion by layer", pooled, lambda cell: f"defense: {cell.condition.defense}")
        )
    if len({cell.condition.task for cell in cells}) > 1:
        undefended = [cell for cell in cells if cell.condition.defense == "none"]
        details.append(
            _plot_by_layer("Diversion by layer and task", undefended, format_task, include_clean=False)
        )
        details.append(build_table("By task", "", cells, DEFENSE_LABELS, _COLUMNS))
    graded = [cell for cell in summary.cells if cell.metrics.accuracy.value is not None]
    details += [
        *build_flip_sections(summary.flips),
        build_table("Accuracy", "", graded, DEFENSE_LABELS, RECOVERY_COLUMNS),
    ]
    table = build_table(
        "Attention on corrupted words", "As the paper's table 14.", pooled, DEFENSE_LABELS, _COLUMNS, _LEGEND
    )
    return Report(limit_conclusion(conclusion), [table], details)


def _format_series(cell: Cell) -> str:
    return format_noise_type(cell) + (
        "" if cell.condition.defense == "none" else f", after {cell.condition.defense}"
    )


def _plot_by_layer(
    title: str, cells: list[AttentionCell], get_series: Callable[[Cell], str], *, include_clean: bool = True
) -> Plot:
    """Only the rate nearest to the paper's is shown."""
    rate = min(
        (cell.condition.rate for cell in cells), key=lambda rate: abs((rate or _PAPER_RATE) - _PAPER_RATE)
    )
    points: list[Point] = []
    for cell in (cell for cell in cells if cell.condition.rate in {rate, None}):
        panel, attention = f"{format_model(cell)}\n{format_noise(cell)}", cell.attention
        for index, layer in enumerate(attention.layers):
            interval = attention.diversion_by_layer_interval[index]
            points.append(
                Point(panel, get_series(cell), layer, attention.diversion_by_layer[index], interval)
            )
            if include_clean:
                points.append(
                    Point(panel, "same words, clean", layer, attention.clean_diversion_by_layer[index])
                )
    note = "Attention layers only. Bands are 95% intervals. As the paper's figures 3 and 6."
    return Plot(title, note, plot_lines(points, "layer", "diversion"))


def build_flip_sections(cells: list[FlipCell]) -> Iterator[Section]:
    columns: Columns[FlipCell] = {
        "Correct when clean": lambda cell: cell.n,
        "Flipped": lambda cell: cell.flipped,
        "Diversion": lambda cell: format_number(cell.diversion_difference, 3),
        "Overlap": lambda cell: format_number(cell.overlap_difference, 3),
        "Token change": lambda cell: format_number(cell.token_change_difference, 3),
    }
    note = "The mean of the items that become incorrect, minus that of the items that stay correct."
    yield build_table("Items that flip", note, cells, DEFENSE_LABELS, columns)
    points = [
        Point(
            f"{format_model(cell)}\n{name}",
            f"{format_noise_type(cell)}, {outcome}",
            rate,
            estimate.value or 0,
        )
        for cell in cells
        if cell.condition.defense == "none" and (rate := cell.condition.rate) and 0 < cell.flipped < cell.n
        for name, *estimates in (
            ("diversion", cell.flipped_diversion, cell.kept_diversion),
            ("overlap", cell.flipped_overlap, cell.kept_overlap),
            ("token change", cell.flipped_token_change, cell.kept_token_change),
        )
        for outcome, estimate in zip(("flipped", "kept"), estimates, strict=True)
    ]
    if points:
        yield Plot(
            "Flipped and kept items",
            "As the paper's figure 9.",
            plot_lines(points, "rate", "", share_y=False),
        )
