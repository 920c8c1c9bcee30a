import json
import lzma

import pytest

from training.corpus.shards import write_shards
from training.word_lists import build, frequencies
from training.word_lists.__main__ import main

SCOWL_FILES = {
    "english-words.10": "a the of cell sell tire good receive",
    "english-upper.50": "Paris Paris's",
    "american-words.10": "color",
    "american-proper-names.50": "Missoula",
    "british-words.10": "colour",
    "variant_3-words.10": "kolor",
}
REPOSITORIES = {
    "codespell-project/codespell": {
        "data/dictionary.txt": "recieve->receive\nalot->a lot, allot,\ndont->don't\n"
    },
    "crate-ci/typos": {"typos-dict/assets/words.csv": "recieve,receive\n"},
    "client9/misspell": {"words.go": '"Teh", "The",\nDictAmerican\n"colour", "color",\n'},
    "EducationalTestingService/TOEFL-Spell": {"Annotations.tsv": "Misspelling\tCorrection\ngoood\tgood\n"},
    "cmusphinx/cmudict": {"cmudict.dict": "cell S EH1 L\nsell S EH1 L # comment\nsell(2) S AH1 L\n"},
}
ZIPFS = {"en": dict.fromkeys(("a", "cell", "of", "sell", "the"), 5.0), "de": {"und": 7.0, "the": 4.0}}


@pytest.fixture
def arguments(create_repository, repositories_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(frequencies, "_load_zipfs", lambda language, wordlist: ZIPFS.get(language, {}))
    monkeypatch.setattr(build, "load_published_pairs", lambda: {("of", "the"): 6.9, ("of", "teh"): 3.0})
    for repository, files in REPOSITORIES.items():
        create_repository(repository, files)
    for name in ("scowl", "corpus"):
        (tmp_path / name).mkdir()
    for name, words in SCOWL_FILES.items():
        (tmp_path / "scowl" / name).write_text(words.replace(" ", "\n"))
    for name in {*build.TERM_SOURCES, *build.PAIR_SOURCES}:
        write_shards(tmp_path / "corpus", name, ["A cell, good \x02hidden\x03 (ixekizumab)."] * 2)
    options = [f"--{name}={tmp_path / name}" for name in ("scowl", "corpus", "out")]
    return [f"--repositories={repositories_directory}", *options]


def read_rows(path):
    return lzma.decompress(path.read_bytes()).decode().replace("\t", " ").split("\n")


def test_command_writes_every_list(arguments, tmp_path):
    main(arguments)
    output_directory = tmp_path / "out"
    assert read_rows(output_directory / "lexicon.tsv.xz") == [
        "a 50 1 0 0 1",
        "cell 50 1 0 0 1",
        "color 0 1 0 1 1",
        "colour 0 1 0 1 1",
        "good 20 1 0 0 1",
        "ixekizumab 20 4 0 0 1",
        "missoula 0 0 2 0 1",
        "of 50 1 0 0 1",
        "paris 0 0 2 0 1",
        "receive 0 1 0 0 1",
        "sell 50 1 0 0 1",
        "the 50 1 0 0 1",
        "tire 0 1 0 0 1",
    ]
    assert read_rows(output_directory / "confusions.tsv.xz") == ["cell sell", "sell cell"]
    assert read_rows(output_directory / "foreign.tsv.xz") == ["und 70"]
    assert read_rows(output_directory / "pairs.tsv.xz") == ["a cell 84", "of the 69"]
    assert read_rows(output_directory / "misspellings.tsv.xz") == [
        "alot allot 0 1",
        "goood good 1 3",
        "recieve receive 0 2",
        "teh the 0 1",
    ]
    assert json.loads((output_directory / "homophones.json").read_text())["cell"] == ["sell"]
    assert json.loads((output_directory / "sound_alikes.json").read_text()) == {}


def test_cached_counts_give_the_same_lexicon(arguments, tmp_path):
    main(arguments)
    expected = (tmp_path / "out/lexicon.tsv.xz").read_bytes()
    main(arguments)
    assert (tmp_path / "out/lexicon.tsv.xz").read_bytes() == expected


def test_command_reports_a_missing_source(arguments, tmp_path):
    (tmp_path / "corpus/medical-00.bz2").unlink()
    with pytest.raises(SystemExit, match="lacks source medical"):
        main(arguments)
