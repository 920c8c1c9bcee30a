"""The types that the detection rules share."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

ObfuscationKind = Literal[
    "homoglyph",
    "invisible",
    "payload",
    "bidirectional",
    "compatibility",
    "combining",
    "leetspeak",
    "separated",
    "case",
]


class Evidence(IntEnum):
    """How much support from neighboring candidates a candidate needs; see `selection.select_spans`."""

    WEAK = 1
    """Common in ordinary text ("t0"). Needs an adjacent disguised word of the same kind."""
    POSSIBLE = 2
    """Occurs in ordinary text ("mi55"). Needs a nearby disguised word of the same kind."""
    PROBABLE = 3
    """Innocent in isolation ("h3lp"). Needs a nearby disguised word, or other probable candidates."""
    CERTAIN = 4
    """Needs no support ("p4ssw0rd")."""


@dataclass(frozen=True, slots=True)
class DisguisedSpan:
    """A disguised word or a run of hidden characters. Offsets refer to the input."""

    start: int
    end: int
    kinds: tuple[ObfuscationKind, ...]
    """Every technique that was applied, outermost first."""
    plain: str | None
    """The replacement: "" for a hidden payload, None if the plain form is not a known word."""
    word_count: int = 1

    @property
    def kind(self) -> ObfuscationKind:
        return self.kinds[0]


@dataclass(frozen=True, slots=True)
class Candidate:
    span: DisguisedSpan
    evidence: Evidence
