from random import Random

import pytest

from lexmend_models.token_features import JOIN, UNKNOWN
from lexmend_models.tokenization import tokenize
from training.corpus.shards import mark_protected
from training.examples import label_tokens
from training.noise.draft import Typo
from training.noise.typist import Typist

TEXT = f"We would rather have a larger workshop than run {mark_protected('make everything')} in the garden."


@pytest.fixture(scope="module")
def noisy_samples(lexicon):
    typist = Typist(lexicon)
    assert typist.retype(TEXT, Random(7)) == typist.retype(TEXT, Random(7))
    return [typist.retype(TEXT, Random(seed)) for seed in range(3000)]


def test_a_typo_differs_from_what_was_intended_and_code_gets_none(noisy_samples):
    for text, typos in noisy_samples:
        assert "make everything" in text
        assert all(text[typo.start : typo.end].lower() != typo.intended for typo in typos)


def test_every_family_occurs_and_some_texts_have_no_typo(noisy_samples):
    pairs = {
        (text[typo.start : typo.end].lower(), typo.intended)
        for text, typos in noisy_samples
        for typo in typos
    }
    assert {("then", "than"), ("work shop", "workshop"), ("inthe", "in the"), ("teh", "the")} <= pairs
    assert 0.3 < sum(not typos for _, typos in noisy_samples) / len(noisy_samples) < 0.6


def test_labels_follow_the_tokens(lexicon):
    tokens = tokenize("teh work shop isopen", lexicon)
    typos = [Typo(0, 3, "the"), Typo(4, 13, "workshop"), Typo(14, 20, "is open")]
    assert label_tokens(tokens, typos) == {0: "the", 1: JOIN, 2: UNKNOWN, 3: "is open"}


def test_a_missing_apostrophe_in_the_corpus_is_not_labelled_as_a_typo(lexicon):
    typist = Typist(lexicon)
    labelled = {
        (text[typo.start : typo.end].lower(), typo.intended)
        for text, typos in (typist.retype("thats what we recieve", Random(seed)) for seed in range(20))
        for typo in typos
    }
    assert ("recieve", "receive") in labelled
    assert ("thats", "that") not in labelled
