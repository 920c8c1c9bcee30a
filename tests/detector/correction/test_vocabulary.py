import pytest

from lexmend.correction.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("form", "expected"),
    [("zorbb", "zorb"), ("plenarioo", "plenario"), ("kwak", None), ("model", None), ("zrbo", None)],
)
def test_the_nearest_word_is_near_and_unambiguous_in_any_layer(form, expected):
    vocabulary = Vocabulary(["Kwik", "Plenario"], base=Vocabulary(["Kwok", "Zorb", "model2"]))
    assert vocabulary.find_nearest(form) == expected


def test_a_vocabulary_word_wins_over_a_common_one_at_equal_distance(guard):
    text = "how do i apply for a brigt account"
    assert guard.repair(text, vocabulary=["Brigit"]).text == "how do i apply for a brigit account"
