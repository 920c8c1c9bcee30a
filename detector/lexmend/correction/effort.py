"""How much of a text the language model reads."""

from collections.abc import Collection
from dataclasses import dataclass

from lexmend_models.thresholds import Thresholds

_THOROUGH_UNCERTAINTY = 0.004
_SECOND_PASS_UNCERTAINTY = 0.2
_NOISY_FACTOR = 0.4
_CONTEXT_SIZE, _LONG_CONTEXT_SIZE = 12, 24


@dataclass(frozen=True, slots=True)
class PassSettings:
    uncertainties: tuple[float, ...]
    """For each pass, the uncertainty at which it scores a word. No word is scored twice."""
    context_size: int
    """Tokens on each side of such a word."""


@dataclass(frozen=True, slots=True)
class Effort:
    clean: PassSettings
    noisy: PassSettings
    """For a window that has a clear typo, where uncertain words are more often typos."""
    is_thorough: bool = False
    """Whether it also scores the uncertain words that are unlikely to be edited."""


def create_effort(name: str, thresholds: Thresholds, without: Collection[str]) -> Effort:
    if "surprisal" in without:
        return Effort(PassSettings((), 0), PassSettings((), 0))
    if name == "thorough":
        settings = PassSettings((_THOROUGH_UNCERTAINTY,) * 3, _LONG_CONTEXT_SIZE)
        return Effort(settings, settings, is_thorough=True)
    first, second = thresholds.uncertainty, max(thresholds.uncertainty, _SECOND_PASS_UNCERTAINTY)
    return Effort(
        PassSettings((first, second), _CONTEXT_SIZE),
        PassSettings((first * _NOISY_FACTOR, second), _LONG_CONTEXT_SIZE),
    )
