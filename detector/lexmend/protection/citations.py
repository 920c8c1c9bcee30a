"""Prose that repeats an unknown word of its own code or quotation refers to that word."""

import re

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.spans import ProtectedSpans, Span

_WORD = re.compile(r"[^\W_]{4,}+")


def find_cited_words(text: str, protected: ProtectedSpans, lexicon: Lexicon) -> list[Span]:
    forms = {
        word.lower()
        for span in protected.get_skipped_spans()
        for word in _WORD.findall(text, span.start, span.end)
    }
    cited = {form for form in forms if not lexicon.is_dictionary_word(form)}
    if not cited:
        return []
    return [
        word.span()
        for word in _WORD.finditer(text)
        if word[0].lower() in cited and not protected.overlaps(*word.span())
    ]
