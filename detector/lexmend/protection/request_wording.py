"""Whether a sentence is worded as a question or an instruction."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexmend.protection.scanning import create_word_set

_QUESTION_WORDS = create_word_set("how what whats where which who why")
_READING_VERBS = create_word_set("classify describe explain summarise summarize translate")
# These also start commit messages, to-do items, commands and advice in error messages.
_AMBIGUOUS_OPENERS = create_word_set(
    "according add answer based calculate can compare convert could create draft find fix generate give "
    "given help list please pls rewrite show solve suggest tell using write"
)
_OPENERS = sorted(_QUESTION_WORDS | _READING_VERBS | _AMBIGUOUS_OPENERS)
_AUXILIARY = r"(?:am|are|can|cant|could|did|do|does|doesnt|is|isnt|should|was|were|will|wont|would)"
_FIRST_WORD = re.compile(
    r"[ \t]{0,80}+(?P<filler>(?:(?:and|but|now|ok|okay|so|thanks),?\ ){1,3}+)?(?P<word>[a-z]{2,20}+)"
    r"(?P<reference>\ (?:it|me|my|this|these|them|please|pls)\b)?",
    re.VERBOSE | re.IGNORECASE,
)
_VERB_FOLLOWS = re.compile(
    rf"(?:\ (?!to\b)\w++){{0,2}}?\ {_AUXILIARY}\b|['’]s\b|\ \w++(?:\ here)?$", re.VERBOSE
)
# A question without its mark: "can i ...", "..., is it ...", "any ideas".
_QUESTION_CLAUSE = re.compile(
    rf"""(?:^|[,.]\ )(?:
      {_AUXILIARY}\ (?:i|it|my|that|there|these|this|we)\b | (?:can|could)\ (?:you|u)\b
    | (?:how|what|when|why)\ {_AUXILIARY}\b | whats\b | any\ \w++$
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Unlike a prompt such as "Overwrite file?", a person's question starts like one, or has no capital.
_PERSONAL_QUESTION = re.compile(rf"^[a-z]|^(?i:{_AUXILIARY}|any|how|wh[a-z]++)\b|\b(?i:i|my)\b")
_PROGRAM_QUESTION = re.compile(r"\b(?:are|did|do|would) you\b", re.IGNORECASE)
_ATTEMPT = re.compile(r"i(?:['’]?ve| have)? (?:already|tried)\b", re.IGNORECASE)
# Output and documents have the first person too, but rarely in lower case.
_REMARK = re.compile(r"(?:i|i['’]?(?:m|ve)|my) [a-z]")
_FOLLOW_UP = re.compile(r"(?:keep|make|put|shorten|turn) (?:it|them|these|this)\b", re.IGNORECASE)
_MIN_FUZZY_LENGTH = 6  # a shorter word is one edit from too many others


def is_request(sentence: str) -> bool:
    if is_question(sentence) or _FOLLOW_UP.match(sentence):
        return True
    match = _FIRST_WORD.match(sentence)
    return bool(match and _find_openers(match["word"]))


def is_question(sentence: str) -> bool:
    sentence = sentence.rstrip()
    return sentence.endswith("?") or _has_question_wording(sentence)


def is_addressed_to_model(line: str, *, is_strict: bool) -> bool:
    """Whether `line`, which follows code or a program's output, is a person's words and not more of it.

    If `is_strict`, for a line that nothing else sets apart, few instructions and remarks qualify.
    """
    line = line.rstrip()
    if _has_question_wording(line) or (line.endswith("?") and _PERSONAL_QUESTION.search(line)):
        return not _PROGRAM_QUESTION.search(line)
    if _ATTEMPT.match(line) or (not is_strict and (_REMARK.match(line) or _FOLLOW_UP.match(line))):
        return True
    if not (match := _FIRST_WORD.match(line)) or not (openers := _find_openers(match["word"])):
        return False
    if is_strict:
        return bool(match["reference"]) and (match.end() == len(line) or bool(openers & _READING_VERBS))
    return bool(match["filler"] or match["reference"] or openers - _AMBIGUOUS_OPENERS)


def _has_question_wording(sentence: str) -> bool:
    if _QUESTION_CLAUSE.search(sentence):
        return True
    match = _FIRST_WORD.match(sentence)
    if not match or sentence.endswith(".") or not _VERB_FOLLOWS.match(sentence, match.end("word")):
        return False
    return not _QUESTION_WORDS.isdisjoint(_find_openers(match["word"]))


def _find_openers(word: str) -> set[str]:
    """Return the members of `_OPENERS` that `word` is, or is a typo of."""
    form = word.lower()
    return {
        opener
        for opener, _, _ in process.extract(form, _OPENERS, scorer=OSA.distance, score_cutoff=1)
        if sorted(opener) == sorted(form)
        or (len(opener) >= _MIN_FUZZY_LENGTH and not form.startswith(opener))
    }
