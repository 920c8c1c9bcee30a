"""What a speed run measures, and with what. It has no heavy imports, for `--help`."""

from dataclasses import dataclass
from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.base import Split

PARTS = {
    "library": "50-word prompts, beside symspellpy and a BERT-base pass",
    "sizes": "the library's time and memory as texts grow",
    "interfaces": "the command and every route, by mode, effort, kind of text and size",
    "proxy": "unseen prompts, clean and with one in five noisy, beside LiteLLM",
    "overload": "noisy prompts at three times a worker's capacity",
    "bodies": "a worker's peak memory with 100 concurrent bodies that each expand to 60 MB",
    "relay": "mode off, streams and a 10 MB image, beside a bare relay",
    "chat": "turn 50 of a chat, beside its last message alone",
    "busy": "small prompts while a huge one is read, and a worker's memory",
    "sizing": "requests a second for each core, and two replicas",
    "start": "the time that commands and the service take to start",
    "harness": "lexmend-bench's own commands, and `run` beside a loop of generate calls",
}
_MAX_WORD_COUNT = 100_000  # ten times more would pass the service's limit on a request


@dataclass(frozen=True)
class SpeedSettings:
    parts: tuple[str, ...] = tuple(PARTS)
    texts: tuple[Path, ...] = ()
    """Empty for the shipped ones. The same holds for `foreign`."""
    foreign: tuple[Path, ...] = ()
    half: Split = "all"
    litellm: Path | None = None
    bert: str = "google-bert/bert-base-cased"
    model: str = "google/flan-t5-base"
    decoder: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    scale: float = 1
    """Multiplies the number of texts and requests, but not the size of one."""
    longest: int = _MAX_WORD_COUNT
    """Words."""
    full: bool = False
    first_port: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.scale <= 100:
            raise BenchError(f"--scale must be above 0 and at most 100, not {self.scale}")
        if not 10 <= self.longest <= _MAX_WORD_COUNT:
            raise BenchError(f"--longest must be from 10 to {_MAX_WORD_COUNT:,} words, not {self.longest}")
        if self.first_port is not None and not 0 < self.first_port < 2**16:
            raise BenchError(f"--first-port must be from 1 to 65535, not {self.first_port}")

    def scale_count(self, default_count: int) -> int:
        return max(1, round(self.scale * default_count))

    @property
    def sizes(self) -> list[int]:
        return [10**power for power in range(1, len(str(self.longest)))]
