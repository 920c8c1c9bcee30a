"""A `Guard`'s settings: validated, hashable and picklable."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from lexmend.correction.corrector import Corrector
from lexmend_models.errors import SettingError

Effort = Literal["standard", "thorough"]
Signal = Literal["rarity", "fragmentation", "surprisal"]

_MAX_SHARED_CORRECTORS = 4


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """The arguments of `Guard` that determine its `Corrector`."""

    effort: Effort
    min_confidence: float
    without: tuple[Signal, ...]
    tokenizer: str | Path
    cache_dir: str | Path | None
    threads: int | None

    def __post_init__(self) -> None:
        if self.effort not in get_args(Effort):
            efforts = " or ".join(map(repr, get_args(Effort)))
            raise SettingError(f"effort must be {efforts}, not {self.effort!r}")
        if not 0 <= self.min_confidence <= 1:
            raise SettingError(f"min_confidence must be from 0 to 1, not {self.min_confidence!r}")
        if self.threads is not None and self.threads < 1:
            raise SettingError(f"threads must be at least 1, not {self.threads!r}")
        if not set(self.without) <= set(get_args(Signal)):
            signals = ", ".join(get_args(Signal))
            raise SettingError(f"without must list some of {signals}, not {list(self.without)!r}")

    def load_corrector(self) -> Corrector:
        return Corrector(**vars(self))

    def get_shared_corrector(self) -> Corrector:
        """Load the models once per process, since process pools unpickle a guard for every task."""
        return _get_corrector_cache(os.getpid())(self)


def resolve_path(path: str | Path) -> str:
    """Return an absolute path, which a process with another working directory can open too."""
    return str(Path(path).expanduser().absolute())


def compile_patterns(patterns: Iterable[str | re.Pattern[str]]) -> list[re.Pattern[str]]:
    if isinstance(patterns, str | re.Pattern):
        raise SettingError(f"protect must be a list of patterns, such as [{patterns!r}], not one pattern")
    try:
        compiled = [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise SettingError(
            f"protect contains {error.pattern!r}, which is not a valid regular expression: {error}"
        ) from error
    for pattern in compiled:
        if "\b" in pattern.pattern:
            raise SettingError(
                rf"protect contains {pattern.pattern!r}, in which \b became a backspace character; "
                "use a raw string in Python, or single quotes in TOML"
            )
    return compiled


@cache
def _get_corrector_cache(pid: int) -> Callable[[ModelSettings], Corrector]:
    """A forked child gets its own cache: the threads of inherited onnxruntime sessions do not exist in it."""
    return lru_cache(_MAX_SHARED_CORRECTORS)(ModelSettings.load_corrector)
