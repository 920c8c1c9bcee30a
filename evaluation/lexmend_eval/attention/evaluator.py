"""Evaluation on a model whose attention is probed."""

from collections.abc import Iterable, Iterator, Sequence

from lexmend_eval.attention.backend import ProbedBackend
from lexmend_eval.attention.prompt_pair import PromptPair, TokenizedPrompt
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.base import RETOKENIZATIONS
from lexmend_eval.errors import BenchError
from lexmend_eval.runner.evaluator import Evaluator, plan_evaluations
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial
from lexmend_eval.tasks.base import Task

type AttentionEvaluator = Evaluator[ProbedBackend]


def plan_probed_evaluations(
    resources: ResourceCache, config: ExperimentConfig, tasks: Sequence[Task] = ()
) -> list[tuple[AttentionEvaluator, list[Trial]]]:
    if not config.models or not all(model.startswith("hf:") for model in config.models):
        raise BenchError("this study probes attention, so it requires --model hf:NAME or a --preset")
    for defense in config.defenses:
        if defense.partition("+")[2] in RETOKENIZATIONS:
            raise BenchError(f"the tokens of '{defense}' cannot be mapped to words: use `lexmend-bench run`")
    evaluations = list(plan_evaluations(resources, config, tasks, ProbedBackend))
    # Only a forward pass shows whether a model is supported. The first model stays loaded.
    for backend in reversed(dict.fromkeys(evaluator.backend for evaluator, _ in evaluations)):
        resources.release_models()
        _ = backend.model
    return evaluations


def build_pairs(
    evaluator: AttentionEvaluator, trials: Sequence[Trial]
) -> tuple[list[PromptPair], list[TrialRecord]]:
    """Return the pairs, and the records of the trials whose defense failed or whose prompt is too long."""
    backend, pairs = evaluator.backend, []
    prepared_trials, failures = evaluator.build_requests(trials)
    for prepared in prepared_trials:
        corrupted = TokenizedPrompt(backend, prepared)
        clean = TokenizedPrompt(backend, evaluator.prepare_clean_trial(prepared.trial))
        if failure := backend.check_length(prepared.request, max(corrupted.ids, clean.ids, key=len)):
            failures.append(evaluator.create_record(prepared, failure))
        else:
            pairs.append(PromptPair(backend, corrupted, clean))
    return pairs, failures


def run_pairs(
    evaluator: AttentionEvaluator, pairs: Iterable[PromptPair]
) -> Iterator[tuple[PromptPair, TrialRecord]]:
    pairs_by_key = {pair.corrupted.prepared.trial.key: pair for pair in pairs}
    for _, record in evaluator.run_requests(pair.corrupted.prepared for pair in pairs_by_key.values()):
        yield pairs_by_key[record.key], record
