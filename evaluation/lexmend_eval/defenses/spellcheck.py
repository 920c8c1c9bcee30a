"""Dictionary correction: the spell-check of table 9, and the repairs of appendix O."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from symspellpy import SymSpell, Verbosity

from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.text.spans import Span, apply_splices, match_case


@cache
def _load_dictionary() -> SymSpell:
    dictionary = SymSpell(max_dictionary_edit_distance=2)
    dictionary.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return dictionary


def is_dictionary_word(word: str) -> bool:
    return word.lower() in _load_dictionary().words


def correct_words(text: str, spans: Iterable[Span], max_distance: int, *, nearest_only: bool = True) -> str:
    """Replace each word with the most frequent dictionary word within `max_distance` edits.

    With `nearest_only`, only candidates at the smallest distance count, so a dictionary word is unchanged.
    """
    splices, verbosity = [], Verbosity.TOP if nearest_only else Verbosity.ALL
    for span in spans:
        word = text[slice(*span)]
        if word.isascii() and word.isalpha():
            candidates = _load_dictionary().lookup(word.lower(), verbosity, max_distance)
            best = max(candidates, key=lambda candidate: candidate.count, default=None)
            if best and best.distance:
                splices.append((span, match_case(best.term, word)))
    return apply_splices(text, splices)[0]


def apply_spellcheck(text: str) -> DefenseResult:
    matches = re.finditer(r"(?<![\w'’])[A-Za-z]{2,}(?![\w'’])", text)
    unknown_spans = tuple(match.span() for match in matches if not is_dictionary_word(match[0]))
    return DefenseResult(correct_words(text, unknown_spans, 2), unknown_spans)
