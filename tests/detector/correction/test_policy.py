import pytest

from lexmend.correction.letter_case import is_case_deliberate, restore_case
from lexmend.correction.policy import changes_digit, flips_meaning, is_editable
from lexmend.correction.vocabulary import Vocabulary


@pytest.mark.parametrize("form", ["mp3", "10kg", "b2b2c", "forty", "x", "café", "'s"])
def test_numbers_codes_and_single_letters_are_not_editable(form):
    assert not is_editable(form)


def test_a_digit_may_only_be_read_as_one_letter():
    assert not changes_digit("w0rd", "word")
    assert all(changes_digit(*pair) for pair in [("wo4rd", "word"), ("b2b", "bob"), ("go2work", "go work")])


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("not now", True),
        ("hypotonic hypertonic", True),
        ("typical atypical", True),
        ("unclear clear", True),
        ("vailable available", False),
        ("then than", False),
    ],
)
def test_opposites_flip_the_meaning(lexicon, pair, expected):
    assert flips_meaning(*pair.split(), lexicon) is expected


@pytest.mark.parametrize(
    ("original", "form", "expected"),
    [
        ("hTe", "the", "The"),
        ("TEH", "the", "THE"),
        ("dosn’t", "doesn't", "doesn’t"),
        ("Zentirq", "zentriq", "ZentriQ"),
        ("Newyork", "new york", "New York"),
        ("Inthe", "in the", "In the"),
    ],
)
def test_a_replacement_takes_the_case_that_was_typed(lexicon, original, form, expected):
    assert restore_case(original, form, Vocabulary(["ZentriQ"]), lexicon) == expected


def test_capitals_mark_a_name_unless_they_are_the_typo_or_the_text_is_upper_case():
    assert is_case_deliberate("iPone", "iphone", is_among_capitals=False)
    assert is_case_deliberate("TEH", "the", is_among_capitals=False)
    assert not is_case_deliberate("TEH", "the", is_among_capitals=True)
    assert not is_case_deliberate("hTe", "the", is_among_capitals=False)
