"""Gives a replacement the letter case and the apostrophe of what was typed."""

from lexmend.correction.vocabulary import Vocabulary
from lexmend_models.lexicon import Lexicon
from lexmend_models.tokenization import Case, get_case

_MAX_ACRONYM_LENGTH = 5


def restore_case(original: str, form: str, vocabulary: Vocabulary, lexicon: Lexicon) -> str:
    spelling = vocabulary.get_spelling(form)
    if "’" in original:
        form = form.replace("'", "’")
    if original.isupper() and len(original) > 1:
        return form.upper()
    if original.islower() or original.replace("I", "l") == form:
        return form
    if spelling and not spelling.islower():
        return spelling
    first, space, second = form.partition(" ")
    is_name = second == "i" or lexicon.is_mainly_name(second)
    return first.capitalize() + space + (second.capitalize() if is_name else second)


def is_case_deliberate(original: str, form: str, is_among_capitals: bool) -> bool:
    """Return whether capitals mark an acronym or a name such as "iPhone", rather than the typo itself."""
    if original.isupper() and 1 < len(original) <= _MAX_ACRONYM_LENGTH:
        return not is_among_capitals
    if get_case(original.split(" ")[0]) not in (Case.SECOND_UPPER, Case.MIXED):
        return False
    typed = original.lower()
    is_transposed = original[2:] == typed[2:] and form == typed[1] + typed[0] + typed[2:]  # "tHe"
    is_shift_held = original[:2].isupper() and original[2:].islower() and len(original) > 3  # "TThe"
    return not (is_transposed or is_shift_held or original.replace("I", "l") == form)
