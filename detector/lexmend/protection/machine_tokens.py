"""URLs, paths, identifiers and other runs of characters that are more than words and punctuation."""

import re
from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.scanning import ScannedText, create_word_set
from lexmend.protection.spans import Span

_SYMBOLS = "\0\u00a0-\u00bf\u2010-\u2bff\ufe0f\U0001f000-\U0001faff\u200d\u3000-\u303f\uff01-\uff1f"
_OPENING = rf"""(?:[("'`*{_SYMBOLS}]|\.\.\.)*+"""
_CLOSING = rf"""[-.,;:!?)"'*{_SYMBOLS}]*+"""
_TOKEN_TAIL = re.compile(r"[^A-Za-z0-9\s](?:(?<![.,?])|(?=\S))\S*+")  # from the first non-alphanumeric
_PROSE_TOKEN = re.compile(
    rf"""{_OPENING} (?:
      [A-Za-z]*+ [\[\]] [a-z]*+ (?<=[a-z]{{2}}.|.[a-z]{{2}}|[a-z].[a-z])  # a bracket key hit for a letter
    | [,;] [a-z]{{2,}}+                                                   # or a comma or semicolon key
    | [^\W_]++ (?: (?:[-,;'`’–—…\u0300-\u036f]|--|\.\.\.?|[?!]++(?=[^\W_]++(?!\S))) [^\W_]++ )*+
    )? {_CLOSING}""",
    re.VERBOSE,
)
_TICKET_ID = re.compile(r"[^\W\d]-\d")
_RATE = re.compile(r"(?:(?<=\d )[a-z]{4,}+|[$€£][\d,.]++)/[a-z]{4,}+[.,;?!]?(?!\S)")  # "9 feet/hour"
_WORD_PAIR = re.compile(r"\(?([A-Za-z]{2,}+)/([A-Za-z]{2,}+)[.,;:?!)]{0,2}(?!\S)")
_SPEAKER_LABEL = re.compile(r"\[[a-z]++\](?= [A-Z])")
_BEFORE_PATH = (" in ", " at ", " under ", " into ", " open ", " from ", " on ", " to ", " edit ", " read ")
_PATH_WORDS = create_word_set(
    "api app apps assets bin branch bugfix build cd checkout chore clone commit components config data "
    "deploy dev dir directory dist doc docs endpoint etc feat feature file files fix folder git github home "
    "hotfix image images import lib logs merge model models module namespace origin package pages path pull "
    "push release repo repository route scripts src static templates test tests tmp usr utils var"
)


def is_machine_token(token: str) -> bool:
    return not token.isalpha() and (not _PROSE_TOKEN.fullmatch(token) or bool(_TICKET_ID.search(token)))


def find_machine_tokens(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    text = scanned.text
    labels = find_speaker_labels(text)
    may_have_path = scanned.has_any(_PATH_WORDS)
    for tail in _TOKEN_TAIL.finditer(text):
        start, end = tail.span()
        while start and not text[start - 1].isspace():
            start -= 1
        if not is_machine_token(text[start:end]) or (start, end) in labels or _RATE.match(text, start):
            continue
        if may_have_path or not _is_word_pair(scanned, start, lexicon):
            yield start, end


def find_speaker_labels(text: str) -> set[Span]:
    """Return the bracketed words if one starts a sentence: they are then headings, not placeholders."""
    labels = {label.span() for label in _SPEAKER_LABEL.finditer(text)}
    starts_sentence = any(start == 0 or text.endswith((". ", "? ", "! "), 0, start) for start, _ in labels)
    return labels if starts_sentence else set()


def _is_word_pair(scanned: ScannedText, start: int, lexicon: Lexicon) -> bool:
    """Whether the token at `start` is two alternatives, such as "hot/cold", rather than a path."""
    pair = _WORD_PAIR.match(scanned.lowercase, start)
    if not pair or scanned.lowercase.endswith(_BEFORE_PATH, 0, start):
        return False
    return any(map(lexicon.is_dictionary_word, pair.groups()))
