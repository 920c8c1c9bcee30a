"""The command's options. Each sets the field of the same name in a configuration class."""

import argparse
from pathlib import Path
from typing import Any, get_args

from lexmend_eval.config import DEFENSE_NAMES, INTERVENTION_NAMES, NOISE_NAMES, RuntimeConfig
from lexmend_eval.gate import parse_threshold
from lexmend_eval.presets import PRESETS
from lexmend_eval.speed.settings import PARTS, SpeedSettings
from lexmend_eval.studies.registry import STUDIES
from lexmend_eval.tasks.base import ChoiceMethod, Split, Style
from lexmend_eval.tasks.registry import TASK_NAMES


def _parse_count(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected an integer or 'all', got '{text}'")
    return None if text == "all" else int(text)


def _repeated(dest: str, metavar: str, help: str, type: Any = str) -> dict[str, Any]:
    return {"dest": dest, "metavar": metavar, "help": f"{help}; may repeat", "type": type, "action": "append"}


def _single(metavar: str, help: str, type: Any = str) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, "type": type}


_OPTIONS: dict[str, dict[str, Any]] = {
    "--model": _repeated("models", "MODEL", "openai:NAME, hf:NAME or the extractive reader:NAME"),
    "--task": _repeated("tasks", "TASK", f"a .jsonl or .csv file, or one of {TASK_NAMES} (default: sample)"),
    "--noise": _repeated("noises", "NOISE", f"{NOISE_NAMES} (default: depends on the task)"),
    "--rate": _repeated("rates", "R", "the fraction of words to corrupt", float),
    "--seed": _repeated("seeds", "S", "samples the items and the noise", int),
    "-n": _single("N", "items for each task and seed, or 'all'", _parse_count),
    "--letters-only": {"action": "store_true", "help": "corrupt no word that has a digit"},
    "--half": {"choices": get_args(Split), "help": "lexmend is calibrated on the development half"},
    "--data-dir": _single("DIR", "read DIR/TASK/SPLIT.jsonl instead of the hub", Path),
    "--defense": _repeated("defenses", "DEFENSE", DEFENSE_NAMES),
    "--config": _single("FILE", "the settings of `lexmend serve`, for lexmend", Path)
    | {"dest": "service_config"},
    "--guard-url": _single("URL", "a running `lexmend serve`, as the lexmend defense"),
    "--tokenizer": _single("NAME", "the target's tokenizer (default: the hf: model's)"),
    "--threads": _single("N", "for lexmend and for local models", int),
    "--system": _single("TEXT", "a system prompt; noise does not change it"),
    "--template": _single(
        "FILE", "the user message, with {prompt}, instead of the built-in instruction", Path
    ),
    "--style": {"choices": get_args(Style), "help": "default: cot (chain of thought) for numbers and maths"},
    "--choices": {"choices": get_args(ChoiceMethod), "help": "how a model selects among given answers"},
    "--max-tokens": _single("N", "the limit on a reply", int),
    "--replies": _single("FILE", "a reply cache that several runs share", Path),
    "--rewriter": _single("MODEL", "the model of the rewriter defense"),
    "--rewriter-url": _single("URL", "its server (default: --base-url)"),
    "--base-url": _single("URL", "openai: the server, such as http://127.0.0.1:8000/v1"),
    "--reasoning-effort": _single("EFFORT", "openai: sent to the server, such as none or high"),
    "--concurrency": _single("N", "openai: concurrent requests", int),
    "--device": {"choices": ("auto", "cpu", "cuda"), "help": "hf: cuda uses all GPUs"},
    "--dtype": {"choices": ("auto", "float32", "bfloat16"), "help": "hf: auto is bfloat16 if it is native"},
    "--batch-size": _single("N", "hf: prompts in each batch", int),
    "--intervention": _repeated("interventions", "NAME", f"{', '.join(INTERVENTION_NAMES)} (default: all)"),
    "--no-answers": {"action": "store_true", "help": "skip generation, and so accuracy"},
    "--correct-only": {"action": "store_true", "help": "add noise only to items that are correct when clean"},
    "--from": _repeated("runs", "RUN", "fit the stored trials of `diversion` or `run`", Path),
    "prompt": _single("PROMPT", "the clean prompt"),
    "--typed": _single("TEXT", "the mistyped prompt, instead of --noise"),
    "--typos": _repeated("typos", "FILE", "mistyped texts, in the columns noisy and clean", Path),
    "--clean": _repeated("clean", "FILE", "prompts without typos, in the column text", Path),
    "--stored": _repeated(
        "stored", "FILE", "other correctors' outputs on a --typos file, joined by id", Path
    ),
    "--fail-under": _repeated(
        "thresholds",
        "METRIC=VALUE",
        "exit with 1 if a cell's metric is lower, as in recovery=0.7",
        parse_threshold,
    )
    | {"default": []},
}

