"""`case`: the attention on one prompt's tokens when clean, corrupted and repaired (figure 12)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from lexmend_eval.attention.evaluator import (
    AttentionEvaluator,
    build_pairs,
    plan_probed_evaluations,
    run_pairs,
)
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import CLEAN, TYPED
from lexmend_eval.reporting.elements import HeatmapToken, Report, TokenHeatmap, build_table, format_percent
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup
from lexmend_eval.studies.base import Study
from lexmend_eval.studies.grouping import filter_successful, group_by_condition
from lexmend_eval.studies.labels import format_model, format_noise, limit_conclusion
from lexmend_eval.studies.schema import Cell, Result
from lexmend_eval.tasks.answer_formats import FREE_TEXT
from lexmend_eval.tasks.base import Item, Task

_RELATIVE_DEPTHS = (11 / 32, 15 / 32)  # the paper shows layers 12 to 15 of 32
_NOTE = (
    "The attention of the prompt's last token in the middle layers, as a share of that on the text's tokens. "
    "Darker is more. The corrupted words are underlined. As the paper's figure 12."
)


class CaseCell(Cell):
    tokens: int
    hit_attention: float
    """The corrupted words' share of the attention."""


class CaseSummary(Result):
    cells: list[CaseCell]


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    if (
        not config.prompt
        or not config.prompt.strip()
        or (config.typed is not None and not config.typed.strip())
    ):
        raise BenchError("PROMPT and --typed must not be empty")
    item = Item("0", config.prompt, ((0, len(config.prompt)),), cluster="0", typed=config.typed)
    task = Task("prompt", FREE_TEXT, [item], ("keyboard",) if config.typed is None else (TYPED,))
    for evaluator, trials in plan_probed_evaluations(
        resources, replace(config, seeds=(min(config.seeds),)), [task]
    ):
        trials = [
            trial for trial in trials if trial.condition.noise != CLEAN or trial.condition.defense == "none"
        ]
        yield TrialGroup(evaluator.model, trials, partial(_run_trials, evaluator))


def _run_trials(evaluator: AttentionEvaluator, trials: Sequence[Trial]) -> Iterator[TrialRecord]:
    pairs, failures = build_pairs(evaluator, trials)
    yield from failures
    for pair, record in run_pairs(evaluator, pairs):
        prompt = pair.corrupted
        by_layer = evaluator.backend.compute_attention(prompt.ids).from_last
        first, last = (round(depth * len(by_layer)) for depth in _RELATIVE_DEPTHS)
        weights = by_layer[first : max(last, first + 1)].mean(dim=0)
        weights[0] = 0  # the attention sink would dominate
        indices = prompt.find_token_indices([(0, len(prompt.prepared.text))])
        shares = (weights[indices] / weights[indices].sum()).nan_to_num().tolist()
        is_corrupted = [index in prompt.corrupted_token_indices for index in indices]
        corrupted_share = sum(share * flag for share, flag in zip(shares, is_corrupted, strict=True))
        yield record.replace(
            correct=None,
            measures={"tokens": len(indices), "hit_attention": corrupted_share},
            series={
                "end": [prompt.spans[index][1] for index in indices],
                "attention": shares,
                "hit": is_corrupted,
            },
        )


def _sort_records(records: Sequence[TrialRecord]) -> list[TrialRecord]:
    return [group[0] for group in group_by_condition(filter_successful(records)).values()]


def compute_metrics(records: Sequence[TrialRecord]) -> CaseSummary:
    cells = [{"condition": record.condition, "n": 1, **record.measures} for record in _sort_records(records)]
    return CaseSummary(cells=list(map(CaseCell.model_validate, cells)))


def build_report(summary: CaseSummary, records: Sequence[TrialRecord]) -> Report:
    records, conclusion, heatmaps = _sort_records(records), [], []
    max_share = max((share for record in records for share in record.series["attention"]), default=0) or 1
    clean_outputs = {record.model: record.output for record in records if record.noise == CLEAN}
    for cell, record in zip(summary.cells, records, strict=True):
        # A token starts where the previous one ends, so a character of several tokens is shown once.
        ends = [int(end) for end in record.series["end"]]
        tokens = [
            HeatmapToken((record.prompt or "")[start:end], share / max_share, share, bool(flag))
            for start, end, share, flag in zip(
                [0, *ends], ends, record.series["attention"], record.series["hit"], strict=False
            )
        ]
        output = (record.output or "") + (" […]" if record.truncated else "")
        heatmaps.append(TokenHeatmap(_format_version(cell), format_model(cell), tokens, output))
        if record.noise != CLEAN:
            share = format_percent(cell.hit_attention, unit="%")
            relation = "equals" if record.output == clean_outputs.get(record.model) else "differs from"
            conclusion.append(
                f"{_format_version(cell)}: the underlined words get {share} of the attention. "
                f"The answer {relation} the clean prompt's."
            )
    table = build_table(
        "The case",
        _NOTE,
        summary.cells,
        {"Model": format_model, "Prompt": _format_version},
        {
            "Tokens": lambda cell: cell.tokens,
            "Attention on corrupted words %": lambda cell: (
                "" if cell.condition.noise == CLEAN else format_percent(cell.hit_attention)
            ),
        },
    )
    return Report(limit_conclusion(conclusion), [table], heatmaps)


def _format_version(cell: Cell) -> str:
    if cell.condition.noise == CLEAN:
        return "Clean"
    state = "Corrupted" if cell.condition.defense == "none" else f"Repaired by {cell.condition.defense}"
    return f"{state} ({format_noise(cell)})"


STUDY = Study(plan_trials, compute_metrics, build_report, CaseCell)
