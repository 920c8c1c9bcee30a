import pytest

from lexmend_eval.noise import human
from scripts.build_human_typos import read_training_typos


def test_table_shares_no_typo_with_training_lists():
    typos = {line.split()[1] for line in human.TYPOS_PATH.read_text().splitlines()}
    assert len(typos) > 500
    assert typos.isdisjoint(read_training_typos())


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("(Should,", ["(Shoiuld,"]),
        ("count", ["coiunt"]),
        ("with", ["withb"]),
        ("path", ["pathb"]),
        ("hat", []),
    ],
)
def test_word_gets_its_recorded_error_or_edit_in_same_context(word, expected, tmp_path, monkeypatch):
    (tmp_path / "typos.tsv").write_text("should\tshoiuld\nwith\twithb\n")
    monkeypatch.setattr(human, "TYPOS_PATH", tmp_path / "typos.tsv")
    monkeypatch.setattr(human, "_load_table", human._load_table.__wrapped__)
    assert [error for group in human.list_human_errors(word) for error in group] == expected
