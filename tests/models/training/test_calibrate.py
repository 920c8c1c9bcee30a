import json

import numpy as np
import pytest

from lexmend import Edit
from training.calibrate import Outcome, fit_threshold, measure_gain, read_development_pairs


@pytest.mark.parametrize(("overconfidence", "expected"), [(0, 0.8), (1.5, 0.947)])
def test_the_threshold_is_where_edits_have_the_asked_precision(overconfidence, expected):
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(0, 5, 20_000)
    gains = np.where(rng.random(len(log_odds)) < 1 / (1 + np.exp(overconfidence - log_odds)), 1, -1)
    outcomes = [Outcome("", *row) for row in zip(1 / (1 + np.exp(-log_odds)), gains, strict=True)]
    assert fit_threshold(outcomes, precision=0.8) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (Edit(2, 5, "teh", "The", 1), 1),
        (Edit(2, 5, "teh", "ten", 1), 0),
        (Edit(6, 9, "end", "and", 1), -1),
    ],
)
def test_gain_is_positive_for_a_repair_and_negative_for_a_false_edit(edit, expected):
    assert measure_gain("I teh end", edit, "I the end.") == expected


def test_the_test_split_is_not_read(tmp_path):
    path = tmp_path / "typos.jsonl"
    path.write_text(
        "\n".join(json.dumps({"noisy": "x", "clean": clean}) for clean in "ad")
    )  # odd, even CRC-32
    assert read_development_pairs([path]) == [("x", "d")]
