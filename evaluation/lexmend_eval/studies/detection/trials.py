"""The trials of `detect`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from lexmend_eval.backends.base import RequestFailure
from lexmend_eval.config import ExperimentConfig
from lexmend_eval.defenses.base import Defense, DefenseResult
from lexmend_eval.defenses.precomputed import read_stored_outputs
from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import CLEAN, TYPED
from lexmend_eval.runner.defense_factory import DefenseFactory
from lexmend_eval.runner.provenance import Provenance
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.trials import Trial, TrialGroup, apply_defenses, create_trials
from lexmend_eval.studies.detection.scoring import score_repair
from lexmend_eval.tasks.base import Task
from lexmend_eval.tasks.custom import load_clean_texts, load_typo_pairs

_NO_MODEL = "none"


def plan_trials(resources: ResourceCache, config: ExperimentConfig) -> Iterator[TrialGroup]:
    def create_group(task: Task, file_noise: str | None, stored: Mapping[str, Defense]) -> TrialGroup:
        # A file's texts get no random noise, so more seeds would only repeat them.
        group_config = (
            replace(config, seeds=(min(config.seeds),), noises=(file_noise,)) if file_noise else config
        )
        trials = create_trials(
            group_config, task, _NO_MODEL, (*config.defenses, *stored), include_clean=not file_noise
        )
        defenses = {**DefenseFactory(resources, group_config, task).build_defenses(), **stored}
        return TrialGroup(_NO_MODEL, trials, partial(_run_trials, defenses, bool(file_noise)))

    provenance = resources.provenance
    stored_defenses = _load_stored_defenses(provenance, config)
    if config.tasks or not (config.typos or config.clean):
        yield from (create_group(task, None, {}) for task in resources.get_tasks(config))
    for path in config.typos:
        yield create_group(provenance.register_task(load_typo_pairs(path)), TYPED, stored_defenses[path])
    for path in config.clean:
        yield create_group(provenance.register_task(load_clean_texts(path)), CLEAN, {})


def _load_stored_defenses(provenance: Provenance, config: ExperimentConfig) -> dict[Path, dict[str, Defense]]:
    defenses: dict[Path, dict[str, Defense]] = {typos_path: {} for typos_path in config.typos}
    for path in config.stored:
        matches = {
            typos_path: outputs
            for typos_path in config.typos
            if (outputs := read_stored_outputs(path, typos_path))
        }
        if len(matches) != 1:
            raise BenchError(f"{path} must share its ids with exactly one --typos file, got {len(matches)}")
        typos_path, outputs = matches.popitem()
        provenance.record_digest(f"stored outputs {path.name}", outputs)
        defenses[typos_path] |= {
            f"stored:{name}": partial(_look_up_outputs, by_text) for name, by_text in outputs.items()
        }
    return defenses


def _look_up_outputs(outputs: Mapping[str, str], texts: Sequence[str]) -> list[DefenseResult]:
    return [DefenseResult(outputs[text]) for text in texts]


def _run_trials(
    defenses: Mapping[str, Defense], is_from_file: bool, trials: Sequence[Trial]
) -> Iterator[TrialRecord]:
    for trial, result in apply_defenses(trials, defenses):
        if isinstance(result, RequestFailure):
            yield trial.create_record(error=result.reason)
            continue
        score = score_repair(
            trial.corrupted, trial.item.text, result, is_exact=trial.condition.noise != TYPED
        )
        yield trial.create_record(
            prompt=trial.corrupted.text,
            output=result.text,
            restored=result.text == trial.item.text,
            measures=score.measures | {"from_file": is_from_file},
            series=score.series,
            false_edits=score.false_edits,
        )
