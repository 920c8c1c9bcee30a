"""Decides whether an element with a typed tag contains the user's words, or is only quoted."""

import re
from collections.abc import Sequence

from lexmend.messages.tags import Element, is_generic_name
from lexmend.protection.spans import MASK, ProtectedSpans, Span

REPLY_TAG = "answer"
"""Typed only where an agent relays the user's reply. Elsewhere it is a model's or a data set's answer."""

_MAX_CUE_CHARS = 1100
_MAX_INTRODUCTION_CHARS = 60
_MAX_MARKUP_REQUEST_CHARS = 200
_REPLY_CUE = re.compile(r"\b(?:user |ask)|completion\b", re.IGNORECASE)
_ELEMENT_FOLLOWS = re.compile(r"\s*+\0")
_INTRODUCTION = re.compile(
    r"\b(?:answer|asked|asks|following|input|message|query|question|request|task)(?: is)? \Z", re.IGNORECASE
)
_PERSONAL_WORD = re.compile(r"\b(?:i|my|why)\b", re.IGNORECASE)
_SENTENCE_GOES_ON = re.compile(r"\?| [a-z]")
_MARKUP_MENTION = re.compile(r"\b(?:this|that|these|my) (?:xml|html|markup|tags?)\b", re.IGNORECASE)


def drop_quoted_elements(
    masked: str, elements: list[Element], tool_output: list[Span], part_spans: Sequence[Span]
) -> list[Element]:
    """Return the `elements` that the user typed. In `masked`, every element is masked."""
    output = ProtectedSpans(len(masked))
    output.add(tool_output, "context")
    part_ends = {start + len(masked[start:end].rstrip()) for start, end in part_spans}
    is_short = len(masked) - masked.count(MASK) <= _MAX_MARKUP_REQUEST_CHARS  # else it may be a document
    is_about_markup = is_short and _MARKUP_MENTION.search(masked) is not None

    def is_typed(element: Element) -> bool:
        if output.overlaps(element.start, element.start + 1):
            return _is_relayed_reply(masked, element, element.end in part_ends)
        if is_generic_name(element.name) and is_about_markup:
            return False
        return element.name != REPLY_TAG and not _is_in_sentence(masked, element)

    return list(filter(is_typed, elements))


def _is_relayed_reply(masked: str, element: Element, ends_part: bool) -> bool:
    """Whether `element` is the user's reply, which an agent announces and appends to a tool's output."""
    if is_generic_name(element.name) or not (ends_part or _ELEMENT_FOLLOWS.match(masked, element.end)):
        return False
    before = masked[max(element.start - _MAX_CUE_CHARS, 0) : element.start]
    previous_line = before.rstrip().rpartition("\n")[2]
    return (ends_part and element.name == "feedback") or _REPLY_CUE.search(previous_line) is not None


def _is_in_sentence(masked: str, element: Element) -> bool:
    """Whether a sentence surrounds `element` and does not introduce it as the user's words."""
    before = masked[max(element.start - _MAX_INTRODUCTION_CHARS, 0) : element.start]
    if not (is_generic_name(element.name) or _PERSONAL_WORD.search(before)):
        return False
    follows_word = before.endswith(" ") and before[-2:-1].isalpha() and not _INTRODUCTION.search(before)
    return follows_word and _SENTENCE_GOES_ON.match(masked, element.end) is not None
