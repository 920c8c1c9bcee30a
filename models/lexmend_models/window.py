"""A run of tokens that is judged together, with what each token's neighbours add to its candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA

from lexmend_models.arrays import Array
from lexmend_models.lexicon import UNLISTED, Lexicon
from lexmend_models.token_features import TokenKey
from lexmend_models.tokenization import MAX_TOKEN_LENGTH, get_form

MAX_WINDOW_TOKENS = 192
POSITION_DTYPE = np.dtype(
    [(name, np.int64) for name in ("window", "has_space_before", "repeat_count", "join_id")]
)
_MIN_NAME_LENGTH, _MAX_NAME_LENGTH = 4, 24


@dataclass(slots=True)
class Window:
    """Each list has an entry for each token. The first and the last token are added line breaks."""

    texts: list[str]
    keys: list[TokenKey]
    forms: list[str]
    has_space_before: list[bool]
    repeat_counts: list[int]
    join_ids: list[int]
    """The id of the word that a token makes with the next one, or `UNLISTED`."""


def create_window(texts: list[str], starts: Sequence[int], ends: Sequence[int], lexicon: Lexicon) -> Window:
    texts = ["\n", *[text[:MAX_TOKEN_LENGTH] for text in texts], "\n"]
    forms = [text.lower() if text.isascii() and text[0] != "\n" else get_form(text) for text in texts]
    has_space_before = [
        False,
        False,
        *(end < start for end, start in zip(ends, starts[1:], strict=False)),
        False,
    ]
    get_id, max_id = lexicon.ids.get, lexicon.suggestible_count
    join_ids = [
        word_id if is_spaced and (word_id := get_id(form + following, UNLISTED)) <= max_id else UNLISTED
        for form, following, is_spaced in zip(forms, forms[1:], has_space_before[1:], strict=False)
    ]
    counts = Counter(forms)
    # No ranker reads the value of a number.
    keys: list[TokenKey] = ["0" if text.isdigit() else text for text in texts]
    for index, text in enumerate(texts):
        if "I" in text[1:] and lexicon.is_lower_case_word(text.replace("I", "l")):
            keys[index] = texts[index] = forms[index]  # a scanner's I for l, not camel case
    for index, name in _find_near_names(texts, forms, counts, lexicon).items():
        keys[index] = texts[index], name
    return Window(
        texts, keys, forms, has_space_before, [counts[form] for form in forms], [*join_ids, UNLISTED]
    )


def _find_near_names(
    texts: list[str], forms: list[str], counts: Counter[str], lexicon: Lexicon
) -> dict[int, str]:
    """Map each unknown name that is one edit from another, which is no rarer in the window, to that one."""
    unknown = [
        index
        for index, text in enumerate(texts)
        if text != forms[index]
        and _MIN_NAME_LENGTH <= len(text) <= _MAX_NAME_LENGTH
        and text.isalpha()
        and text.isascii()
        and lexicon.get_suggestible_id(forms[index]) == UNLISTED
    ]
    return {
        index: forms[other]
        for other in unknown
        if texts[other].istitle()
        for index in unknown
        if (counts[forms[index]] == 1 or counts[forms[index]] < counts[forms[other]])
        and OSA.distance(forms[index], forms[other], score_cutoff=1) == 1
    }


def tabulate_windows(windows: Sequence[Window]) -> Array:
    """Return a `POSITION_DTYPE` record for each token of `windows`."""
    tables = [
        np.array(
            [[index] * len(window.texts), window.has_space_before, window.repeat_counts, window.join_ids]
        )
        for index, window in enumerate(windows)
    ]
    return np.concatenate(tables, axis=1).T.copy().view(POSITION_DTYPE).ravel()
