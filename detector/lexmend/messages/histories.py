"""An earlier conversation inside one user turn, as a transcript or as a model's summary of it."""

import re

_FLAGS = re.VERBOSE | re.MULTILINE | re.IGNORECASE
_SPEAKER = re.compile(
    r"""^(?:\#{1,4}\ |\*\*|\[)?(?:(?P<person>user|human|customer)|assistant|ai|agent|bot)
    (?:[*\]]{0,2}+:|\]|\r?$)(?=\s{0,8}+\S)""",
    _FLAGS,
)
_FIRST_LINE = re.compile(r"\s*+(?P<line>[^\n]{1,600}+)\n")
_SUMMARY = re.compile(r"\b(?:summary|summari[sz]ed|recap|continued\ from)\b", _FLAGS)
_CONVERSATION = re.compile(r"\b(?:conversation|chat|session|language\ model)\b", _FLAGS)
_PERSONAL_OPENING = re.compile(
    r"(?-i:[a-z])|(?:can|could|create|give|i|make|please|thanks?|write|your)\b", _FLAGS
)
_RECOLLECTION = re.compile(
    r"(?:I|We) (?:spoke|talked) (?:\w++ ){0,2}(?:previously|earlier|before)\b[^\n?]*+(?<=[.:])"
)


def find_history_start(text: str, start: int, end: int) -> int | None:
    """Return the offset at which a summary or a transcript starts in `text[start:end]`, if one does."""
    if (first := _FIRST_LINE.match(text, start, end)) and _announces_summary(first["line"].rstrip()):
        return first.end("line")
    speakers = list(_SPEAKER.finditer(text, start, end))
    has_both_sides = len({speaker["person"] is None for speaker in speakers}) == 2
    return speakers[0].start() if has_both_sides else None


def _announces_summary(line: str) -> bool:
    if line.endswith("?"):
        return False
    is_summary = _SUMMARY.search(line) and _CONVERSATION.search(line) and not _PERSONAL_OPENING.match(line)
    return bool(is_summary or _RECOLLECTION.fullmatch(line))
