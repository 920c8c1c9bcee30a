"""Selects the spans of a user turn that a person typed. The rest is context."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexmend.messages.agent_output import find_agent_output
from lexmend.messages.banners import find_banner_blocks
from lexmend.messages.diffs import find_diffs
from lexmend.messages.labels import find_command_output, find_labeled_context
from lexmend.messages.quoted_lines import find_quoted_lines
from lexmend.messages.tags import Element, find_elements, get_outermost_elements, is_typed_name
from lexmend.messages.templates import find_template_context
from lexmend.messages.typed_elements import REPLY_TAG, drop_quoted_elements
from lexmend.protection.spans import Span, invert_spans, mask_spans
from lexmend_models.errors import SettingError

_TAG_NAME = re.compile(r"[\w:.-]++")
_MAX_TYPED_DEPTH = 3
_MAX_FRAGMENT_CHARS = 20


class Selection(NamedTuple):
    spans: list[Span]
    """Sorted, and not adjacent."""
    lacks_typed_tag: bool
    """Whether `typed_tags` is set and the text has none of them."""


class TypedTextSelector:
    """The arguments are those of `Guard`."""

    def __init__(self, typed_tags: Iterable[str], context_tags: Iterable[str]) -> None:
        self.typed_tags = _validate_tags("typed_tags", typed_tags)
        self.context_tags = _validate_tags("context_tags", context_tags)

    def select(self, text: str, part_spans: Sequence[Span]) -> Selection:
        if not ("\n" in text or "<" in text or ":" in text or "[" in text):
            return Selection([(0, len(text))], bool(self.typed_tags))
        if self.typed_tags:
            names = self.typed_tags | self.context_tags
            named = [element for element in find_elements(text, self.context_tags) if element.name in names]
            outermost, _ = get_outermost_elements(text, named)
            if typed := [element for element in outermost if element.is_closed and self._is_typed(element)]:
                return Selection(self._select_in_elements(text, typed, 0), False)
        return Selection(self._select_spans(text, part_spans, 0), bool(self.typed_tags))

    def _select_spans(self, text: str, part_spans: Sequence[Span], depth: int) -> list[Span]:
        elements, code = get_outermost_elements(text, find_elements(text, self.context_tags))
        context = [_include_word_fragments(text, element) for element in elements]
        masked = mask_spans(text, context + code)
        has_lines = "\n" in masked
        output = list(find_agent_output(masked, part_spans))
        if has_lines:
            output += find_command_output(masked, part_spans)
        tool_output = [*output, *find_diffs(masked), *find_banner_blocks(masked)]

        # Where a tag marks the user's words, the application wrote or retrieved the rest.
        typed = [element for element in elements if element.is_closed and self._is_typed(element)]
        if typed and depth < _MAX_TYPED_DEPTH:
            typed = drop_quoted_elements(masked, typed, tool_output, part_spans)
            if spans := self._select_in_elements(text, typed, depth):
                return spans

        if has_lines or ":" in masked:
            masked = mask_spans(masked, output)  # the labels in a tool's output are not the message's
            context += find_template_context(masked) or find_labeled_context(masked, part_spans)
        context += [*tool_output, *find_quoted_lines(masked)]
        if not context:
            return [(0, len(text))]
        return [
            (start, end) for start, end in invert_spans(context, len(text)) if not text[start:end].isspace()
        ]

    def _select_in_elements(self, text: str, elements: Iterable[Element], depth: int) -> list[Span]:
        spans = []
        for content_start, content_end in (element.content for element in elements):
            content = text[content_start:content_end]
            if content.strip():
                inner_spans = self._select_spans(content, [(0, len(content))], depth + 1)
                spans += [(content_start + start, content_start + end) for start, end in inner_spans]
        return spans

    def _is_typed(self, element: Element) -> bool:
        if element.name in self.context_tags:
            return False
        if self.typed_tags:
            return element.name in self.typed_tags
        return element.name == REPLY_TAG or is_typed_name(element.name)


def _include_word_fragments(text: str, element: Element) -> Span:
    """Return the element's span, with the rest of the word if it marks up letters, as in <b>r</b>adio."""
    start, end = element.start, element.end
    content_start, content_end = element.content
    if content_end - content_start <= _MAX_FRAGMENT_CHARS and text[content_start:content_end].isalnum():
        while start > max(element.start - _MAX_FRAGMENT_CHARS, 0) and text[start - 1].isalpha():
            start -= 1
        while end < min(element.end + _MAX_FRAGMENT_CHARS, len(text)) and text[end].isalpha():
            end += 1
    return start, end


def _validate_tags(setting: str, names: Iterable[str]) -> frozenset[str]:
    if isinstance(names, str):
        raise SettingError(f"{setting} must be a list of tag names, such as [{names!r}], not one string")
    names = list(names)
    for name in names:
        if not isinstance(name, str) or not _TAG_NAME.fullmatch(name):
            raise SettingError(f"{setting} contains {name!r}; give a bare name, such as query for <query>")
    return frozenset(name.lower() for name in names)
