import pytest

from lexmend_eval.errors import BenchError
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import KINDS, Corpus
from tests.evaluation.support.files import write_jsonl


@pytest.fixture(scope="module")
def corpus():
    return Corpus(SpeedSettings())


def corpus_of(directory, *texts):
    return Corpus(
        SpeedSettings(texts=(write_jsonl(directory / "t.jsonl", ({"text": entry} for entry in texts)),))
    )


@pytest.mark.parametrize("kind", [*KINDS, "one line"])
def test_texts_have_size_asked_for_and_all_differ(corpus, kind):
    texts = corpus.create_texts().take_sized(kind, 10, 1000)
    assert {len(text.split()) for text in texts} == {10}
    assert len(set(texts)) == 1000


def test_shipped_texts_make_enough_prompts_of_about_50_words(corpus):
    prompts = corpus.create_texts().take_prompts("clean", 2000)
    assert len(set(prompts)) == 2000
    assert 45 <= sum(len(prompt.split()) for prompt in prompts) / 2000 <= 55


def test_endless_texts_have_no_break(corpus):
    [line], [word] = (corpus.create_texts().take_sized(kind, 1000, 1) for kind in ("one line", "one word"))
    assert line.replace(" ", "").isalnum()
    assert (word.isalpha(), len(word)) == (True, 6000)


def test_every_size_reads_same_words(corpus):
    tenths, [whole] = (
        corpus.create_texts().take_sized("noisy", 100, 10),
        corpus.create_texts().take_sized("noisy", 1000, 1),
    )
    assert " ".join(tenths).split() == whole.split()


def test_tenth_of_noisy_words_is_mistyped(tmp_path):
    sentence = "Seven tired sailors slowly rowed their small boat toward land."
    [text] = corpus_of(tmp_path, sentence).create_texts().take_sized("noisy", 1010, 1)
    assert sum(word not in sentence.split() for word in text.split()) == 101


@pytest.mark.parametrize("asking", ["Please proofread my letter.", "How many mistakes will she make?"])
def test_spelling_requests_are_excluded(tmp_path, asking):
    corpus = corpus_of(tmp_path, asking, "The ferry sails at noon.")
    assert asking not in corpus.create_texts().take_sized("clean", 100, 1)[0]


def test_too_few_texts_are_error_and_never_repeated(tmp_path):
    with pytest.raises(BenchError, match="too few"):
        corpus_of(tmp_path, "The ferry sails at noon.").create_texts().take_prompts("clean", 10)
