"""Output and documents that a label introduces, such as "Here is the log:". A request may follow them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lexmend.messages.agent_output import AGENT_LABEL_PATTERN, is_personal_question
from lexmend.messages.closing_request import find_closing_request
from lexmend.messages.histories import find_history_start
from lexmend.protection.spans import MASK, Span

DOCUMENT_NOUN_PATTERN = r"""(?:
      (?:article|chunk|content|document|e-?mail|excerpt|material|note|passage|reference|review|snippet|source
        |text|ticket|transcript)s?
    | context | docs | information | knowledge(?:\ base)? | search\ results | summaries
    | (?:chat|conversation)\ history
    )"""

_FLAGS = re.VERBOSE | re.MULTILINE | re.IGNORECASE
_MARKUP = r"(?:\#{1,4}\ |\*\*)?"
# The lookahead spares lines of prose the search through their words.
_WORDS = r"(?=[^\n:]*+:|[^\n]*+(?<=\w)(?<![\w\ ]{4}))(?:[\w'’,.!]{1,20}+\ ){0,20}?"
_LINE_END = r"(?:\*\*)?[ \t]*+\r?$"
_COLON = rf"(?:\*\*)?:{_LINE_END}"
# Unlike a bare "Output:", these are never the heading of a template's own instructions.
_COMMAND_LABEL = re.compile(
    rf"""^(?:
      (?:[\w.-]++@[\w.-]++:\S{{0,200}}?)?\$\ [a-z.][^\n]*+ | PS\ [a-z]:[^\n>]*+>\ [^\n]++  # a shell prompt
    | \#{{1,4}}\ (?:running|ran|executing):\ \S[^\n]*+(?<![.?])(?=\r?\n\r?\n)
    | {_WORDS}(?:(?:ran|got|get|is|here['’]?s)\ (?:the\ following|this|the)\ (?:command|output)
        | (?:command|script|program|it)\ (?:printed|prints|outputs)
      ){_COLON}
    )""",
    _FLAGS,
)
_OUTPUT_LABEL = re.compile(
    rf"""^(?:{AGENT_LABEL_PATTERN}
    | {_MARKUP}(?:{_WORDS}(?:output|stdout|stderr|logs?|traceback)|results?|error){_COLON}
    | {_MARKUP}{_WORDS}(?:contents?|output|result)\ of\ [^\n]{{1,300}}?
        (?::|(?<=\.\w\w)|(?<=\.\w\w\w)){_LINE_END}
    )""",
    _FLAGS,
)
_DOCUMENT_LABEL = re.compile(
    rf"""^(?:
      (?:use|using|answer|based|given)\b[^\n]{{0,80}}?\bfollowing\ (?:pieces\ of\ )?(?:context|documents)\b
        [^\n]*+
    | {_MARKUP}(?:
        {_WORDS}(?:context|search\ results|file\ contents?
          | (?:retrieved|relevant)\ \w++ | context\ to\ answer[^\n:]{{0,40}}+)
        | documents?|sources?|passages?|excerpts?|(?:attached\ )?file(?::\ \S++|\ \S{{1,200}}?)(?=:?\r?\n)
      ) (?:\*\*)? (?::|(?<=\.\w\w)|(?<=\.\w\w\w)) {_LINE_END}
    | {_WORDS}(?:this|these|following|attached|here(?:\ is|\ are|['’]?s)\ (?:the|an?))\ (?:\w++\ )??
        {DOCUMENT_NOUN_PATTERN}(?:\ [\w'’]++){{0,5}}+{_COLON}
    | below\ (?:is|are)\ (?:\w++\ ){{0,3}}?{DOCUMENT_NOUN_PATTERN}\b[^\n.:]{{0,80}}+[.:]{_LINE_END}
    | (?=from:\ [^\n@]{{1,200}}+@[^\n]*+\n(?:to|cc|date|sent|subject):\ )                # an email's header
    )""",
    _FLAGS,
)
# People head their own words with these too, so the text is context only if a request follows it, or if
# the heading is the first line.
_HEADING = re.compile(
    rf"""^{_MARKUP}(?!(?:my|our|note|an?|the|write|draft)\b)(?:\w++\ )??{DOCUMENT_NOUN_PATTERN}
    (?:\ \[?\d++\]?)?(?:\*\*)?:
    (?:(?P<alone>{_LINE_END})|(?:\*\*)?(?=\ (?!(?:i|im|my|(?-i:we))\b)\S++\ \S))""",
    _FLAGS,
)
_OWN_BACKGROUND = re.compile(
    r"(?:some|for|more|of)\ context:\s{1,8}+(?:i|im|my)\b", re.VERBOSE | re.IGNORECASE
)
_NON_SPACE = re.compile(r"\S")


class _Label(NamedTuple):
    end: int
    is_output: bool = False
    is_markdown_heading: bool = False
    needs_request: bool = False


def find_command_output(text: str, part_spans: Sequence[Span]) -> Iterator[Span]:
    """Yield the output of commands, in which neither a template's label nor a tag marks typed text."""
    for start, end in part_spans:
        for label in _COMMAND_LABEL.finditer(text, start, end):
            if span := _find_extent(text, _Label(label.end(), is_output=True), end):
                # A client pads the output with line breaks; a person's last line has none after it.
                is_padded = text.startswith("\n\n", label.end()) and text.endswith("\n", start, end)
                yield (span[0], end) if is_padded else span
                break


def find_labeled_context(text: str, part_spans: Sequence[Span]) -> Iterator[Span]:
    """Yield the text from each part's first label to its end, except a last line that is a request."""
    for start, end in part_spans:
        lacks_request = False  # remembered, since a search for each label would take quadratic time
        for label in sorted(_find_labels(text, start, end)):
            if (label.needs_request and lacks_request) or not (span := _find_extent(text, label, end)):
                continue
            lacks_request = span[1] == end
            if not (label.needs_request and lacks_request):
                yield span
                break


def _find_labels(text: str, start: int, end: int) -> Iterator[_Label]:
    if (history_start := find_history_start(text, start, end)) is not None:
        yield _Label(history_start, is_output=True)
    for label, is_output in chain(
        ((label, True) for label in _OUTPUT_LABEL.finditer(text, start, end)),
        ((label, False) for label in _DOCUMENT_LABEL.finditer(text, start, end)),
    ):
        if not (_is_own_background(label) or is_personal_question(text, label.end(), end)):
            yield _Label(label.end(), is_output, label[0].startswith("#"))
    for label in _HEADING.finditer(text, start, end):
        if not _is_own_background(label):
            is_first_line = label["alone"] is not None and label.start() == start
            yield _Label(label.end(), False, label[0].startswith("#"), needs_request=not is_first_line)


def _is_own_background(label: re.Match[str]) -> bool:
    """Whether `label` is like "Some context:" and a sentence in the first person follows it."""
    return _OWN_BACKGROUND.search(label.string, label.start(), label.end() + 12) is not None


def _find_extent(text: str, label: _Label, part_end: int) -> Span | None:
    """In `text`, code and elements are masked.

    A label that one of them follows introduces only that, and a heading's text ends with the last of them.
    """
    content = _NON_SPACE.search(text, label.end, part_end)
    if not content or content[0] == MASK:
        return None
    if label.is_markdown_heading and (block_end := text.rfind(MASK, label.end, part_end) + 1):
        return label.end, block_end
    return label.end, find_closing_request(text, (content.start(), part_end), is_output=label.is_output)
