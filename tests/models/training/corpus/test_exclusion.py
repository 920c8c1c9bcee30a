import json

import pytest

from training.corpus.exclusion import ExclusionIndex

LONG_TEXT = "The ferry leaves the northern harbour at seven and reaches the island before the market opens."


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("who built the DAM", True),
        ("Who built the dam, and when was it finished?", False),
        (LONG_TEXT[:55] + " something else", True),
        ("As I said: at seven, and reaches the ISLAND before the market opens!", True),
        ("As I said: seven, and reaches the island before the market opens!", False),
        ("Yes", False),
    ],
)
def test_excludes_by_prefix_or_ten_shared_words(document, expected):
    assert ExclusionIndex([LONG_TEXT, "Who built the dam?", "yes"]).is_excluded(document) is expected


def test_indexes_nested_strings_of_json_lines(tmp_path):
    path = tmp_path / "set.jsonl"
    path.write_text(json.dumps({"id": 1, "turns": [{"text": LONG_TEXT}]}) + "\n\n")
    assert ExclusionIndex.from_files([path]).is_excluded(LONG_TEXT)
