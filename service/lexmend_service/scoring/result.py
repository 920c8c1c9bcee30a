"""The result of scoring one request, and its response headers."""

import base64
import json
from collections.abc import Sequence
from enum import StrEnum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

from lexmend_service.protocols.user_text import EditsByPath
from lexmend_service.scoring.mode import Mode, ModeDecision
from lexmend_service.scoring.text_score import TextScore, compute_mean_score

MAX_EDIT_LIST_BYTES = 2048
"""nginx by default refuses a response whose headers exceed 4 KB in total."""
_NO_EDITS: EditsByPath = MappingProxyType({})


class ScoringStatus(StrEnum):
    PENDING = auto()
    OFF = auto()
    NO_TEXT = auto()
    SCORED = auto()
    REPAIRED = auto()
    # The rest are codes of a `RequestError`.
    OBFUSCATED = auto()
    OVERLOADED = auto()
    TOO_LARGE = auto()
    UNREADABLE = auto()
    ERROR = auto()


class ScoringResult(NamedTuple):
    decision: ModeDecision = ModeDecision(Mode.OFF)
    status: ScoringStatus = ScoringStatus.PENDING
    scores: Sequence[TextScore] = ()
    """Of all the user turns with typed text; empty unless every one of them was scored."""
    edits: EditsByPath = _NO_EDITS
    """Those that were applied."""
    shadow_edits: EditsByPath = _NO_EDITS
    """In score mode, those that repair mode would have applied."""
    context_length: int = 0
    """Characters of context that `scores` does not cover."""
    obfuscation: float | None = None
    """The maximum over the user turns; None unless all of them were measured."""
    has_failed_open: bool = False
    score: float | None = None
    """The mean of `scores`."""

    def complete(self, scores: Sequence[TextScore]) -> ScoringResult:
        if not scores:
            return self._replace(status=ScoringStatus.NO_TEXT)
        status = ScoringStatus.REPAIRED if self.edits else ScoringStatus.SCORED
        return self._replace(scores=scores, score=compute_mean_score(scores), status=status)

    def build_headers(self, *, include_edit_list: bool) -> list[tuple[bytes, bytes]]:
        headers = [
            (b"x-lexmend-status", self.status.encode()),
            (b"x-lexmend-mode", self.decision.mode.encode()),
            (b"x-lexmend-edits", b"%d" % count_edits(self.edits)),
        ]
        if self.score is not None:
            headers.append((b"x-lexmend-score", b"%.4f" % self.score))
        if self.obfuscation is not None:
            headers.append((b"x-lexmend-obfuscation", b"%.4f" % self.obfuscation))
        if include_edit_list:
            headers.append((b"x-lexmend-edit-list", _encode_last_edits(build_edit_list(self.edits))))
        return headers


def count_edits(edits: EditsByPath) -> int:
    return sum(map(len, edits.values())) if edits else 0


def build_edit_list(edits: EditsByPath) -> list[dict[str, Any]]:
    return [
        {
            "path": path,
            "start": edit.start,
            "end": edit.end,
            "original": edit.original,
            "replacement": edit.replacement,
            "confidence": round(edit.confidence, 3),
        }
        for path, string_edits in edits.items()
        for edit in string_edits
    ]


def _encode_last_edits(edits: list[dict[str, Any]]) -> bytes:
    """Return a JSON array in base64. The last edits are kept, since they are in the newest message."""
    remaining_capacity = MAX_EDIT_LIST_BYTES // 4 * 3 - len("[]")
    entries: list[str] = []
    for edit in reversed(edits):
        entry = json.dumps(edit, separators=(",", ":"))
        remaining_capacity -= len(entry) + len(",")
        if remaining_capacity < 0:
            break
        entries.append(entry)
    return base64.b64encode(f"[{','.join(reversed(entries))}]".encode())
