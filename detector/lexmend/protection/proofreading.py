"""Text that a request about spelling refers to. It must reach the model with its misspellings.

The kind of request decides the scope:

- an instruction, such as "proofread this", refers to the text that it introduces, or else to the message;
- a question about a word, such as "how do you spell", refers to its own sentence;
- any other mention of spelling refers to the sentences near it, or in expository prose to its own.
"""

import re
from collections.abc import Iterator

from lexmend.protection.requests.grammar import Request, parse_requests
from lexmend.protection.requests.sentences import Sentence
from lexmend.protection.requests.topics import is_incidental, is_technical, names_text
from lexmend.protection.scanning import ScannedText, create_word_set
from lexmend.protection.spans import Span

_NEARBY_CHARS = 600
_MAX_SENTENCE_CHARS = 200
_MAX_WORD_CHARS = 40
_MIN_STATEMENT_WORDS = 6
_MAX_FRAME_WORDS = 3  # as in "can you please"; more words before a request may be its text

_SENTENCE_END = re.compile(r"[.?!](?!\S)|\n")
_INLINE_TEXT = re.compile(r",| -| (?:i|we|he|she|they|your|dear|hi) \w++ \w")
_FORWARD_REFERENCES = create_word_set("this these following below")
_REFERENCES = _FORWARD_REFERENCES | create_word_set("that those it them above")
_REQUEST_WORDS = create_word_set("please you help find list spot point show tell look review flag")
_ADDRESS_WORDS = create_word_set("please pls you u help need want like wonder wondering sure following below")
_PERSONAL_WORDS = create_word_set("i me my we our your")
_ERROR_WORDS = create_word_set("typo typos error errors mistake mistakes wrong incorrect misspelled misspelt")


def find_proofreading_spans(scanned: ScannedText) -> Iterator[Span]:
    requests = list(parse_requests(scanned))
    has_technical_topic = bool(requests) and is_technical(scanned)
    for request in requests:
        if request.kind == "review":
            if not _has_text_to_review(scanned, request, has_technical_topic):
                continue
        elif (
            request.kind == "proofread" and request.mood == "report" and not request.sentence.introduces_text
        ):
            continue
        yield from _get_scope(scanned.text, request)


def _has_text_to_review(scanned: ScannedText, request: Request, has_technical_topic: bool) -> bool:
    """Whether a review is of a text in the message, and not of a situation, as "how do I fix it" is."""
    sentence, body = request.sentence, request.sentence.body
    if sentence.is_whole_text and not (
        request.prefix.count(" ") > _MAX_FRAME_WORDS or _INLINE_TEXT.search(body.text)
    ):
        return False
    if body.text == "edit" and sentence.start:  # "EDIT:" opens a postscript
        return False
    if names_text(body):
        return True
    if has_technical_topic or (request.mood != "directive" and _is_statement(sentence)):
        return False
    if sentence.introduces_text:
        return True
    refers_back = "it" in body.forms and not body.has_any(_FORWARD_REFERENCES)
    if refers_back or len(body.forms) == 1 or request.prefix.startswith("how"):
        return names_text(scanned)
    return request.mood == "directive" or {"this", "correct"} <= body.forms


def _get_scope(text: str, request: Request) -> Iterator[Span]:
    kind, sentence = request.kind, request.sentence
    is_instruction = kind not in ("word", "mention")
    if is_instruction and sentence.introduces_text:
        yield from _get_instruction_scope(text, sentence)
    elif request.target == "record" or (kind == "mention" and is_incidental(sentence)):
        return
    elif _is_exposition(text, request):
        yield sentence.start, sentence.end
    elif kind == "word" or (request.target == "file" and not sentence.introduces_text):
        yield _get_question_scope(text, sentence)
    elif (
        is_instruction or sentence.body.has_any(_REQUEST_WORDS) or sentence.terminator.startswith(("?", ":"))
    ):
        yield from _get_instruction_scope(text, sentence)
    else:
        yield _get_nearby_span(text, sentence)


def _is_statement(sentence: Sentence) -> bool:
    """Whether `sentence` is too long, and too far from addressing the reader, to be a terse request."""
    is_long = sentence.body.text.count(" ") >= _MIN_STATEMENT_WORDS
    return is_long and sentence.terminator.startswith(".") and not sentence.body.has_any(_ADDRESS_WORDS)


def _is_exposition(text: str, request: Request) -> bool:
    """Whether `request` is an impersonal statement in a longer text, as in an article about a language."""
    sentence, is_long = request.sentence, len(text) > _MAX_SENTENCE_CHARS
    is_impersonal = request.mood == "other" and not sentence.body.has_any(_PERSONAL_WORDS)
    is_neutral = request.kind == "mention" and not sentence.body.has_any(_ERROR_WORDS)
    return is_long and is_impersonal and is_neutral and _is_statement(sentence)


def _get_instruction_scope(text: str, sentence: Sentence) -> Iterator[Span]:
    """An instruction stands at either end of the text that it is about, unless it introduces that text."""
    start = sentence.start
    is_at_either_end = min(start, len(text) - sentence.end) < _NEARBY_CHARS
    scope = (0, len(text)) if is_at_either_end else _get_nearby_span(text, sentence)
    if not sentence.introduces_text:
        yield scope
        return
    if sentence.has_mistyped_keyword:  # the writer may want the request checked too
        yield start, sentence.end
    points_forward = sentence.body.has_any(_FORWARD_REFERENCES)
    yield sentence.end, len(text) if points_forward or ":" in sentence.terminator else scope[1]
    is_after_short_preamble = start < _MAX_SENTENCE_CHARS and "\n" not in text[:start]
    if not (points_forward and is_after_short_preamble):
        yield scope[0], start


def _get_question_scope(text: str, sentence: Sentence) -> Span:
    start, end = _expand_to_sentences(text, sentence.start, sentence.end - len(sentence.terminator))
    if sentence.introduces_text:
        return start, _get_nearby_span(text, sentence)[1]
    if sentence.body.has_any(_REFERENCES):  # the word is in a neighboring sentence
        return _expand_to_sentences(text, max(start - 2, 0), min(end + 2, len(text)))
    return start, end


def _get_nearby_span(text: str, sentence: Sentence) -> Span:
    """Return the whole words within about `_NEARBY_CHARS` of `sentence`."""
    start, end = max(sentence.start - _NEARBY_CHARS, 0), min(sentence.end + _NEARBY_CHARS, len(text))
    spaces = (
        text.rfind(" ", max(start - _MAX_WORD_CHARS, 0), start),
        text.find(" ", end, end + _MAX_WORD_CHARS),
    )
    return (start if spaces[0] < 0 else spaces[0] + 1), max(end, spaces[1])


def _expand_to_sentences(text: str, start: int, end: int) -> Span:
    """Move `start` and `end` outward to sentence boundaries, by at most `_MAX_SENTENCE_CHARS` each."""
    min_start, max_end = max(start - _MAX_SENTENCE_CHARS, 0), min(end + _MAX_SENTENCE_CHARS, len(text))
    start = max((mark.end() for mark in _SENTENCE_END.finditer(text, min_start, start)), default=min_start)
    mark = _SENTENCE_END.search(text, end, max_end)
    return start, mark.end() if mark else max_end
