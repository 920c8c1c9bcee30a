"""An application's own instruction in a user turn, around the tag or template that has the typed text."""

import re
from collections.abc import Sequence

from lexmend.messages.spelling_requests import find_request_scope
from lexmend.messages.tags import find_elements, get_outermost_elements
from lexmend.protection.scanning import ScannedText
from lexmend.protection.spans import MASK, Span, mask_spans

_MAX_INSTRUCTION_CHARS = 1000  # a longer element is a document, such as a repository's rules for agents
_MAX_SEARCHED_CHARS = 200_000

_INSTRUCTION_NAME = r"(?:instructions?|system(?:[_-]?(?:prompt|message))?|task|role|rules|goal|directions)"
_INSTRUCTION_TAG = re.compile(_INSTRUCTION_NAME)
# Retrieved text starts after a label, at a marker, or after the paragraph that announces it.
_INSTRUCTION_END = re.compile(
    rf"""^(?![\#*\ ]{{0,6}}+{_INSTRUCTION_NAME}\b)
      (?: [\#*\ ]{{0,6}}+(?:[\w'./-]{{1,40}}+\ ?){{1,4}}+\*{{0,2}}+: | (?=---|===|diff\ |@@|[$>\[\#]) )
    | \b(?:context|documents|sources|passages|excerpts|results|output)\b[^\n]{{0,300}}+(?=\n)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def has_proofreading_instruction(text: str, typed_spans: Sequence[Span]) -> bool:
    """Whether the application asks about the spelling of `typed_spans`. Retrieved text is not searched."""
    if not typed_spans or typed_spans == [(0, len(text))]:
        return False
    instructions = _extract_instructions(text[:_MAX_SEARCHED_CHARS], typed_spans)
    return any(find_request_scope(ScannedText(instruction), "system") for instruction in instructions)


def _extract_instructions(text: str, typed_spans: Sequence[Span]) -> list[str]:
    elements, code = get_outermost_elements(text, find_elements(text, ()))
    first_start, last_end = typed_spans[0][0], typed_spans[-1][1]
    instructions = [
        text[slice(*element.content)]
        for element in elements
        if _INSTRUCTION_TAG.fullmatch(element.name)
        and element.end - element.start <= _MAX_INSTRUCTION_CHARS
        and not (element.start <= first_start < element.end)
    ]
    masked = mask_spans(text, [*code, *((element.start, element.end) for element in elements)])
    frames = [masked[:first_start]]
    if any(element.start < last_end < element.end for element in elements):
        frames.append(masked[last_end:])
    for frame in frames:
        head = frame.replace(MASK, "").strip()[:_MAX_INSTRUCTION_CHARS]
        end = _INSTRUCTION_END.search(head)
        instructions.append(head[: end.end()] if end else head)
    return instructions
