"""The `lexmend-bench` command. Heavy imports are deferred until a subcommand runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmend_eval.config import ExperimentConfig, RuntimeConfig
from lexmend_eval.errors import BenchError
from lexmend_eval.gate import Threshold, find_violations, validate_thresholds
from lexmend_eval.options import build_parser
from lexmend_eval.presets import PRESETS
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.studies.registry import STUDIES, load_study

if TYPE_CHECKING:
    from lexmend_eval.runner.store import Run


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's encoding may lack a report's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    from lexmend import LexmendError

    try:
        if arguments.command == "speed":
            return _run_speed(arguments)
        return _rebuild_report(arguments) if "runs" in arguments else _run_study(arguments)
    except ModuleNotFoundError as error:
        return _print_error(f"{error.name} is not installed: install the extra, as in pip install '.[bench]'")
    except (BenchError, LexmendError, OSError) as error:
        return _print_error(str(error))
    except KeyboardInterrupt:
        hint = (
            "the finished parts are saved"
            if arguments.command == "speed"
            else "the same command resumes the run"
        )
        return _print_error(f"interrupted; {hint}", status=130)


def build_configs(arguments: argparse.Namespace) -> list[ExperimentConfig]:
    bases = (
        PRESETS[arguments.preset].configs if "preset" in arguments else (STUDIES[arguments.command].defaults,)
    )
    overrides = _select_arguments(arguments, ExperimentConfig)
    if any(model.startswith("hf:") for model in overrides.get("models", ())):
        overrides.setdefault("reasoning_effort", None)  # a preset's effort is for its own openai: model
    return [replace(base, **overrides) for base in bases]


def _run_study(arguments: argparse.Namespace) -> int:
    configs, runtime = build_configs(arguments), RuntimeConfig(**_select_arguments(arguments, RuntimeConfig))
    from lexmend_eval.files import lock_directory
    from lexmend_eval.runner.run import run_study

    study = load_study(arguments.command)
    validate_thresholds(arguments.thresholds, study.cell_class.describe_metrics())
    with lock_directory(arguments.out, arguments.command):
        run, notice = run_study(arguments.command, study.plan_trials, configs, runtime, arguments.out)
        return _report_run(run, arguments.out, arguments.thresholds, notice)


def _run_speed(arguments: argparse.Namespace) -> int:
    settings = SpeedSettings(**_select_arguments(arguments, SpeedSettings))
    from lexmend_eval.speed.runner import run_speed

    print(f"{run_speed(settings, arguments.out)}\nFull report: {arguments.out / 'report.html'}")
    return 0


def _rebuild_report(arguments: argparse.Namespace) -> int:
    from lexmend_eval.files import lock_directory
    from lexmend_eval.runner.store import RECORDS_NAME, merge_runs, read_run

    run, first_path = merge_runs([read_run(path) for path in arguments.runs]), arguments.runs[0]
    run_directory = first_path if first_path.is_dir() else first_path.parent
    directory = arguments.out or run_directory
    has_records = (directory / RECORDS_NAME).exists()
    if (len(arguments.runs) > 1 or arguments.command == "regress") and (arguments.out is None or has_records):
        raise BenchError("this report requires an --out directory that holds no run")
    if has_records and not (directory / RECORDS_NAME).samefile(
        first_path / RECORDS_NAME if first_path.is_dir() else first_path
    ):
        raise BenchError(f"{directory} holds another run: pass a different --out directory")
    if arguments.command == "regress":
        run = _convert_to_regression(run, arguments)
    validate_thresholds(arguments.thresholds, load_study(run.headers[0].study).cell_class.describe_metrics())
    with lock_directory(directory, run.headers[0].study):
        return _report_run(run, directory, arguments.thresholds)


def _convert_to_regression(run: Run, arguments: argparse.Namespace) -> Run:
    if _select_arguments(arguments, ExperimentConfig) or "preset" in arguments:
        raise BenchError("--from fits stored trials, so it accepts no option that selects trials")
    if run.headers[0].study not in {"run", "diversion", "regress"}:
        raise BenchError(
            f"--from requires a run of `diversion` or `run`, got one of `{run.headers[0].study}`"
        )
    if any(config.get("no_answers") for header in run.headers for config in header.grids):
        raise BenchError("--from requires a run without --no-answers")
    return replace(run, headers=[header.model_copy(update={"study": "regress"}) for header in run.headers])


def _select_arguments(arguments: argparse.Namespace, config_class: Any) -> dict[str, Any]:
    values = {
        field.name: getattr(arguments, field.name)
        for field in fields(config_class)
        if field.name in arguments
    }
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _report_run(run: Run, directory: Path, thresholds: Sequence[Threshold], notice: str | None = None) -> int:
    cells, text = load_study(run.headers[0].study).report_run(run, directory)
    print(f"{text}\nFull report: {directory / 'report.html'}", flush=True)
    if notice:
        print(notice, file=sys.stderr)
    problems = [f"gate failed: {violation}" for violation in find_violations(thresholds, cells)]
    if errors := [record.error for record in run.records if record.error is not None]:
        problems.append(
            f"{len(errors)} trials failed and are excluded; run again to retry them. The last: {errors[-1]}"
        )
    if thresholds and not problems:
        print(f"Gate passed: {', '.join(f'{metric} >= {minimum:g}' for metric, minimum in thresholds)}")
    return max(map(_print_error, problems), default=0)


def _print_error(message: str, status: int = 1) -> int:
    print(f"lexmend-bench: {' '.join(message.split())}", file=sys.stderr)
    return status
