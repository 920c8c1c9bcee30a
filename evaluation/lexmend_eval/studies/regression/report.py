"""The report of `regress`."""

from collections.abc import Sequence

from lexmend_eval.reporting.elements import Columns, Report, build_table, format_number, format_percent
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.studies.diversion.report import build_flip_sections
from lexmend_eval.studies.labels import limit_conclusion
from lexmend_eval.studies.regression.metrics import Coefficient, FlipRate, RegressionSummary

_LABELS: Columns[Coefficient | FlipRate] = {"Task": lambda row: row.task, "Defense": lambda row: row.defense}
_COLUMNS: Columns[Coefficient] = {
    "n": lambda row: row.n,
    "Flipped": lambda row: row.flipped,
    "Beta": lambda row: format_number(row.beta, 2),
    "Odds ratio": lambda row: format_number(row.odds_ratio, 2),
    "p": lambda row: "" if row.p is None else f"{row.p:.2g}",
}
_LEGEND = {
    "Flip": "An answer that is correct on the clean prompt and incorrect on the corrupted one.",
    "Beta": "The change in the log-odds of a flip per standard deviation. Errors are clustered by prompt.",
    "n_delta": "The absolute change in the token count.",
}
_FITS = {
    "alone": ("Each predictor alone", "As the paper's table 15."),
    "with length": ("Fragmentation and length together", "As the paper's table 16."),
    "with numerals": (
        "Changed numerals",
        "One fit for each task, with an intercept for each model (table 6).",
    ),
}


def build_report(summary: RegressionSummary, records: Sequence[TrialRecord]) -> Report:
    tables = []
    for fit, (title, note) in _FITS.items():
        rows = [row for row in summary.fits if row.fit == fit]
        note += "".join(dict.fromkeys(f" Undefined: {row.undefined}." for row in rows if row.undefined))
        labels: Columns[Coefficient] = {**_LABELS, "Predictor": lambda row: row.predictor}
        tables.append(build_table(title, note, rows, labels, _COLUMNS, _LEGEND if fit == "alone" else None))
    flip_rates = build_table(
        "Flips with and without a changed numeral",
        "As in section 5.4.",
        summary.flip_rates,
        {**_LABELS, "Numerals": lambda row: row.numerals},
        {"n": lambda row: row.n, "Flipped %": lambda row: format_percent(row.flip_rate)},
    )
    rows = [row for row in summary.fits if row.fit == "alone" and row.defense == "none"]
    conclusion = [_describe_effect(row) for row in sorted(rows, key=lambda row: -abs(row.beta.value or 0))]
    counts = [f"Noise flips {row.flipped:,} of {row.n:,} correct answers." for row in rows[:1]]
    details = [flip_rates, *build_flip_sections(summary.flips)]
    return Report(counts + limit_conclusion(list(dict.fromkeys(conclusion))), tables, details)


def _describe_effect(row: Coefficient) -> str:
    if row.beta.interval is None:
        return f"No estimate: {row.undefined}."
    low, high = row.beta.interval
    effect = (
        "predicts more flips"
        if low > 0
        else "predicts fewer flips"
        if high < 0
        else "has no significant effect"
    )
    return f"Higher {row.predictor} {effect}: beta = {format_number(row.beta, 2)}."
