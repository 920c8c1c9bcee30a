"""Misspellings and keying errors that people made. NOTICE.md has the sources of the table."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from rapidfuzz.distance import Postfix, Prefix

from lexmend_eval.noise.substitution import Variants, list_keyboard_errors
from lexmend_eval.text.spans import has_digit, match_case

TYPOS_PATH = Path(__file__).with_name("human_typos.tsv")
"""One `intended<TAB>typed` pair on each line, in lower case."""


def list_human_errors(word: str) -> Variants:
    """Return the recorded errors of `word`; if it has none, the recorded edits whose context occurs in it.

    The table has no numerals, so a word with a digit gets a keyboard error.
    """
    if has_digit(word):
        return list_keyboard_errors(word)
    match = re.fullmatch(r"(\W*)([A-Za-z]{2,})(\W*)", word)
    if match is None:
        return []
    prefix, letters, suffix = match.groups()
    errors_by_word, edits = _load_table()
    padded = f"^{letters.lower()}$"
    errors = errors_by_word.get(letters.lower()) or [
        (padded[:start] + replacement + padded[end:]).strip("^$")
        for start in range(len(padded))
        for end in range(start + 2, len(padded) + 1)
        for replacement in edits.get(padded[start:end], ())
    ]
    return [[prefix + match_case(error, letters) + suffix for error in errors]] if errors else []


@cache
def _load_table() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return the errors by word, and the edits with one character of context on each side."""
    errors_by_word, edits = defaultdict(list), defaultdict(list)
    for intended, typed in map(str.split, TYPOS_PATH.read_text(encoding="utf-8").splitlines()):
        errors_by_word[intended].append(typed)
        start = Prefix.similarity(intended, typed)
        suffix_length = Postfix.similarity(intended[start:], typed[start:])
        original, replacement = (
            f"^{word}$"[start : len(word) + 2 - suffix_length] for word in (intended, typed)
        )
        edits[original].append(replacement)
    return dict(errors_by_word), dict(edits)
