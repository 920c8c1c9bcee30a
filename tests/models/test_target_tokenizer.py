import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from lexmend_models.errors import ModelUnavailableError
from lexmend_models.target_tokenizer import TargetTokenizer


@pytest.fixture
def tokenizer_path(tmp_path):
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "the": 1, "t": 2, "##e": 3, "##h": 4}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(length=16)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


def test_a_file_or_its_directory_gives_pieces_per_character(tokenizer_path, tmp_path):
    for name in (tokenizer_path, tokenizer_path.parent):
        tokenizer = TargetTokenizer(name, tmp_path / "cache")
        assert (tokenizer.compute_fragmentation("the"), tokenizer.compute_fragmentation("teh")) == (1 / 3, 1)


def test_a_file_saved_on_windows_reads_the_same(tokenizer_path, tmp_path):
    tokenizer_path.write_text(tokenizer_path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert TargetTokenizer(tokenizer_path, tmp_path).compute_fragmentation("teh") == 1


@pytest.mark.parametrize("name", ["missing.json", "notes.txt"])
def test_an_invalid_file_raises_with_its_path(tmp_path, name):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(ModelUnavailableError, match=name):
        TargetTokenizer(tmp_path / name, tmp_path)
