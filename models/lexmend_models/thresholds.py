"""The thresholds that turn probabilities into edits, by class of word."""

from dataclasses import dataclass
from typing import Literal

from lexmend_models.lexicon import Lexicon
from lexmend_models.tokenization import get_form

DEFAULT_MIN_CONFIDENCE = 0.5
"""The `min_confidence` for which the thresholds are calibrated."""

type WordClass = Literal["unknown_word", "dictionary_word", "name"]


@dataclass(frozen=True, slots=True)
class Thresholds:
    """For each `WordClass`, the least probability of a typo at which a word is edited."""

    unknown_word: float
    dictionary_word: float
    name: float
    uncertainty: float
    """The language model reads a word that the first stage keeps if a candidate has this probability."""


def classify_word(text: str, lexicon: Lexicon) -> WordClass:
    """Classify the typed `text`, which is two words where a space is misplaced."""
    if all(lexicon.is_lower_case_word(get_form(word)) for word in text.split()):
        return "dictionary_word"
    return "unknown_word" if text[0].islower() else "name"
