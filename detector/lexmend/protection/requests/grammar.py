"""Parses requests about spelling: who is asked to do what to which text.

A rule matches one sentence and gives the kind of request. The words around the match then give its target,
and whether it is negated.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lexmend.protection.requests.phrases import (
    FILE,
    RECORD,
)
from lexmend.protection.requests.rules import KINDS, RULES, Kind
from lexmend.protection.requests.sentences import Sentence, match_sentences
from lexmend.protection.scanning import ScannedText

type Target = Literal["text", "reply", "record", "file"]
"""The user's text; the assistant's own reply; a name or a field of a record; or a file or a tool's input."""
type Mood = Literal["directive", "report", "other"]
"""An order or a question that opens its sentence; the writer's action ("I was checking"); or neither."""


class Request(NamedTuple):
    kind: Kind
    target: Target
    is_negated: bool
    mood: Mood
    sentence: Sentence
    prefix: str
    """The words of the sentence just before the request."""


_CONTEXT_CHARS = 80
# A negation governs the verb that follows it, and those that "or" coordinates with that verb.
_NEGATION = re.compile(
    r"(?:(?<!why )\b(?:not|never|don'?t|no need|without|avoid|stop|refrain from|rather than|instead of)"
    r"|(?<!why do)(?<!ca)n't)"
    r"(?: (?:to|need|try|ever|bother|attempt|have|want|you|an?|be|(?!only|merely|simply)\w++ly)\b)*+"
    r"(?:(?: (?!but\b|just\b)[\w',]++){1,6}? n?or)? $"
)
_DIRECTIVE_PREFIX = re.compile(
    r"\W*+(?:(?:please|pls|plz|kindly|can|could|would|will|do|does|are|is|there|you|u|help|tell|let|me"
    r"|know|check|see|i|need|want|have|to|hi|hey|hello|ok|okay|and|now|also|just|so"
    r"|quickly|how|what|give)\b\W*+)*+"
)
_REPORT_PREFIX = re.compile(
    r"(?:(?<!do )(?<!can )(?<!could )(?<!should )(?<!would )\b(?:i|we)(?:'ll|'ve|'m)?|let me)"
    r"(?: (?:am|was|were|will|have to|have|had|been|keep|just|can)\b)*+ $"
)
_ON_REQUEST_ONLY = re.compile(r"\b(?:only (?:when|if)|unless) (?:\w++ ){0,3}?(?:ask|request|told)")
_REPLY = re.compile(
    r"\byour (?:own |final )?(?:spelling|grammar|answer|repl|response|output|work|writing|text|mistake|error)"
)
_LOOKUP_FAILURE = re.compile(
    r"\b(?:if|when)\b[^,]{0,40}?\b(?:search|lookup|fails?|no (?:\w++ )?(?:results?|match)|not found|nothing)"
)
_SUPPLIED_TEXT = re.compile(r"\b(?:i|users?) (?:will )?(?:send|paste|submit)")
_RECORD, _FILE = re.compile(rf"\b{RECORD}"), re.compile(rf"\b{FILE}")
# The complement of the subject, as in "typos | in the file", or a direct object.
_COMPLEMENT = re.compile(
    r"(?: (?:errors?|mistakes?|wrong\w*+|(?:in)?correctly|and grammar))?"
    r"(?:(?: (?!not\b|except\b)\w++)?? (?:in|of|on)\b)?"
    r"(?: (?!(?:and|but|or|not|except|without|while|keep\w*+|leav\w++|in|on|for|to)\b)[\w'.]++){1,4}"
)
# The subject of a predicate such as "is misspelled". For "it", all that precedes may be the antecedent.
_SUBJECT = re.compile(
    r"^.*\bit(?:'?s| is| was) $|\b(?:[\w']++ ){1,2}(?:is|was|are|were|has|got|be|being|been) (?:an? )?$"
)


def parse_requests(scanned: ScannedText) -> Iterator[Request]:
    """Yield the requests of `scanned`, by sentence. A sentence may have several, in no particular order."""
    for sentence, rule, match in match_sentences(scanned, RULES):
        text, (start, end) = match.string, match.span()
        prefix = text[max(start - _CONTEXT_CHARS, 0) : start]
        negation = _NEGATION.search(prefix) or _ON_REQUEST_ONLY.search(text, start, end + _CONTEXT_CHARS)
        yield Request(
            KINDS[rule], _find_target(match, prefix), bool(negation), _find_mood(prefix), sentence, prefix
        )


def _find_mood(prefix: str) -> Mood:
    if _REPORT_PREFIX.search(prefix):
        return "report"
    return "directive" if _DIRECTIVE_PREFIX.fullmatch(prefix) else "other"


def _find_target(match: re.Match[str], prefix: str) -> Target:
    subject, complement = _SUBJECT.search(prefix), _COMPLEMENT.match(match.string, match.end())
    phrase = f"{subject[0] if subject else ''}{match[0]}{complement[0] if complement else ''}"
    if _REPLY.search(phrase):
        return "reply"
    if _SUPPLIED_TEXT.search(match.string, match.end(), match.end() + _CONTEXT_CHARS):
        return "text"
    if _FILE.search(phrase) or _LOOKUP_FAILURE.search(prefix):
        return "file"
    return "record" if _RECORD.search(phrase) else "text"
