"""Items, answer formats and tasks."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lexmend_eval.text.spans import Span

Split = Literal["all", "development", "test"]
Style = Literal["direct", "cot"]
ChoiceMethod = Literal["generation", "likelihood"]


def is_in_split(clean_text: str, split: Split) -> bool:
    """lexmend is calibrated on texts with an even CRC-32; those with an odd one are the test split."""
    return split == "all" or zlib.crc32(clean_text.encode()) % 2 == (split == "test")


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    """The input of noise and defenses. The task's instruction is appended afterwards."""
    corruptible_spans: tuple[Span, ...]
    """`text` without its labels, passage or template."""
    answers: tuple[str, ...] = ()
    """Each is correct."""
    cluster: str = ""
    """Shared by the variants of one problem, which are resampled together."""
    endings: tuple[str, ...] = ()
    """Continuations to choose from. Noise never changes them."""
    irrelevant_span: Span | None = None
    typed: str | None = None
    """`text` as a person typed it."""
    solution: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The cells of a user's file, for the placeholders of a template."""

    @property
    def corruptible_text(self) -> str:
        return "\n".join(self.text[start:end] for start, end in self.corruptible_spans)


@dataclass(frozen=True)
class AnswerFormat:
    """How to request a type of answer, extract it from an output, and compare it with the reference."""

    direct_instruction: str
    cot_instruction: str
    extract_answer: Callable[[str], str | None]
    is_equivalent: Callable[[str, str], bool]
    """Takes the reference, then the extracted answer."""
    labels: tuple[str, ...] = ()
    """The possible answers of a multiple-choice format."""
    default_style: Style = "direct"
    stop_pattern: str | None = None
    """For the direct style."""
    direct_max_tokens: int = 32


@dataclass(frozen=True)
class Task:
    name: str
    answer_format: AnswerFormat
    items: Sequence[Item]
    default_noises: tuple[str, ...] = ("keyboard", "typoswap")
    description: str = ""
    """How a user's file was parsed."""