_SPEED_OPTIONS: dict[str, dict[str, Any]] = {
    "--part": _repeated("parts", "PART", "; ".join(f"{name}: {about}" for name, about in PARTS.items()))
    | {"choices": PARTS},
    "--texts": _repeated(
        "texts", "FILE", "clean English prompts, in the column text, prompt or question", Path
    ),
    "--foreign": _repeated("foreign", "FILE", "prompts in other languages", Path),
    "--half": _OPTIONS["--half"],
    "--litellm": {"type": Path, "metavar": "PROGRAM", "help": "as in .venv-litellm/bin/litellm"},
    "--bert": {"metavar": "NAME", "help": "the encoder whose one pass is the library's baseline"},
    "--model": {"metavar": "NAME", "help": "the model that `run` and the loop of generate calls ask"},
    "--decoder": {"metavar": "NAME", "help": "the model whose attention the other commands probe"},
    "--scale": {"type": float, "metavar": "X", "help": "multiplies the number of texts and requests"},
    "--longest": {"type": int, "metavar": "WORDS", "help": "the size of the longest text"},
    "--full": {"action": "store_true", "help": "every combination at every size, which takes hours"},
    "--first-port": {"type": int, "metavar": "PORT", "help": "servers take free ports from this one on"},
}


def build_parser() -> argparse.ArgumentParser:
    description = "Measure the accuracy that typos cost a language model, and what repair recovers."
    parser = argparse.ArgumentParser(prog="lexmend-bench", description=description, suggest_on_error=True)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, description: str) -> argparse.ArgumentParser:
        # An omitted option is absent from the result, so that it does not override a preset.
        options: dict[str, Any] = {"argument_default": argparse.SUPPRESS, "suggest_on_error": True}
        return commands.add_parser(name, help=description, description=description, **options)

    for name, study in STUDIES.items():
        command = add_command(name, study.description)
        command.add_argument(
            "--out", required=True, **_single("DIR", "the same command resumes the run", Path)
        )
        if presets := {key: preset.description for key, preset in PRESETS.items() if preset.study == name}:
            listing = "; ".join(f"{key}: {text}" for key, text in presets.items())
            command.add_argument(
                "--preset", choices=presets, **_single("NAME", f"other options override it. {listing}")
            )
        flags = {flag: _OPTIONS[flag] for flag in (*study.options.split(), "--fail-under")}
        _add_flags(command, flags, vars(study.defaults) | vars(RuntimeConfig()))
    command = add_command("report", "rebuild the summary and the report from stored records")
    command.add_argument("runs", nargs="+", **_single("RUN", "a run's directory; several are merged", Path))
    command.add_argument("--out", default=None, **_single("DIR", "default: the run's directory", Path))
    command.add_argument("--fail-under", **_OPTIONS["--fail-under"])
    command = add_command("speed", "time every interface of lexmend beside its baselines")
    command.add_argument(
        "--out", required=True, **_single("DIR", "the results of other parts are kept", Path)
    )
    _add_flags(command, _SPEED_OPTIONS, vars(SpeedSettings()))
    return parser


def _add_flags(
    parser: argparse.ArgumentParser, flags: dict[str, dict[str, Any]], defaults: dict[str, Any]
) -> None:
    for flag, options in flags.items():
        action = parser.add_argument(flag, **options)
        if default := defaults.get(action.dest):
            text = ", ".join(map(str, default)) if isinstance(default, tuple) else default
            action.help = f"{action.help} (default: {text})"
