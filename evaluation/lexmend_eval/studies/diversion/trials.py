"""The trials of `diversion` and `regress`."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from lexmend_eval.attention.backend import AttentionWeights
from lexmend_eval.attention.evaluator import (
    AttentionEvaluator,
    build_pairs,
    plan_probed_evaluations,
    run_pairs,
)
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup
from lexmend_eval.text.tokens import compare_tokens


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    for evaluator, trials in plan_probed_evaluations(resources, config):
        if config.correct_only:
            trials = _skip_incorrect_items(evaluator, trials)
            resources.release_models()
        yield TrialGroup(evaluator.model, trials, partial(_run_trials, evaluator))


def _skip_incorrect_items(evaluator: AttentionEvaluator, trials: list[Trial]) -> list[Trial]:
    """An item that is incorrect when clean cannot flip, so only its clean trials are kept."""
    clean = [evaluator.prepare_clean_trial(trial) for trial in trials if trial.condition.noise == CLEAN]
    correct_ids = {record.item for _, record in evaluator.run_requests(clean) if record.correct}
    return [trial for trial in trials if trial.condition.noise == CLEAN or trial.item.id in correct_ids]


def _run_trials(evaluator: AttentionEvaluator, trials: Sequence[Trial]) -> Iterator[TrialRecord]:
    pairs, failures = build_pairs(evaluator, trials)
    yield from failures
    compute_attention = cache(
        evaluator.backend.compute_attention
    )  # the noises of an item share the clean pass
    for pair, record in run_pairs(evaluator, pairs):
        prepared = pair.corrupted.prepared
        measures, series = (
            compare_tokens(evaluator.backend.tokenizer, prepared.trial.item.text, prepared.text),
            {},
        )
        if record.noise != CLEAN:
            for prefix, prompt in (("", pair.corrupted), ("clean_", pair.clean)):
                attention, indices = compute_attention(prompt.ids), prompt.corrupted_token_indices
                measures |= {
                    prefix + name: value for name, value in _compute_shares(attention, indices).items()
                }
                by_layer = attention.received[:, indices].sum(dim=1).tolist()
                series[f"{prefix}diversion"] = [round(value, 5) for value in by_layer]
            series["layer"] = [layer + 1 for layer in attention.layers]
        yield record.replace(measures=measures, series=series)


def _compute_shares(attention: AttentionWeights, token_indices: list[int]) -> dict[str, float]:
    received = attention.received.mean(dim=0)
    return {
        "diversion": float(received[token_indices].sum()),
        "token_share": len(token_indices) / len(received),
        "sink": float(received[0]),
        "diversion_without_sink": float(received[token_indices].sum() / received[1:].sum().clamp(min=1e-9)),
    }
