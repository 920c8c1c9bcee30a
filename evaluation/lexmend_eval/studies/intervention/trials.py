"""The trials of `intervene`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched

from lexmend_eval.attention.checks import run_checks
from lexmend_eval.attention.evaluator import AttentionEvaluator, build_pairs, plan_probed_evaluations
from lexmend_eval.attention.interventions import INTERVENTIONS
from lexmend_eval.attention.prompt_pair import PromptPair
from lexmend_eval.backends.base import Request, RequestFailure
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.noise.registry import CLEAN
from lexmend_eval.runner.evaluator import PreparedTrial
from lexmend_eval.runner.records import TrialKey, TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup

_CHECKED_PROMPT_COUNT = 4
_SCORING_CHUNK_SIZE = 128


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    names = (None, *dict.fromkeys(config.interventions or INTERVENTIONS))
    if any(name and name.startswith("suppress") for name in names):  # in 0.1.0 it meant `standardized`
        resources.provenance.inputs["suppression"] = "as in appendix J"
    for evaluator, baselines in plan_probed_evaluations(resources, config):
        trials = [
            replace(trial, condition=trial.condition.replace(intervention=name))
            for trial in baselines
            for name in ((None,) if trial.condition.noise == CLEAN else names)
        ]
        corrupted = [
            trial for trial in baselines if trial.corrupted.mask and trial.condition.defense == "none"
        ]
        yield TrialGroup(
            evaluator.model, trials, _TrialRunner(evaluator, corrupted[:_CHECKED_PROMPT_COUNT]).run_trials
        )


@dataclass
class _TrialRunner:
    evaluator: AttentionEvaluator
    checked_trials: list[Trial]

    @cached_property
    def _check_results(self) -> dict[TrialKey, dict[str, float]]:
        pairs, _ = build_pairs(self.evaluator, self.checked_trials)
        return {pair.corrupted.prepared.trial.key: run_checks(pair) for pair in pairs}

    def run_trials(self, trials: Sequence[Trial]) -> Iterator[TrialRecord]:
        """Each record gets the log-probability of its item's reference answer."""
        check_results, evaluator = self._check_results, self.evaluator
        pairs, failures = build_pairs(evaluator, trials)
        yield from failures
        measures, intervened = {}, []
        for prepared, changes in _apply_interventions(pairs):
            measures[prepared.trial.key] = changes | check_results.get(prepared.trial.key, {})
            intervened.append(prepared)
        scores: dict[Request, list[float] | RequestFailure] = {}
        for chunk in batched(evaluator.run_requests(intervened), _SCORING_CHUNK_SIZE, strict=False):
            get_reference = evaluator.template.get_reference_answer
            requests = [
                replace(prepared.request, choices=(get_reference(prepared.trial.item),))
                for prepared, _ in chunk
            ]
            scores.update(
                evaluator.backend.score_choices([key for key in dict.fromkeys(requests) if key not in scores])
            )
            for (_, record), request in zip(chunk, requests, strict=True):
                if isinstance(score := scores[request], RequestFailure):
                    yield record.replace(error=score.reason)
                else:
                    yield record.replace(measures={"log_probability": score[0], **measures[record.key]})


def _apply_interventions(pairs: list[PromptPair]) -> Iterator[tuple[PreparedTrial, dict[str, float]]]:
    shared_pairs: dict[tuple[Request, Request], PromptPair] = {}  # equal prompts share their hidden states
    for pair in pairs:
        shared, prepared = (
            shared_pairs.setdefault((pair.corrupted.request, pair.clean.request), pair),
            pair.corrupted.prepared,
        )
        for name, intervene in INTERVENTIONS.items():
            if name == prepared.trial.condition.intervention:
                prepared = replace(prepared, request=intervene(shared))
        replaced_count = sum(
            new != old for new, old in zip(prepared.request.token_ids, pair.corrupted.ids, strict=False)
        )
        yield prepared, {"coverage": shared.position_map.coverage, "replaced": replaced_count}
