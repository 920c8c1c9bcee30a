"""The operator's own words: never edited, and offered as repairs."""

from collections.abc import Iterable
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexmend_models.errors import SettingError
from lexmend_models.symbols import MAX_WORD_LENGTH
from lexmend_models.tokenization import get_form, split_words

_MIN_OFFERED_LENGTH, _MIN_LENGTH_FOR_TWO_EDITS = 3, 7


class Vocabulary:
    def __init__(self, entries: Iterable[str] = (), base: Vocabulary | None = None) -> None:
        """An entry of several words protects each of them. `base` is shared, not copied."""
        if isinstance(entries, str):
            raise SettingError(f"vocabulary must be a list of words, such as [{entries!r}], not one string")
        self._base = base or None
        self._spellings: dict[str, str] = {}
        for entry in entries:
            if not isinstance(entry, str):
                raise SettingError(f"vocabulary contains {entry!r}, which is not a string")
            self._spellings |= {get_form(word): word for word in split_words(entry)}

    def __bool__(self) -> bool:
        return bool(self._spellings or self._base)

    def __contains__(self, form: str) -> bool:
        return self.get_spelling(form) is not None

    @property
    def identity(self) -> list[list[tuple[str, str]]]:
        """A JSON-serializable value that is equal for vocabularies with the same effect."""
        return [sorted(self._spellings.items()), *(self._base.identity if self._base else [])]

    def get_spelling(self, form: str) -> str | None:
        """Return the word as the operator wrote it."""
        return self._spellings.get(form) or (self._base.get_spelling(form) if self._base else None)

    def find_nearest(self, form: str) -> str | None:
        """Return the one form that is nearest to `form`, within one edit, or two if `form` is long."""
        matches = sorted(self._find_near_forms(form, 1 + (len(form) >= _MIN_LENGTH_FOR_TWO_EDITS)))
        is_ambiguous = len(matches) > 1 and matches[0][0] == matches[1][0]
        return matches[0][1] if matches and not is_ambiguous else None

    def _find_near_forms(self, form: str, max_distance: int) -> set[tuple[int, str]]:
        found = process.extract(
            form, self._offered_forms, scorer=OSA.distance, score_cutoff=max_distance, limit=2
        )
        matches = {(int(distance), other) for other, distance, _ in found}
        return matches | self._base._find_near_forms(form, max_distance) if self._base else matches

    @cached_property
    def _offered_forms(self) -> list[str]:
        """No form with a digit is offered: "model" is not a typo of "model2"."""
        forms = (form for form in self._spellings if _MIN_OFFERED_LENGTH <= len(form) <= MAX_WORD_LENGTH)
        return [form for form in forms if form.isascii() and form.replace("'", "").isalpha()]
