"""Each study's command: its help text, defaults, options and module. A module is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from lexmend_eval.config import ExperimentConfig
from lexmend_eval.errors import BenchError

if TYPE_CHECKING:
    from lexmend_eval.studies.base import Study


class StudyCommand(NamedTuple):
    module: str
    description: str
    defaults: ExperimentConfig
    options: str
    """Flags of `options.py`, separated by spaces."""


PAPER_VARIANTS = (
    *(f"paper:{detector}" for detector in ("rarity", "surprisal", "fragmentation", "union", "precise")),
    "paper",
    "paper:majority+conservative",
    "paper:precise+conservative",
    "paper:majority+nearest2",
)

_NOISE = "--noise --rate --seed --letters-only"
_DATA = f"--task {_NOISE} -n --half --data-dir"
_DEFENSES = "--defense --config --guard-url --tokenizer --threads"
_PROMPTING = "--system --template --style --choices --max-tokens --replies --rewriter --rewriter-url"
_LOCAL_MODEL = f"--model {_DATA} {_DEFENSES} {_PROMPTING} --device --dtype --batch-size"
_ONE_SEED = ExperimentConfig(seeds=(42,))

STUDIES = {
    "run": StudyCommand(
        "accuracy",
        "measure the accuracy that typos cost a model, and what each defense recovers",
        ExperimentConfig(defenses=("none", "lexmend", "oracle")),
        f"{_LOCAL_MODEL} --base-url --reasoning-effort --concurrency",
    ),
    "tokens": StudyCommand(
        "tokens", "measure the effect of noise on tokens", ExperimentConfig(), f"--model {_DATA}"
    ),
    "detect": StudyCommand(
        "detection",
        "score detection and repair word by word, without an LLM",
        ExperimentConfig(defenses=("spellcheck", *PAPER_VARIANTS, "lexmend"), seeds=(42,), n=None),
        f"{_DATA} --typos --clean --stored {_DEFENSES}",
    ),
    "diversion": StudyCommand(
        "diversion",
        "measure the share of a model's attention on corrupted words",
        _ONE_SEED,
        f"{_LOCAL_MODEL} --no-answers",
    ),
    "intervene": StudyCommand(
        "intervention",
        "change a model's embeddings or attention, and measure what that recovers",
        _ONE_SEED,
        f"{_LOCAL_MODEL} --intervention --no-answers",
    ),
    "regress": StudyCommand(
        "regression",
        "find what predicts that noise flips a correct answer",
        _ONE_SEED,
        f"{_LOCAL_MODEL} --correct-only --from",
    ),
    "case": StudyCommand(
        "case",
        "show a model's attention on one prompt: clean, corrupted and repaired",
        ExperimentConfig(("hf:HuggingFaceTB/SmolLM2-360M-Instruct",), defenses=("lexmend",), seeds=(42,)),
        f"prompt --typed --model {_NOISE} {_DEFENSES} --style --max-tokens --device --dtype",
    ),
}


def load_study(name: str) -> Study[Any]:
    if name not in STUDIES:
        raise BenchError(f"this release has no study '{name}': upgrade lexmend")
    study: Study[Any] = import_module(f"lexmend_eval.studies.{STUDIES[name].module}").STUDY
    return study
