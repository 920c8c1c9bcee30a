"""A trial is one item under one condition and seed. It produces one record."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lexmend import DEFAULT_TOKENIZER
from lexmend_eval.backends.base import RequestFailure
from lexmend_eval.backends.loading import load_tokenizer
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.base import Defense, DefenseResult
from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import CLEAN, TYPED, CorruptedText, corrupt_item
from lexmend_eval.runner.defense_factory import ORACLE
from lexmend_eval.runner.records import Condition, TrialKey, TrialRecord
from lexmend_eval.stats.grouping import group_by
from lexmend_eval.tasks.base import Item, Task
from lexmend_eval.tasks.registry import sample_items
from lexmend_eval.text.spans import NOISE_UNIT


@dataclass(frozen=True)
class Trial:
    condition: Condition
    seed: int
    item: Item
    corrupted: CorruptedText

    @property
    def key(self) -> TrialKey:
        return self.condition, self.seed, self.item.id

    def create_record(self, **results: Any) -> TrialRecord:
        unit_count = len(NOISE_UNIT.findall(self.item.corruptible_text))
        return TrialRecord(
            **dict(self.condition),
            seed=self.seed,
            item=self.item.id,
            cluster=self.item.cluster,
            numeral_hit=self.corrupted.numeral_hit,
            hit_share=round(len(self.corrupted.mask) / max(1, unit_count), 4),
            **results,
        )


@dataclass(frozen=True)
class TrialGroup:
    """Trials of one model and task, and the function that runs any subset of them."""

    model: str
    trials: list[Trial]
    run_trials: Callable[[Sequence[Trial]], Iterable[TrialRecord]]


def create_trials(
    config: ExperimentConfig,
    task: Task,
    model: str,
    defenses: Iterable[str],
    *,
    include_clean: bool = True,
    **labels: Any,
) -> list[Trial]:
    """The trials are ordered by item, so that an interrupted run has complete pairs."""
    noises = [*([CLEAN] if include_clean else []), *(config.noises or task.default_noises)]
    conditions = dict.fromkeys(
        Condition(model=model, task=task.name, noise=noise, rate=None, defense="none", **labels).replace(
            **({} if noise in {CLEAN, TYPED} else {"rate": rate, "letters_only": config.letters_only})
        )
        for noise in noises
        for rate in config.rates
    )
    defenses = list(dict.fromkeys(defenses))
    variants = {condition: [condition.replace(defense=name) for name in defenses] for condition in conditions}

    def count_tokens(text: str) -> int:
        return len(load_tokenizer(config.get_tokenizer_name(model) or DEFAULT_TOKENIZER).tokenize(text))

    trials: list[Trial] = []
    for seed in dict.fromkeys(config.seeds):
        if not (items := sample_items(task, config.n, seed, config.half)):
            raise BenchError(f"{task.name} has no item in --half {config.half}: use --half all")
        for item in items:
            for condition, defended in variants.items():
                noise, rate = condition.noise, condition.rate or 0
                text = corrupt_item(
                    item, noise, rate, seed, letters_only=config.letters_only, count_tokens=count_tokens
                )
                trials += (Trial(variant, seed, item, text) for variant in defended)
    effective = {trial.condition.noise for trial in trials if trial.corrupted.mask}
    for noise in sorted(set(noises) - effective - {CLEAN, TYPED, "padding"}):
        print(f"Warning: the noise '{noise}' changes no item of {task.name}.", file=sys.stderr)
    return trials


def apply_defenses(
    trials: Sequence[Trial], defenses: Mapping[str, Defense]
) -> Iterator[tuple[Trial, DefenseResult | RequestFailure]]:
    """This is the only caller of a defense, and it passes only the corrupted texts."""
    for name, group in group_by(trials, lambda trial: trial.condition.defense).items():
        if name == ORACLE:
            yield from ((trial, DefenseResult(trial.item.text)) for trial in group)
            continue
        texts = list(dict.fromkeys(trial.corrupted.text for trial in group))
        results = dict(zip(texts, defenses[name](texts), strict=True))
        yield from ((trial, results[trial.corrupted.text]) for trial in group)
