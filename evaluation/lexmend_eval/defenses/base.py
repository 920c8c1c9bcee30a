"""A defense receives only the corrupted texts: no clean text, mask or answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from lexmend import Repair
from lexmend_eval.backends.base import RequestFailure
from lexmend_eval.text.spans import Span

Retokenization = Literal["characters", "greedy"]
RETOKENIZATIONS = get_args(Retokenization)


@dataclass(frozen=True)
class DefenseResult:
    text: str
    flagged_spans: tuple[Span, ...] | None = None
    """The detected typos, as offsets into the input. None if the defense has no detector."""
    instruction_prefix: str = ""
    retokenization: Retokenization | None = None
    """How to encode the flagged words."""
    repair: Repair | None = None
    """lexmend's result, for its score and probabilities."""
    used_fallback: bool = False
    """The defense had no usable result, so `text` is its input."""


type Defense = Callable[[Sequence[str]], Sequence[DefenseResult | RequestFailure]]


def as_batch_defense(defend: Callable[[str], DefenseResult | RequestFailure]) -> Defense:
    return lambda texts: [defend(text) for text in texts]
