"""The report of `detect`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.reporting.elements import (
    Columns,
    Plot,
    Report,
    Section,
    Table,
    build_table,
    format_number,
    format_percent,
)
from lexmend_eval.reporting.plots import Point, plot_lines
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.studies.detection.metrics import CalibrationMetrics, DetectionCell, DetectionSummary
from lexmend_eval.studies.labels import format_defense, format_noise, format_task, limit_conclusion

_MAX_FALSE_EDITS = 20
_LABELS: Columns[DetectionCell] = {"Task": format_task, "Noise": format_noise, "Defense": format_defense}
_REPAIR_COLUMNS: Columns[DetectionCell] = {
    "n": lambda cell: cell.n,
    "Edit F1 % ↑": lambda cell: format_percent(cell.edit_f1),
    "Restored % ↑": lambda cell: format_percent(cell.restored),
    "Lower-case % ↑": lambda cell: format_percent(cell.restored_lower_case.value),
    "False repairs % ↓": lambda cell: format_percent(cell.false_repair_rate.value),
    "Changes per 1,000 ↓": lambda cell: format_number(cell.changes_per_1000, 2),
    "Whole texts % ↑": lambda cell: format_percent(cell.whole_texts.value),
}
_REPAIR_LEGEND = {
    "↑, ↓": "Higher is better, lower is better.",
    "Edit F1": "The harmonic mean of the typos restored and the edits that are correct.",
    "Restored": "Typos repaired to the intended word. Lower-case: the same without names and acronyms.",
    "False repairs": "Edits that changed a correct word.",
    "Changes per 1,000": "Such edits per 1,000 correct words.",
    "Whole texts": "Texts in which every word is as intended.",
}


def build_report(summary: DetectionSummary, records: Sequence[TrialRecord]) -> Report:
    scored = [cell for cell in (*summary.pooled, *summary.cells) if cell.n]
    groups = group_by(scored, lambda cell: cell.condition.replace(defense="none"))
    rankings = [
        sorted(group, key=lambda cell: -(cell.edit_f1.value or 0))
        for key, group in groups.items()
        if key.noise != CLEAN
    ]
    noisy = [cell for ranking in rankings for cell in ranking]
    clean = [cell for cell in summary.cells if cell.n and cell.condition.noise == CLEAN]
    clean_columns: Columns[DetectionCell] = {
        "n": lambda cell: cell.n,
        "Changes per 1,000 ↓": lambda cell: format_number(cell.changes_per_1000, 2),
        "Texts unchanged % ↑": lambda cell: format_percent(cell.whole_texts),
    }
    detection_columns: Columns[DetectionCell] = {
        "Precision ↑": lambda cell: format_number(cell.precision, 3),
        "Recall ↑": lambda cell: format_number(cell.recall, 3),
        "F1 ↑": lambda cell: format_number(cell.f1, 3),
    }
    note = "Ranked by edit F1. For really typed texts, letter case and punctuation are ignored."
    tables = [
        build_table("Repair", note, noisy, _LABELS, _REPAIR_COLUMNS, _REPAIR_LEGEND),
        build_table("Clean text", "No noise was added.", clean, _LABELS, clean_columns),
    ]
    note = "Flagged words against corrupted words. A corrector without a detector flags what it edits."
    details = [
        _build_false_edit_table(records),
        build_table("Detection", note, noisy, _LABELS, detection_columns),
        *_build_calibration_sections(summary),
    ]
    return Report(_build_conclusion(rankings, clean), tables, details)


def _build_conclusion(rankings: list[list[DetectionCell]], clean: list[DetectionCell]) -> list[str]:
    lines = []
    for ranking in rankings:
        best, *others = [cell for cell in ranking if cell.condition.defense != "oracle"] or ranking
        lines.append(
            f"{format_task(best)}, {format_noise(best)}: {format_defense(best)} "
            f"{'ranks first, with' if others else 'has'} an edit F1 of {format_percent(best.edit_f1)}, "
            f"and restores {format_percent(best.restored.value, unit='%')} of the typos."
            + "".join(
                f" Second is {format_defense(cell)}, with {format_percent(cell.edit_f1)}."
                for cell in others[:1]
            )
        )
    rates = {
        defense: 1000
        * sum(cell.false_repairs for cell in cells)
        / max(1, sum(cell.right_words for cell in cells))
        for defense, cells in group_by(clean, format_defense).items()
    }
    ranked = ", ".join(f"{defense} {rates[defense]:.2f}" for defense in sorted(rates, key=rates.__getitem__))
    return limit_conclusion(lines) + ([f"Words changed per 1,000 in clean text: {ranked}."] if rates else [])


def _build_false_edit_table(records: Sequence[TrialRecord]) -> Table:
    rows: list[list[str]] = []
    for defense, group in sorted(group_by(records, lambda record: record.defense).items()):
        # An item counts once, though it occurs under several noises and seeds.
        edits = sorted({(edit, record.task, record.item) for record in group for edit in record.false_edits})
        counts = Counter(edit for edit, _, _ in edits).most_common(_MAX_FALSE_EDITS)
        rows += (
            [defense, f"{word or '(nothing)'} → {edit or '(nothing)'}", str(count)]
            for (word, edit), count in counts
        )
    note = f"Correct words that were changed: the {_MAX_FALSE_EDITS} most frequent for each defense."
    return Table(
        "False repairs", f"{note} records.jsonl has all.", ["Defense", "Edit", "Texts"], rows, label_count=2
    )


def _build_calibration_sections(summary: DetectionSummary) -> Iterator[Section]:
    rows: list[tuple[str, str, CalibrationMetrics]] = [
        ("all files", p.defense, p.calibration) for p in summary.calibration
    ]
    rows += (
        (f"{format_task(cell)}, {format_noise(cell)}", format_defense(cell), cell.calibration)
        for cell in summary.cells
        if cell.calibration
    )
    columns: Columns[tuple[str, str, CalibrationMetrics]] = {
        "Edits": lambda row: row[2].edits,
        "Calibration error of edits ↓": lambda row: format_number(row[2].edit_calibration_error, 3),
        "Findings": lambda row: row[2].findings,
        "Calibration error of findings ↓": lambda row: format_number(row[2].finding_calibration_error, 3),
        "Score error ↓": lambda row: format_number(row[2].score_error, 4),
    }
    legend = {
        "Calibration error": "The mean distance of stated probability from observed frequency.",
        "Score error": "The mean distance of lexmend's score from the true fraction of corrupted words.",
    }
    yield build_table(
        "Calibration", "", rows, {"Texts": lambda row: row[0], "Defense": lambda row: row[1]}, columns, legend
    )
    points = [Point(pool.defense, "ideal", bound, bound) for pool in summary.calibration for bound in (0, 1)]
    points += (
        Point(pool.defense, series, bin.stated, bin.observed)
        for pool in summary.calibration
        for series, bins in (("edits", pool.edit_bins), ("findings", pool.finding_bins))
        for bin in bins
    )
    if points:
        yield Plot(
            "Reliability", "Over all files.", plot_lines(points, "stated probability", "fraction correct")
        )
