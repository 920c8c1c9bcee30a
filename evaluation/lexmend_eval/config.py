"""The settings of a run. This module has no heavy imports, since `--help` needs it."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import CLEAN, NOISES, TYPED
from lexmend_eval.tasks.base import ChoiceMethod, Split, Style

InterventionName = Literal[
    "embedding",
    "suppress-0.5",
    "suppress-0.9",
    "standardized-0.5",
    "standardized-0.9",
    "calibration",
    "restoration",
    "attention",
    "content",
    "both",
]
INTERVENTION_NAMES: tuple[InterventionName, ...] = get_args(InterventionName)
FACTORIAL_ARMS: tuple[InterventionName, ...] = ("attention", "content", "both")
NOISE_NAMES = ", ".join((*NOISES, TYPED))
DEFENSE_NAMES = (
    "none, oracle, lexmend, lexmend:thorough, lexmend:no-SIGNAL, paper, paper:DETECTOR+REPAIR, "
    "spellcheck, noise-aware, self-repair, rewriter"
)


@dataclass(frozen=True)
class ExperimentConfig:
    """The product of models, tasks, noises, rates, defenses and seeds. The field names are stored."""

    models: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    noises: tuple[str, ...] = ()
    """Empty for each task's default."""
    rates: tuple[float, ...] = (0.1,)
    defenses: tuple[str, ...] = ("none",)
    seeds: tuple[int, ...] = (42, 43, 44)
    n: int | None = 100
    """The item count for each task and seed; None for all."""
    letters_only: bool = False
    half: Split = "all"
    style: Style | None = None
    """None for each task's default."""
    choices: ChoiceMethod = "generation"
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    dtype: str = "auto"
    tokenizer: str | None = None
    rewriter: str | None = None
    system: str | None = None
    template: Path | None = None
    service_config: Path | None = None
    typos: tuple[Path, ...] = ()
    clean: tuple[Path, ...] = ()
    stored: tuple[Path, ...] = ()
    interventions: tuple[InterventionName, ...] = ()
    """Empty for all."""
    no_answers: bool = False
    correct_only: bool = False
    prompt: str | None = None
    typed: str | None = None

    def __post_init__(self) -> None:
        for model in filter(None, (*self.models, self.rewriter)):
            scheme, _, name = model.partition(":")
            if scheme not in {"hf", "openai", "reader"} or not name:
                raise BenchError(f"a model must be hf:NAME, openai:NAME or reader:NAME, got '{model}'")
        for noise in set(self.noises) - {*NOISES, TYPED, CLEAN}:
            raise BenchError(f"unknown --noise '{noise}': choose from {NOISE_NAMES}")
        for name in set(self.interventions) - set(INTERVENTION_NAMES):
            raise BenchError(f"unknown --intervention '{name}': choose from {', '.join(INTERVENTION_NAMES)}")
        for rate in self.rates:
            if not 0 < rate <= 1:
                raise BenchError(f"--rate must be in (0, 1], got {rate}")
        if self.system is not None and not self.system.strip():
            raise BenchError("--system is empty")
        _require_positive({"-n": self.n, "--max-tokens": self.max_tokens})

    def get_tokenizer_name(self, model: str | None) -> str | None:
        scheme, _, name = (model or "").partition(":")
        return self.tokenizer or (name if scheme in {"hf", "reader"} else None)

    def to_dict(self) -> dict[str, Any]:
        """Return the stored form, with base names for files and a digest for the system prompt."""
        values = {
            name: sorted(set(value)) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }
        for name in ("tasks", "typos", "clean", "stored"):
            values[name] = sorted(Path(path).name for path in values[name])
        return values | {
            "system": self.system and compute_digest(self.system),
            "template": self.template and self.template.name,
            "service_config": self.service_config and self.service_config.name,
        }


@dataclass(frozen=True)
class RuntimeConfig:
    """Locations and degrees of parallelism."""

    data_dir: Path | None = None
    base_url: str | None = None
    rewriter_url: str | None = None
    guard_url: str | None = None
    replies: Path | None = None
    device: str = "auto"
    batch_size: int = 32
    concurrency: int = 8
    threads: int | None = None

    def __post_init__(self) -> None:
        _require_positive(
            {"--batch-size": self.batch_size, "--concurrency": self.concurrency, "--threads": self.threads}
        )
        urls = {
            "--base-url": self.base_url,
            "--rewriter-url": self.rewriter_url,
            "--guard-url": self.guard_url,
        }
        for option, url in urls.items():
            if url is not None and not url.startswith(("http://", "https://")):
                raise BenchError(f"{option} must start with http:// or https://")  # `url` may contain a key
        if self.guard_url and ("@" in urlsplit(self.guard_url).netloc or "?" in self.guard_url):
            raise BenchError("--guard-url must not contain a user name, a password or a query")


def compute_digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def _require_positive(options: dict[str, int | None]) -> None:
    for option, value in options.items():
        if value is not None and value < 1:
            raise BenchError(f"{option} must be at least 1, got {value}")
