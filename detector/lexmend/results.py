"""The result types of `Guard`. Offsets count code points of the input: `text[start:end]`."""

from dataclasses import dataclass, field
from typing import Any, Literal

SkipReason = Literal["code", "literal", "context", "proofreading", "language", "custom"]
FindingKind = Literal["typo", "numeral", "obfuscation"]
FindingReason = Literal[
    "low_confidence",
    "no_candidate",
    "name",
    "meaning",
    "numeral",
    "earlier_message",
    "proofreading",
    "too_long",
    "untagged",
    "completion",
    "protected",
    "context",
]


@dataclass(frozen=True, slots=True)
class Signals:
    """The paper's three signals (appendix O) for one word."""

    start: int
    end: int
    word: str
    rarity: float
    """Minus log10 of the word's frequency: about 1.3 for "the", 9 for a word in no list."""
    fragmentation: float
    """Tokens per character under the target tokenizer."""
    surprisal: float
    """Negative log-likelihood in context, in nats."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A span of text that may be mistyped, or is disguised. The signals are those of `Signals`."""

    start: int
    end: int
    word: str
    probability: float
    """The probability that the span differs from the intended text."""
    rarity: float
    fragmentation: float
    surprisal: float | None
    """None if the language model was not run on the span."""
    suggestions: tuple[str, ...]
    """Most probable first. A damaged numeral has none; a disguised word has its plain form, if known."""
    kind: FindingKind = "typo"
    reason: FindingReason | None = None
    """Why the span was not edited; None if it was."""


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    original: str
    replacement: str
    confidence: float
    """The probability that `replacement` is the intended text."""


@dataclass(frozen=True, slots=True)
class SkippedSpan:
    """A span that was neither checked nor edited."""

    start: int
    end: int
    reason: SkipReason


@dataclass(frozen=True, slots=True)
class Report:
    score: float
    """The estimated share of words that are corrupted, 0 to 1."""
    findings: tuple[Finding, ...]
    skipped: tuple[SkippedSpan, ...] = field(default=(), kw_only=True)
    """Sorted by `start`; the spans do not overlap."""
    obfuscation: float = field(default=0.0, kw_only=True)
    """The share of words that are disguised, 0 to 1. Context and protected spans are included."""


@dataclass(frozen=True, slots=True)
class Repair(Report):
    text: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class MessagesRepair:
    messages: list[dict[str, Any]]
    """The input's messages with the edits applied."""
    results: tuple[Repair | None, ...]
    """One for each message; None for a role that is not checked."""
    restrictions: tuple[FindingReason | None, ...]
    """One for each message: why it is a user turn that was only scored, or None."""
