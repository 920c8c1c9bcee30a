"""Running a study: plan all trials, skip those that have a record, and run the rest."""

import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import distributions
from itertools import batched, islice
from pathlib import Path

from tqdm import tqdm

from lexmend_eval.config import ExperimentConfig, RuntimeConfig
from lexmend_eval.runner.records import RunHeader, TrialRecord
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.runner.store import Run, open_run
from lexmend_eval.runner.trials import TrialGroup

type TrialPlanner = Callable[[ResourceCache, ExperimentConfig], Iterable[TrialGroup]]

_CHUNK_SIZE = 1024  # enough trials to fill batches of similar length
_PACKAGES = ("torch", "transformers", "onnxruntime", "symspellpy", "math-verify")


def run_study(
    name: str,
    plan_trials: TrialPlanner,
    configs: Sequence[ExperimentConfig],
    runtime: RuntimeConfig,
    directory: Path,
) -> tuple[Run, str | None]:
    """Return the run, and a notice if all its results were stored ones. The caller locks `directory`."""
    resources = ResourceCache(runtime, directory)
    groups = [group for config in configs for group in plan_trials(resources, config)]
    header = RunHeader(
        study=name,
        grids=[config.to_dict() for config in configs],
        inputs=resources.provenance.inputs,
        environment=_collect_environment(),
    )
    with open_run(directory, header) as (run, append_record):
        for notice in resources.provenance.notices:
            print(notice, file=sys.stderr)
        pending, stored_count = _remove_finished_trials(groups, run), len(run.records)
        total = stored_count + sum(len(group.trials) for group in pending)
        for record in _show_progress(_run_groups(pending, resources), stored_count, total):
            append_record(record)
    cache = resources.get_opened_cache()
    if total == stored_count:
        return (
            run,
            f"No new call was made: all results are from {directory}. To measure again, pass a new --out.",
        )
    if cache and cache.hit_count and not cache.miss_count:
        return (
            run,
            f"No new call was made: all replies are from {cache.path}. To measure again, delete that file.",
        )
    return run, None


def _remove_finished_trials(groups: list[TrialGroup], run: Run) -> list[TrialGroup]:
    """Also remove duplicates: the configs of a preset may share their clean trials."""
    seen_keys, pending = {record.key for record in run.records}, []
    for group in groups:
        pending.append(replace(group, trials=[trial for trial in group.trials if trial.key not in seen_keys]))
        seen_keys.update(trial.key for trial in group.trials)
    return pending


def _run_groups(groups: list[TrialGroup], resources: ResourceCache) -> Iterator[TrialRecord]:
    for group, next_group in zip(groups, [*groups[1:], None], strict=True):
        for trials in batched(group.trials, _CHUNK_SIZE, strict=False):
            yield from group.run_trials(trials)
        if next_group is None or next_group.model != group.model:
            resources.release_models()


def _show_progress(records: Iterable[TrialRecord], initial: int, total: int) -> Iterator[TrialRecord]:
    """Show a bar on a terminal, and otherwise one line for each tenth of the trials."""
    if sys.stderr.isatty():
        yield from tqdm(records, initial=initial, total=total, unit=" trials", miniters=1, smoothing=0)
        return
    for count, record in enumerate(records, initial + 1):
        yield record
        if 10 * count // total > 10 * (count - 1) // total:
            print(f"{count:,} of {total:,} trials", file=sys.stderr)


def _collect_environment() -> dict[str, str]:
    """A package may be missing: an openai: model does not need torch."""
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "python": platform.python_version(),
    } | {name: package.version for name in _PACKAGES for package in islice(distributions(name=name), 1)}
