"""Splits a text into tokens: words, possessive endings, punctuation marks and line breaks."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

from lexmend_models.keyboard import ADJACENT_KEYS
from lexmend_models.lexicon import Lexicon

MAX_TOKEN_LENGTH = 40
"""The model reads no more of a token than this."""

_JOINING = "\u00ad\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u200b-\u200d\u2060\u20d0-\u20ff\ufe20-\ufe2f"
_WORD = rf"[^\W_]++(?:[{_JOINING}]++[^\W_]*+|['’](?![sS]\b)[^\W_]++)*+"
# The group makes `split` return the gaps and the tokens in turn.
_TOKEN = re.compile(rf"({_WORD}|(?<=[^\W_])['’][sS]\b|\S|\n(?:\s*\n)?)")
_PUNCTUATION_IN_WORD = re.compile(r"[,;\[](?:[A-Za-z]|(?<=[a-z][;\[]))")
_PUNCTUATION_TYPO = re.compile(
    r"(?<![^\s(])([A-Za-z]{0,20}+)([,;\[])([A-Za-z]{1,20}+|(?<!,)(?!\S))(?![\w\]])"
)
_MIN_INTENDED_ZIPF, _COMMON_ZIPF = 3.0, 4.0
_SURROGATE = re.compile("[\ud800-\udfff]")


class Case(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    SECOND_UPPER = 3
    """As in "tHe", which transposing a capital with the next letter gives."""
    MIXED = 4


@dataclass(frozen=True, slots=True)
class Tokens:
    texts: list[str]
    starts: list[int]
    ends: list[int]


def tokenize(text: str, lexicon: Lexicon) -> Tokens:
    """Split `text`. A punctuation key that was hit for a letter stays in its word, as in "exp;ain"."""
    masked = text
    if _PUNCTUATION_IN_WORD.search(text):
        masked = _PUNCTUATION_TYPO.sub(lambda match: _mask_punctuation_typo(match, lexicon), text)
    parts = _TOKEN.split(masked)
    offsets = list(accumulate(map(len, parts)))
    starts, ends = offsets[:-1:2], offsets[1::2]
    texts = (
        parts[1::2] if masked == text else [text[start:end] for start, end in zip(starts, ends, strict=True)]
    )
    return Tokens(texts, starts, ends)


def split_tokens(text: str) -> list[str]:
    """Return the tokens of a text that has no typos."""
    return _TOKEN.findall(text)


def split_words(text: str) -> list[str]:
    return re.findall(_WORD, text)


def get_form(token: str) -> str:
    """Return the token in lower case, with a straight apostrophe."""
    if token[0] == "\n":
        return "\n"
    form = token[:MAX_TOKEN_LENGTH].lower()
    return form if form.isascii() else _SURROGATE.sub("\ufffd", form.replace("’", "'"))


def get_case(token: str) -> Case:
    token = token[:MAX_TOKEN_LENGTH]
    if token == token.lower():
        return Case.LOWER
    if token == token.capitalize():
        return Case.TITLE
    if token.isupper():
        return Case.UPPER
    return Case.SECOND_UPPER if token == token[0].lower() + token[1:].capitalize() else Case.MIXED


def _mask_punctuation_typo(match: re.Match[str], lexicon: Lexicon) -> str:
    """Replace the mark by a letter if that makes a word of "i,portant", but not of "red,green"."""
    head, key, tail = match[1].lower(), match[2], match[3].lower()
    neighbors = [*ADJACENT_KEYS[key], *("'" if key == ";" and tail else "")]
    intended_zipf = max(lexicon.get_zipf(head + neighbor + tail) for neighbor in neighbors)
    are_words = (key == "," or not tail) and all(
        lexicon.get_zipf(part) >= _COMMON_ZIPF and (len(part) > 1 or part in "ai")
        for part in (head, tail)
        if part
    )
    are_words = are_words or (not tail and lexicon.is_lower_case_word(head))
    if intended_zipf < _MIN_INTENDED_ZIPF or are_words or len(match[0]) < 4:
        return match[0]
    return f"{match[1]}x{match[3]}"
