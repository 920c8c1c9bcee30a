"""Prompts of a completion endpoint, which may be a text to continue rather than a request."""

import re

from lexmend.protection.request_wording import is_request

_INFILL_MARKER = re.compile(r"<(?:PRE|SUF|MID|FILL_ME)>|<[|｜]?fim[_▁-]|\[(?:PREFIX|SUFFIX|MIDDLE)\]")
_SENTENCE_BREAK = re.compile(r"[.!?:](?= )|\n")
_PROMPT_ENDINGS = ("?", ":", "[/INST]", "|>", "|>assistant", "<start_of_turn>model")
_LAST_WORD = re.compile(r"(?<!\w)\w++\Z")
_MAX_EXAMINED_CHARS = 400


def has_infill_marker(prompt: str) -> bool:
    return _INFILL_MARKER.search(prompt) is not None


def is_continuation(prompt: str) -> bool:
    """Whether `prompt` neither hands the turn to the model nor starts or ends with a request."""
    if prompt.rstrip().endswith(_PROMPT_ENDINGS):
        return False
    first_sentence = _SENTENCE_BREAK.split(prompt[:_MAX_EXAMINED_CHARS].lstrip(), maxsplit=1)[0]
    last_sentence = _SENTENCE_BREAK.split(prompt[-_MAX_EXAMINED_CHARS:].rstrip())[-1]
    return not (is_request(first_sentence) or is_request(last_sentence))


def find_open_word_start(prompt: str) -> int:
    """Return the start of a last word that the model may be meant to complete, or else `len(prompt)`."""
    word = _LAST_WORD.search(prompt, max(len(prompt) - _MAX_EXAMINED_CHARS, 0))
    return word.start() if word else len(prompt)
