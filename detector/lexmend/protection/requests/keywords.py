"""Mistyped forms of the grammar's keywords. People who ask about spelling often misspell the request."""

from collections.abc import Iterator
from string import ascii_lowercase

from lexmend.protection.scanning import create_word_set

_KEYWORDS = (
    "check correct english errors essay grammar grammatical grammatically misspelled misspelling "
    "mistakes proofread proofreader proofreading punctuation sentence spellcheck spelled spelling typos"
)
# Words that are one edit from a keyword.
_DICTIONARY_WORDS = create_word_set(
    "corrects gramma grammars mistake mistaken mistaker misspellings proofreads proofreaders punctuations "
    "selling sentenced sentences sentience shelled shelling smelled smelling spalled spalling spellchecks "
    "speller spellings spieled spieling spilled spilling swelled swelling"
)
_MIN_FUZZY_LENGTH = 7  # a shorter keyword is one edit from too many words, so only transpositions count


def _generate_variants(keyword: str) -> Iterator[str]:
    for index in range(len(keyword) + 1):
        head, tail = keyword[:index], keyword[index:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        if len(keyword) >= _MIN_FUZZY_LENGTH:
            yield head + tail[1:]
            for letter in ascii_lowercase:
                yield head + letter + tail
                yield head + letter + tail[1:]


KEYWORDS_BY_VARIANT = {
    variant: keyword
    for keyword in _KEYWORDS.split()
    for variant in set(_generate_variants(keyword)) - _DICTIONARY_WORDS - create_word_set(_KEYWORDS)
}
VARIANTS = frozenset(KEYWORDS_BY_VARIANT)
