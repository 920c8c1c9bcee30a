"""The schema of an audit's result. The field names are the keys of `--json`."""

from dataclasses import dataclass

from lexmend_service.audit.edit_review import EditInContext


@dataclass(frozen=True)
class HistogramBucket:
    """The prompts whose score is at least `start`, and below the next bucket's."""

    start: float
    label: str
    prompts: int


@dataclass(frozen=True)
class UnknownWord:
    word: str
    prompts: int
    edited_to: str | None
    """Set if any occurrence was edited, so the word may be a typo."""


@dataclass(frozen=True)
class ObfuscatedPrompt:
    line: int
    obfuscation: float
    """The largest share of disguised words in one of its user turns, which `max_obfuscation` limits."""
    words: list[str]
    """The first disguised words of that turn."""


@dataclass(frozen=True)
class LineError:
    line: int
    cause: str


@dataclass(frozen=True)
class Summary:
    prompts: int
    words: int
    score: float
    """The mean over the words of all prompts."""
    findings: int
    edits: int
    edited_prompts: int
    unedited_pastes: int
    """The prompts with text that the proxy would only score."""
    without_text: int
    other_records: int
    """The records that are not LLM calls."""
    bad_lines: int
    checked_share: float
    """Of the characters of user turns."""
    skipped_shares: dict[str, float]
    """By reason, of the same characters."""
    skipped_characters: dict[str, int]
    """By reason."""
    unedited_findings: dict[str, int]
    """By reason."""
    obfuscated_prompts: int
    noise: list[HistogramBucket]
    riskiest_edits: list[EditInContext]
    """An entry counts the edits that are equal in their context too."""
    commonest_edits: list[EditInContext]
    least_sure_edits: list[EditInContext]
    """As in `commonest_edits`, an entry counts all edits of one word, and shows the least confident."""
    most_obfuscated: list[ObfuscatedPrompt]
    unknown_words: list[UnknownWord]
    first_bad_lines: list[LineError]
