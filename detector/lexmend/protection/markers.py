"""Decides whether a word in a position that marks a name or a literal is one.

"Pay X" marks a payee, but X may also be a mistyped "attention". The rules give the positions, and this
module rejects the words that are probably typos of what ordinarily stands there.
"""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.scanning import KeywordIndex, KeywordPattern, ScannedText, create_word_set
from lexmend.protection.spans import Span
from lexmend_models.keyboard import ADJACENT_KEYS

WORD = r"[^\W\d_][\w-]{1,40}+"
NEXT_WORD = rf"(?=(?P<literal>{WORD}))"
"""Captures the marked word without consuming it, so that it can be the next match's keyword."""

FUNCTION_WORDS = create_word_set(
    "about above after again against all already also always and another any anyone anything are around "
    "back because been before being below between both but can cant could didnt does doesnt dont down "
    "during each earlier else even every everybody everyone everything first for from had has hasnt have "
    "havent her here him his how however immediately in instead into is isnt it its just last later like "
    "many me might more most much must my myself never next not nothing now of off often on once only other "
    "our out over people please really several she should since some somebody someone something soon still "
    "such than thanks that the their them themselves then there these they this those though through times "
    "to today together tomorrow tonight too twice under until us using very was wasnt were what when where "
    "whether which while who whose why will with within without wont would yesterday you your yourself"
)
_MIN_COMMON_ZIPF = 4.4  # a dictionary word this common needs no protection
_MIN_NAME_ZIPF = 2.3  # the word list has many given names above this frequency, and few typos
_MAX_NAME_ZIPF = 5.3  # a more common word starts no name and no list of names
_MAX_SHORT_LENGTH = 5
_MIN_KEYING_ERROR_LENGTH, _MIN_INTENDED_ZIPF = 5, 4.0
_MAX_LIST_LENGTH = 10
_NEXT_ITEM = re.compile(rf"(?:,? (?:and|or|&) |, )(?P<literal>{WORD})")
_NEXT_ITEM_OR_WORD = re.compile(rf"(?:,? (?:and|or|&) |,? )(?P<literal>{WORD})")


class MarkerRule:
    """Protects the group `literal` of each match of `patterns`, and the items of a list that it starts.

    Args:
        ordinary_words: What may stand in that position besides function words; their typos are repaired.
        max_unlisted_length: A longer word that is rare or unlisted is taken for a typo.
        is_name: Whether the literal names a person, who is not called by a common word with a keying error.
        is_multiword: Whether the literal can go on after a space or a common word, as a full name does.
    """

    def __init__(
        self,
        patterns: Iterable[KeywordPattern],
        *,
        ordinary_words: str = "",
        max_unlisted_length: int | None = None,
        is_name: bool = False,
        is_multiword: bool = False,
    ) -> None:
        self._index = KeywordIndex(*patterns)
        self._ordinary_words = sorted(FUNCTION_WORDS | create_word_set(ordinary_words))
        self._max_unlisted_length = max_unlisted_length
        self._is_name, self._is_multiword = is_name, is_multiword

    def find_spans(self, scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
        for first in self._index.find_matches(scanned):
            continuation = _NEXT_ITEM_OR_WORD if self._is_multiword else _NEXT_ITEM
            match: re.Match[str] | None = first
            for _ in range(_MAX_LIST_LENGTH):
                if not match or (form := match["literal"]) in FUNCTION_WORDS:
                    break
                zipf = lexicon.get_zipf(form)
                if zipf < _MIN_COMMON_ZIPF or not lexicon.is_dictionary_word(form):
                    if self._is_probable_typo(form, zipf) or (
                        self._is_name and _has_keying_error(form, zipf, lexicon)
                    ):
                        break
                    yield match.span("literal")
                elif not self._may_start_name(scanned.text[slice(*match.span("literal"))], zipf):
                    break
                match = continuation.match(scanned.lowercase, match.end("literal"))

    def _may_start_name(self, common_word: str, zipf: float) -> bool:
        is_ordinary = zipf >= _MAX_NAME_ZIPF or common_word.lower() in self._ordinary_words
        return not is_ordinary and (self._is_multiword or common_word.istitle())

    def _is_probable_typo(self, form: str, zipf: float) -> bool:
        is_rare = zipf < _MIN_NAME_ZIPF
        if is_rare and self._max_unlisted_length and len(form) > self._max_unlisted_length:
            return True
        if len(form) == 2 and not self._is_multiword:
            return True
        # Most short names are one edit from a function word, so that alone proves nothing.
        may_be_name = not is_rare and len(form) <= _MAX_SHORT_LENGTH and not set(form).isdisjoint("aeiou")
        neighbors = process.extract(form, self._ordinary_words, scorer=OSA.distance, score_cutoff=1)
        return any(not may_be_name or sorted(word) == sorted(form) for word, _, _ in neighbors)


def _has_keying_error(form: str, zipf: float, lexicon: Lexicon) -> bool:
    """Return whether an unlisted `form` is one transposition or adjacent key from a common word."""
    if zipf or len(form) < _MIN_KEYING_ERROR_LENGTH:
        return False
    variants = [
        form[:index] + form[index + 1] + form[index] + form[index + 2 :] for index in range(len(form) - 1)
    ]
    variants += [
        form[:index] + key + form[index + 1 :]
        for index, letter in enumerate(form)
        for key in ADJACENT_KEYS.get(letter, "")
    ]
    return any(
        lexicon.get_zipf(word) >= _MIN_INTENDED_ZIPF and not lexicon.is_mainly_name(word) for word in variants
    )
