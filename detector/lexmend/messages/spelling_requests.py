"""Which later user turns a message's request about spelling covers. Those turns are only scored."""

import re
from typing import Literal

from lexmend.protection.requests.grammar import Request, parse_requests
from lexmend.protection.requests.phrases import PROSE_WORDS, RECORD, TEXT
from lexmend.protection.requests.rules import create_rule
from lexmend.protection.requests.sentences import match_sentences
from lexmend.protection.requests.topics import is_incidental, is_technical
from lexmend.protection.scanning import KeywordIndex, ScannedText, create_word_set

type RequestScope = Literal["conversation", "next_turn", "follow_up"]
"""All later turns; the next one and its follow-ups; or only follow-ups, such as "and this one?"."""

_MAX_FOCUSED_PROMPT_CHARS = 600  # a longer system prompt mentions many things besides its task
_MAX_FOLLOW_UP_WORDS = 3

_BACKWARD_REFERENCES = create_word_set("it that")
_NEGATIONS = create_word_set("don dont never not")
# In a system prompt, these describe the input or the assistant's style, and assign no task.
_TOLERANCE_WORDS = create_word_set("despite even expect ignore may might regardless tolerant tolerate")
_DESCRIPTION_WORDS = (
    _NEGATIONS
    | _TOLERANCE_WORDS
    | create_word_set(
        "always answer answers assume can charitably conventions could gracefully "
        "handle handles interpret need often replies reply respond responses "
        "understand use write your"
    )
)
_WRITING_WORDS = create_word_set(f"{PROSE_WORDS} english homework typing message email")
_ASSESSMENT_WORDS = create_word_set(
    "mistake mistakes errors corrections corrected incorrect marking grading accuracy phishing better"
)
_CLAUSE_START = r"^|(?<=[,;] )|(?:and|so|please|you|just) "
_ANAPHORIC_REQUESTS = KeywordIndex(
    create_rule("quiz test drill", r" me\b(?! (?:on|about) (?!it|that|them))", before=_CLAUSE_START),
    create_rule(
        "fix correct flag list mark point highlight", r" (?:them|those|these)\b", before=_CLAUSE_START
    ),
)
_INPUT = re.compile(rf"\b(?:{TEXT}|users?\b)")
# Before "spell check" as the name of a program's feature.
_FEATURE_PREFIX = re.compile(r"\b(?:disable|enable|turn off|turn on|does) $")
_OFFER = re.compile(
    r"\bi(?:'ll| will|'d be \w++ to) (?:\w++ ){0,2}$|\b(?:let'?s|ready|welcome|time for|paste|send)\b"
)
_QUIZ_QUESTIONS = KeywordIndex(
    create_rule("spelled spelt misspelled", before=r"^which (?:\w++ ){0,4}"),
    create_rule("unscramble", before="^"),
    create_rule(
        "spell spelling",
        rf"(?! out\b| (?:your|the) (?:\w++ )?{RECORD})"
        r"(?:$| [\"'*“]| (?:the|it|this|that|these|an?)\b| \S++$)",
        before=r"^\W{0,4}+|(?:you|please|now|try|try to|next|okay|ok),? |, ",
    ),
    create_rule("word", r"(?: is\b|$| to spell)", before=r"(?:your (?:\w++ )?|^(?:the )?(?:next|first) )"),
    create_rule(
        "spelling", before=r"(?:type|what is|what's|which is|choose|pick|give me) the (?:correct |right )?"
    ),
)
_FOLLOW_UP = re.compile(r"\W{0,8}+(?:and|or|also|next|another|(?:what|how) about|(?:now )?this one|same)\b")


def find_request_scope(scanned: ScannedText, role: str) -> RequestScope | None:
    """Return the scope of the request about spelling in `scanned`, which `role` wrote, if it has one."""
    if role == "assistant" and any(match_sentences(scanned, _QUIZ_QUESTIONS)):
        return "conversation"
    requests = list(parse_requests(scanned))
    if not requests and role in ("user", "assistant"):
        return None
    active = [request for request in requests if not request.is_negated]
    if role == "assistant":
        return "conversation" if any(map(_is_offer, active)) else None
    active = [request for request in active if request.target == "text"]
    if any(map(_is_proofreading_task, active)) or _has_anaphoric_request(scanned, requests):
        return "conversation"
    if role == "user":
        return _find_question_scope(scanned, active)
    return "conversation" if _implies_task(scanned, active) else None


def is_follow_up(text: str) -> bool:
    """Whether the user turn `text` is elliptical, and so repeats the previous question for another text."""
    word_count = len(text.split(maxsplit=_MAX_FOLLOW_UP_WORDS))
    return word_count <= _MAX_FOLLOW_UP_WORDS or bool(_FOLLOW_UP.match(text[:40].lower()))


def _find_question_scope(turn: ScannedText, requests: list[Request]) -> RequestScope | None:
    reviews = [request for request in requests if request.kind == "review"]
    if reviews and not is_technical(turn):
        # A request without a text announces one, unless "it" or "that" refers to an earlier turn.
        announces_text = reviews[0].sentence.is_whole_text and not turn.has_any(_BACKWARD_REFERENCES)
        return "next_turn" if announces_text else "follow_up"
    return "follow_up" if any(request.kind == "word" for request in requests) else None


def _is_proofreading_task(request: Request) -> bool:
    return (
        request.kind == "proofread"
        and request.mood != "report"
        and not _FEATURE_PREFIX.search(request.prefix)
    )


def _has_anaphoric_request(scanned: ScannedText, requests: list[Request]) -> bool:
    """Whether a request such as "fix them" or "quiz me" is in or just after a sentence about spelling."""
    boundaries = {
        offset
        for request in requests
        if request.kind == "mention"
        for offset in (request.sentence.start, request.sentence.end)
    }
    return bool(boundaries) and any(
        sentence.start in boundaries for sentence, _, _ in match_sentences(scanned, _ANAPHORIC_REQUESTS)
    )


def _implies_task(prompt: ScannedText, requests: list[Request]) -> bool:
    """Whether a system `prompt` is about the user's spelling, although no verb of `requests` says so."""
    if len(prompt.text) > _MAX_FOCUSED_PROMPT_CHARS:
        return False
    if _pairs_text_with_errors(prompt):
        return True
    for request in requests:
        sentence = request.sentence
        if request.kind == "review":
            is_task = not is_technical(prompt)
        elif request.kind == "copy":
            is_task = bool(_INPUT.search(sentence.body.text)) and not sentence.body.has_any(_NEGATIONS)
        else:
            is_task = not (is_incidental(sentence) or sentence.body.has_any(_DESCRIPTION_WORDS))
        if is_task:
            return True
    return False


def _pairs_text_with_errors(prompt: ScannedText) -> bool:
    return (
        prompt.has_any(_WRITING_WORDS)
        and prompt.has_any(_ASSESSMENT_WORDS)
        and not (prompt.has_any(_TOLERANCE_WORDS) or is_technical(prompt))
    )


def _is_offer(request: Request) -> bool:
    return request.kind == "proofread" and request.target != "file" and bool(_OFFER.search(request.prefix))
