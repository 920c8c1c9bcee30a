"""Running trials on a model: apply the defense, build the request, generate, grade."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lexmend_eval.backends.base import Backend, Completion, Request, RequestFailure, TokenBackend
from lexmend_eval.backends.cache import CompletionCache
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.base import Defense, DefenseResult
from lexmend_eval.defenses.paper.retokenization import Retokenizer
from lexmend_eval.errors import BenchError
from lexmend_eval.runner.defense_factory import DefenseFactory
from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, apply_defenses, create_trials
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.tasks.answer_formats import SHORT_TEXT
from lexmend_eval.tasks.base import ChoiceMethod, Task


@dataclass(frozen=True)
class PreparedTrial:
    trial: Trial
    text: str
    """The item's text after the noise and the defense."""
    request: Request
    offset: int
    """Of `text` in the request's prompt."""
    used_fallback: bool = False


@dataclass
class Evaluator[BackendType: Backend]:
    model: str
    template: PromptTemplate
    backend: BackendType
    cache: CompletionCache | None
    """None if no answers are to be generated."""
    defenses: Mapping[str, Defense]

    def build_requests(self, trials: Sequence[Trial]) -> tuple[list[PreparedTrial], list[TrialRecord]]:
        """Return the prepared trials, and the records of those whose defense failed."""
        prepared, failures = [], []
        for trial, result in apply_defenses(trials, self.defenses):
            if isinstance(result, RequestFailure):
                failures.append(trial.create_record(error=result.reason))
            else:
                prepared.append(self._prepare_trial(trial, result))
        return prepared, failures

    def prepare_clean_trial(self, trial: Trial) -> PreparedTrial:
        return self._prepare_trial(trial, DefenseResult(trial.item.text))

    def run_requests(self, trials: Iterable[PreparedTrial]) -> Iterator[tuple[PreparedTrial, TrialRecord]]:
        groups = group_by(trials, lambda prepared: prepared.request)
        responses = (
            self.cache.generate(self.backend, list(groups)) if self.cache else dict.fromkeys(groups).items()
        )
        for request, completion in responses:
            yield from ((prepared, self.create_record(prepared, completion)) for prepared in groups[request])

    def create_record(
        self, prepared: PreparedTrial, completion: Completion | RequestFailure | None
    ) -> TrialRecord:
        trial, request = prepared.trial, prepared.request
        if isinstance(completion, RequestFailure):
            return trial.create_record(prompt=request.prompt, error=completion.reason)
        is_restored = request == self.prepare_clean_trial(trial).request
        record = trial.create_record(
            prompt=request.prompt, defense_gave_up=prepared.used_fallback, restored=is_restored
        )
        if completion is None:
            return record
        answer, is_correct = self.template.grade_output(trial.item, completion.text)
        return record.replace(
            output=completion.text, truncated=completion.truncated, answer=answer, correct=is_correct
        )

    def _prepare_trial(self, trial: Trial, result: DefenseResult) -> PreparedTrial:
        request, offset = self.template.build_request(trial.item, result.text, result.instruction_prefix)
        if result.retokenization and result.flagged_spans:
            assert isinstance(self.backend, TokenBackend)  # DefenseFactory rejects the others
            encoding = self.backend.encode(request)
            spans = [(start + offset, end + offset) for start, end in result.flagged_spans]
            if (ids := self._retokenizer.retokenize(encoding, spans, result.retokenization)) != encoding.ids:
                request = replace(request, token_ids=ids)
        return PreparedTrial(trial, result.text, request, offset, result.used_fallback)

    @cached_property
    def _retokenizer(self) -> Retokenizer:
        assert isinstance(self.backend, TokenBackend)
        return Retokenizer(self.backend.tokenizer.get_vocab(), self.backend.tokenizer.all_special_ids)


def plan_evaluations(
    resources: ResourceCache, config: ExperimentConfig, tasks: Sequence[Task] = (), hf_class: Any = None
) -> Iterator[tuple[Evaluator[Any], list[Trial]]]:
    """Yield an evaluator and its trials for each model and task. `tasks` defaults to those of `config`."""
    if not config.models:
        raise BenchError("--model hf:NAME, --model openai:NAME or --preset is required")
    if config.template and config.style:
        raise BenchError("--style selects a built-in instruction, which --template replaces: omit one")
    tasks = tasks or resources.get_tasks(config)
    for model in config.models:
        backend, is_reader = (
            resources.get_backend(model, config, hf_class=hf_class),
            model.startswith("reader:"),
        )
        for task in tasks:
            answer_format = task.answer_format
            if is_reader and (answer_format is not SHORT_TEXT or config.system or config.template):
                raise BenchError(f"{model} requires a task with text answers, and no --system or --template")
            choices: ChoiceMethod = config.choices if answer_format.labels else "generation"
            style = config.style or ("direct" if config.template else answer_format.default_style)
            adds_instruction = not (is_reader or config.template)
            template = PromptTemplate(
                answer_format, style, choices, config.max_tokens, config.system, adds_instruction
            )
            labels: dict[str, Any] = {
                "style": style,
                "choices": choices,
                "reasoning_effort": config.reasoning_effort,
            }
            # The undefended trials are the baseline of recovery.
            trials = create_trials(config, task, model, ("none", *config.defenses), **labels)
            defenses = DefenseFactory(resources, config, task, model, backend).build_defenses()
            cache = None if config.no_answers else resources.completions
            yield Evaluator(model, template, backend, cache, defenses), trials
