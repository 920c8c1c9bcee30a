"""`tokens`: the effect of noise on tokenization. It loads a model's tokenizer, but not its weights."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from lexmend import DEFAULT_TOKENIZER
from lexmend_eval.backends.loading import load_tokenizer
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.errors import BenchError
from lexmend_eval.reporting.elements import (
    Columns,
    Plot,
    Report,
    Section,
    build_table,
    format_number,
    format_percent,
)
from lexmend_eval.reporting.plots import Point, plot_lines
from lexmend_eval.runner.records import Condition, TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup, create_trials
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.studies.base import Study
from lexmend_eval.studies.grouping import estimate_means, group_by_condition
from lexmend_eval.studies.labels import CONDITION_LABELS, format_noise, format_noise_type, limit_conclusion
from lexmend_eval.studies.schema import Cell, Result
from lexmend_eval.text.tokens import compare_tokens


class TokenMetrics(Result):
    tokens: Estimate
    """The token count of the noisy text."""
    token_change: Estimate
    """The increase in the token count, over the clean text's count."""
    fragmentation: Estimate
    """The tokens that the clean text lacks, over the clean text's count."""
    overlap: Estimate
    """The fraction of the clean text's token types that are kept."""


class TokenCell(Cell):
    metrics: TokenMetrics


class TokenSummary(Result):
    cells: list[TokenCell]
    pooled: list[TokenCell]


TOKEN_COLUMNS: Columns[TokenCell] = {
    "Tokens": lambda cell: format_number(cell.metrics.tokens.value, 1),
    "Token count change": lambda cell: format_number(cell.metrics.token_change, 3),
    "Fragmentation": lambda cell: format_number(cell.metrics.fragmentation, 3),
    "Overlap": lambda cell: format_number(cell.metrics.overlap, 3),
}


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    for model in config.models or (f"hf:{DEFAULT_TOKENIZER}",):
        if (name := config.get_tokenizer_name(model)) is None:
            raise BenchError(f"{model} has no local tokenizer: pass an hf: model")
        for task in resources.get_tasks(config):
            yield TrialGroup(
                model,
                create_trials(config, task, model, ["none"]),
                partial(_run_trials, load_tokenizer(name)),
            )


def _run_trials(tokenizer: Any, trials: Sequence[Trial]) -> Iterator[TrialRecord]:
    for trial in trials:
        text = trial.corrupted.text
        yield trial.create_record(prompt=text, measures=compare_tokens(tokenizer, trial.item.text, text))


def compute_token_metrics(records: Sequence[TrialRecord]) -> TokenMetrics:
    return TokenMetrics(**estimate_means(records, TokenMetrics.model_fields))


def compute_metrics(records: Sequence[TrialRecord]) -> TokenSummary:
    def build_cells(groups: dict[Condition, list[TrialRecord]]) -> list[TokenCell]:
        return [
            TokenCell(condition=key, n=len(group), metrics=compute_token_metrics(group))
            for key, group in groups.items()
        ]

    pooled = group_by_condition(records, model="all", task="all")
    return TokenSummary(cells=build_cells(group_by_condition(records)), pooled=build_cells(pooled))


def build_report(summary: TokenSummary, records: Sequence[TrialRecord]) -> Report:
    noisy = [cell for cell in summary.pooled if cell.condition.noise != "clean"]
    conclusion = [
        f"{format_noise(cell)}: {format_percent(cell.metrics.fragmentation)} new tokens per 100 clean ones; "
        f"{format_percent(cell.metrics.overlap.value, unit='%')} of the token types are kept."
        for cell in sorted(noisy, key=lambda cell: -(cell.metrics.fragmentation.value or 0))
    ]
    columns: Columns[TokenCell] = {"n": lambda cell: cell.n, **TOKEN_COLUMNS}
    definitions = list(TokenMetrics.describe_metrics().values())
    title, note = "All tokenizers and tasks", "As the paper's tables 18 and 19."
    legend = dict(zip(TOKEN_COLUMNS, definitions, strict=True))
    details: list[Section] = [
        build_table("By tokenizer and task", "", summary.cells, CONDITION_LABELS, columns)
    ]
    points = [
        Point(name.replace("_", " "), format_noise_type(cell), cell.condition.rate, estimate.value)
        for cell in noisy
        for name, estimate in cell.metrics
        if cell.condition.rate and name != "tokens"
    ]
    if points:
        details.insert(
            0,
            Plot("Tokens by rate", "As the paper's figure 8.", plot_lines(points, "rate", "", share_y=False)),
        )
    table = build_table(title, note, summary.pooled, {"Noise": format_noise}, columns, legend)
    return Report(limit_conclusion(conclusion), [table], details)


STUDY = Study(plan_trials, compute_metrics, build_report, TokenCell)
