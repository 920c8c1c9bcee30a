"""Run the experiments of experiments.toml whose summaries in docs/results/ are missing or outdated."""

import argparse
import json
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from lexmend import Guard
from lexmend_eval.cli import build_configs
from lexmend_eval.config import compute_digest
from lexmend_eval.files import write_atomically
from lexmend_eval.options import build_parser
from lexmend_eval.runner.defense_factory import GUARD_VARIANTS
from lexmend_eval.runner.records import RunHeader
from lexmend_eval.runner.store import get_configs

EXPERIMENTS_PATH = Path(__file__).with_name("experiments.toml")
RESULTS_DIRECTORY = Path(__file__).parents[1] / "docs/results"
CONCATENATED_NAME = "real-prompts.jsonl"


@dataclass(frozen=True)
class Experiment:
    name: str
    command: str
    minutes: int
    options: dict[str, Any]

    @property
    def summary_path(self) -> Path:
        return RESULTS_DIRECTORY / f"{self.name}.json"

    def read_summary(self) -> dict[str, Any] | None:
        return (
            json.loads(self.summary_path.read_text(encoding="utf-8")) if self.summary_path.exists() else None
        )

    def build_arguments(self, data_directory: Path, output_directory: Path) -> list[str]:
        arguments = [self.command, "--out", str(output_directory)]
        for name, values in self.options.items():
            for value in values if isinstance(values, list) else [values]:
                text = str(output_directory / CONCATENATED_NAME) if "*" in str(value) else str(value)
                arguments.append(f"-{name}" if len(name) == 1 else f"--{name}")
                arguments += [] if value is True else [text.replace("{data}", str(data_directory))]
        return arguments

    def build_configs(self) -> list[dict[str, Any]]:
        arguments = build_parser().parse_args(self.build_arguments(Path(), Path()))
        return [config.to_dict() for config in build_configs(arguments)]

    def get_fingerprints(self) -> set[str]:
        """Return those of the installed detector, in each variant that the experiment uses."""
        defenses = {name.partition(":") for config in self.build_configs() for name in config["defenses"]}
        return {_get_fingerprint(variant) for name, _, variant in defenses if name == "lexmend"}

    def get_status(self) -> str:
        if (summary := self.read_summary()) is None:
            return "missing"
        header = RunHeader(
            study=self.command, **{key: summary["runs"][0][key] for key in ("grids", "inputs", "environment")}
        )
        if get_configs(header) != self.build_configs():
            return "other settings"
        return "current" if self.get_fingerprints() <= set(header.inputs.values()) else "other detector"

    def run(self, data_directory: Path, work_directory: Path) -> None:
        """An interrupted run resumes, and all experiments share one reply cache."""
        directory = (
            work_directory
            / f"{self.name}-{compute_digest((self.build_configs(), sorted(self.get_fingerprints())))}"
        )
        directory.mkdir(parents=True, exist_ok=True)
        for pattern in (value for value in self.options.values() if "*" in str(value)):
            paths = sorted(data_directory.glob(pattern.removeprefix("{data}/")))
            (directory / CONCATENATED_NAME).write_bytes(b"".join(path.read_bytes() for path in paths))
        arguments = self.build_arguments(data_directory, directory)
        if self.command not in {"detect", "tokens"}:
            arguments += ["--replies", str(work_directory / "replies.sqlite")]
        subprocess.run([sys.executable, "-m", "lexmend_eval", *arguments], check=True)
        write_atomically(self.summary_path, (directory / "summary.json").read_text(encoding="utf-8"))


@cache
def _get_fingerprint(variant: str) -> str:
    return Guard(**GUARD_VARIANTS[variant]).fingerprint


def load_experiments() -> dict[str, Experiment]:
    tables = tomllib.loads(EXPERIMENTS_PATH.read_text(encoding="utf-8"))
    experiments = {}
    for name in list(tables)[1:]:
        tables[name] = tables[tables[name].pop("like", "defaults")] | tables[name]
        options = dict(tables[name])
        experiments[name] = Experiment(name, options.pop("command"), options.pop("minutes"), options)
    return experiments


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.reproduce", description=__doc__)
    parser.add_argument("data_directory", type=Path, metavar="DATA_DIR", help="see docs/quality.md")
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="NAME", help="such as 'quality-*'")
    parser.add_argument("--list", action="store_true", help="print each experiment's status, and run nothing")
    parser.add_argument("--force", action="store_true", help="also run the experiments that are current")
    parser.add_argument(
        "--work", type=Path, default=Path("runs"), metavar="DIR", help="for records and replies"
    )
    arguments, experiments = parser.parse_args(argv), load_experiments()
    for pattern in arguments.patterns:
        if not (
            matches := [experiment for name, experiment in experiments.items() if fnmatch(name, pattern)]
        ):
            parser.error(f"no experiment matches '{pattern}'")
        for experiment in matches:
            status = experiment.get_status()
            print(f"{experiment.name}: {status}, {experiment.minutes} minutes", flush=True)
            if not arguments.list and (status != "current" or arguments.force):
                experiment.run(arguments.data_directory, arguments.work)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:  # lexmend-bench has printed the cause
        sys.exit(error.returncode)
