import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexmend_models.artifact import ASSETS
from lexmend_models.edit_scorer import EditScorer
from lexmend_models.foreign_words import LANGUAGES, ForeignWords
from lexmend_models.token_features import FIRST_WORD_SLOT, SLOT_FEATURE_SIZES, SPLIT, TOKEN_FEATURE_SIZES

tokens = st.text("aehilnorstT'3;", min_size=1, max_size=30) | st.text(min_size=1, max_size=5)


def list_candidates(featurizer, token):
    word_ids = featurizer.featurize([token])["word_ids"][0, FIRST_WORD_SLOT:]
    return [featurizer.lexicon.words[word_id] for word_id in word_ids if word_id]


@pytest.mark.parametrize(
    "typed", ["hosue", "wether", "internatoinal", "xcomputer", "abuot", "strngth", "hte"]
)
def test_the_index_finds_the_common_words_that_a_full_search_finds(featurizer, lexicon, typed):
    expected = process.extract(typed, lexicon.words[1:5000], scorer=OSA.distance, score_cutoff=1, limit=None)
    assert expected
    assert {word for word, *_ in expected} <= set(list_candidates(featurizer, typed))


@pytest.mark.parametrize(
    ("typed", "intended"),
    [("skool", "school"), ("fotograph", "photograph"), ("right", "write"), ("w0rd", "word")],
)
def test_words_are_found_by_sound_and_by_key(featurizer, typed, intended):
    assert intended in list_candidates(featurizer, typed)


@pytest.mark.parametrize(("typed", "expected"), [("onthe", "on the"), ("withbthe", "with the")])
def test_a_split_is_the_likeliest_two_words(featurizer, lexicon, typed, expected):
    [record] = featurizer.featurize([typed])
    assert f"{lexicon.words[record['word_ids'][SPLIT]]} {lexicon.words[record['second_word_id']]}" == expected


@pytest.mark.parametrize("form", ["recieve", "doesnt", "thats", "alot", "definately", "sooo"])
def test_a_misspelling_is_listed_but_never_suggested(lexicon, form):
    assert lexicon.get_zipf(form) > 2
    assert not lexicon.is_dictionary_word(form)
    assert not lexicon.get_suggestible_id(form)


@pytest.mark.parametrize("word", ["neighbor", "neighbour", "theater", "theatre", "traveled", "monetise"])
def test_every_regional_spelling_is_a_dictionary_word(lexicon, word):
    assert lexicon.is_dictionary_word(word)


@settings(max_examples=60)
@given(st.lists(tokens, min_size=1, max_size=40))
def test_a_token_scores_the_same_alone_and_in_any_batch(featurizer, keys):
    scorer = EditScorer(ASSETS)
    records = featurizer.featurize(keys)
    assert (records["features"] < TOKEN_FEATURE_SIZES).all()
    assert (records["slot_features"] < np.array(SLOT_FEATURE_SIZES)).all()
    alone = scorer.score_tokens(featurizer.featurize(keys[-1:]))
    assert scorer.score_tokens(records)[-1:].tobytes() == alone.tobytes()


def test_foreign_words_belong_to_their_language(index_directory):
    german, nonsense = ForeignWords(index_directory).get_zipfs(["vielleicht", "qzxqzx"])
    assert LANGUAGES[german.argmax()] == "de"
    assert not nonsense.any()
