"""What one message contributes to a conversation. It depends on that message alone, so it can be cached."""

from typing import NamedTuple

from lexmend.messages.completions import find_open_word_start, has_infill_marker, is_continuation
from lexmend.messages.evidence import MAX_EVIDENCE_CHARS, extract_words
from lexmend.messages.instructions import has_proofreading_instruction
from lexmend.messages.message import Message
from lexmend.messages.selection import Selection, TypedTextSelector
from lexmend.messages.spelling_requests import RequestScope, find_request_scope, is_follow_up
from lexmend.messages.typed_text import TypedText
from lexmend.protection.fences import find_fenced_blocks
from lexmend.protection.scanning import ScannedText
from lexmend.protection.spans import Span, mask_spans
from lexmend.results import FindingReason

CHECKED_ROLES = ("user", "completion", "query")
_INSTRUCTING_ROLES = ("system", "developer", "user", "assistant")
# These bound the time that one message can take.
_MAX_SELECTED_CHARS = 4_000_000
_MAX_UNCOUNTED_CODE_CHARS = 100_000


class MessageAnalysis(NamedTuple):
    typed_spans: list[Span]
    restriction: FindingReason | None
    """Why the message is only scored, whatever precedes it."""
    words: tuple[str, ...]
    request_scope: RequestScope | None = None
    """Which later turns the message's request about spelling covers."""
    is_follow_up: bool = False


def analyze_message(message: Message, selector: TypedTextSelector, max_typed_chars: int) -> MessageAnalysis:
    text, role = message.text, message.role
    if role not in CHECKED_ROLES:
        head = text[:MAX_EVIDENCE_CHARS]
        scope = find_request_scope(ScannedText(head), role) if role in _INSTRUCTING_ROLES else None
        return MessageAnalysis([], None, extract_words(head), scope)

    is_selectable = len(text) <= _MAX_SELECTED_CHARS
    spans, lacks_typed_tag = (
        selector.select(text, message.get_part_spans())
        if is_selectable
        else Selection([(0, len(text))], False)
    )
    typed_text = TypedText(text, spans).text
    head = typed_text[:MAX_EVIDENCE_CHARS]
    code = list(find_fenced_blocks(head))
    uncounted_length = min(sum(end - start for start, end in code), _MAX_UNCOUNTED_CODE_CHARS)
    restriction: FindingReason | None = None
    if lacks_typed_tag:
        restriction = "untagged"
    elif len(typed_text) - uncounted_length > max_typed_chars or not is_selectable:
        restriction = "too_long"
    elif has_proofreading_instruction(text, spans):
        restriction = "proofreading"
    if role == "completion":
        return _analyze_completion(text, spans, restriction)
    if role == "query":  # the queries of a batch are independent of each other, so none is evidence
        return MessageAnalysis(spans, restriction, ())
    scope = find_request_scope(ScannedText(mask_spans(head, code)), role)
    words = extract_words(text[:MAX_EVIDENCE_CHARS])
    return MessageAnalysis(spans, restriction, words, scope, is_follow_up(head))


def _analyze_completion(prompt: str, spans: list[Span], restriction: FindingReason | None) -> MessageAnalysis:
    """A request's prompts are independent of each other, so none is evidence."""
    if has_infill_marker(prompt):
        return MessageAnalysis([], None, ())
    limit = find_open_word_start(prompt)
    spans = [(start, min(end, limit)) for start, end in spans if start < limit]
    return MessageAnalysis(spans, restriction or ("completion" if is_continuation(prompt) else None), ())
