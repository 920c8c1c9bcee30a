import pytest

from lexmend.correction.prediction import Prediction
from lexmend.correction.risks import requires_strict_threshold


@pytest.mark.parametrize(
    ("typed", "intended", "nearby_forms", "nearby_rare_count", "expected"),
    [
        ("dairy", "diary", ["a", "diary"], 0, True),
        ("dairy", "diary", ["a", "page"], 0, False),
        ("form", "from", ["a", "from"], 0, False),
        ("lade", "made", [], 2, True),
        ("lade", "made", [], 1, False),
        ("then", "than", [], 2, False),
        ("lets", "gets", [], 0, True),
        ("semiflexed", "semiflexes", [], 0, True),
        ("shiplist", "shipmates", [], 0, True),
        ("transfered", "transferred", [], 0, False),
        ("overeveryone", "over everyone", [], 0, False),
    ],
)
def test_requires_strict_threshold(lexicon, typed, intended, nearby_forms, nearby_rare_count, expected):
    context = False, nearby_forms, nearby_rare_count
    prediction = Prediction(0, len(typed), typed, 0.9, [(intended, 0.9)], None, *context)
    assert requires_strict_threshold(prediction, lexicon) == expected
