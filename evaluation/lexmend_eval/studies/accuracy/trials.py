"""The trials of `run`."""

from collections.abc import Iterator, Sequence
from functools import partial

from lexmend_eval.backends.base import Backend
from lexmend_eval.backends.loading import load_tokenizer
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.runner.evaluator import Evaluator, plan_evaluations
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup
from lexmend_eval.text.tokens import compare_tokens


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    for evaluator, trials in plan_evaluations(resources, config):
        tokenizer_name = config.get_tokenizer_name(evaluator.model)
        yield TrialGroup(evaluator.model, trials, partial(_run_trials, evaluator, tokenizer_name))


def _run_trials(
    evaluator: Evaluator[Backend], tokenizer_name: str | None, trials: Sequence[Trial]
) -> Iterator[TrialRecord]:
    prepared_trials, failures = evaluator.build_requests(trials)
    yield from failures
    for prepared, record in evaluator.run_requests(prepared_trials):
        if tokenizer_name and record.defense == "none" and record.error is None:
            measures = compare_tokens(load_tokenizer(tokenizer_name), prepared.trial.item.text, prepared.text)
            record = record.replace(measures=measures)
        yield record
