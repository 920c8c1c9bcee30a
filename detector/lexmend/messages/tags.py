"""Elements with XML-style tags. Prompts are not well-formed XML, so tags are paired by name alone."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lexmend.protection.fences import CodeSkipper
from lexmend.protection.spans import Span

_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[\w:.-]++)(?P<attributes>\s[^<>]*+)?(?<!/)>")
_LINE_END = re.compile(r"[ \t]{0,80}+\r?\n")
_CONTEXT_NAME = re.compile(r"context|content|document|output|result", re.IGNORECASE)
_VOID_NAMES = frozenset({"audio", "br", "hr", "image", "img", "input", "link", "meta", "video"})
_TYPED_NAME = re.compile(
    r"""(?P<generic>question|query|task|request|prompt|human) | feedback
    | (?:user|human|customer|current|latest|original|my)s?[_.-]?
      (?:question|query|task|request|prompt|feedback|input|message|text|reply|response|utterance)""",
    re.VERBOSE,
)


class Element(NamedTuple):
    start: int
    end: int
    content: Span
    name: str
    """In lower case."""
    is_closed: bool


def is_typed_name(name: str) -> bool:
    """Whether the tag `name` marks the user's own words by convention."""
    return _TYPED_NAME.fullmatch(name) is not None


def is_generic_name(name: str) -> bool:
    """Whether the typed tag `name` is also common in documents and data."""
    return (match := _TYPED_NAME.fullmatch(name)) is not None and match["generic"] is not None


def find_elements(text: str, context_tags: Collection[str]) -> list[Element]:
    """Return the elements of `text`, nested ones included, sorted by `start`.

    An unclosed tag runs to the end of `text` if it opens a block or is one of `context_tags`. Otherwise the
    text only mentions it.
    """
    if "<" not in text:
        return []
    elements: list[Element] = []
    open_tags: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    last_indices: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if not tag["slash"]:
            open_tags[name].append(tag)
        elif open_tags[name]:
            opening = open_tags[name].pop()
            last_indices[name] = len(elements)
            elements.append(Element(opening.start(), tag.end(), (opening.end(), tag.start()), name, True))
        elif name in last_indices:  # the earlier closing tag was part of the content
            element = elements[last_indices[name]]
            content = (element.content[0], tag.start())
            elements[last_indices[name]] = element._replace(end=tag.end(), content=content)
    for name, tags in open_tags.items():
        elements += [
            Element(tag.start(), len(text), (tag.end(), len(text)), name, False)
            for tag in tags
            if name in context_tags or (name not in _VOID_NAMES and _opens_block(tag))
        ]
    return sorted(elements)


def get_outermost_elements(text: str, elements: Iterable[Element]) -> tuple[list[Element], list[Span]]:
    """Return the `elements` that are neither in another one nor in code, and the code between them."""
    outermost, code = [], CodeSkipper(text)
    for element in elements:
        if code.advance_to(element.start):
            outermost.append(element)
            code.jump_to(element.end)
    code.advance_to(len(text))
    return outermost, code.spans


def _opens_block(tag: re.Match[str]) -> bool:
    text, (start, end) = tag.string, tag.span()
    starts_line = start == 0 or text[start - 1] == "\n"
    return starts_line and bool(
        _LINE_END.match(text, end) or "=" in (tag["attributes"] or "") or _CONTEXT_NAME.search(tag["name"])
    )
