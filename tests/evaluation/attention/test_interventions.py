import pytest
import torch
from scipy.special import expit

from lexmend_eval.attention.interventions import INTERVENTIONS
from lexmend_eval.attention.position_map import map_positions, map_word_spans
from lexmend_eval.config import INTERVENTION_NAMES


@pytest.mark.parametrize(
    ("corrupted", "clean", "positions", "clamped"),
    [
        ("abc", "abc", (0, 1, 2), 0),
        ("axyzc", "abc", (0, 1, 1, 1, 2), 0),
        ("awxyzd", "abcd", (0, 1, 1, 2, 2, 3), 0),
        ("axd", "abcd", (0, 1, 3), 0),
        ("xabyc", "abc", (0, 0, 1, 1, 2), 2),
    ],
)
def test_position_map_and_coverage(corrupted, clean, positions, clamped):
    found = map_positions(corrupted, clean)
    assert (found.positions, found.coverage) == (positions, 1 - clamped / len(corrupted))


@pytest.mark.parametrize(
    ("text", "mark", "other", "words"),
    [
        ("the qiuck borwn fox", "borwn", "the quick brown fox", ["brown"]),
        ("the qiuck borwn fox", "borwn", "the quick borwn fox", ["borwn"]),
        ("the quickbrown fox", "quickbrown", "the quick brown fox", ["quick", "brown"]),
        ("the um, fox", "um, ", "the fox", []),
        ("小明右三个", "右", "小明有三个", ["有"]),
    ],
)
def test_hit_words_are_found_in_another_version(text, mark, other, words):
    start = text.index(mark)
    assert [
        other[slice(*span)] for span in map_word_spans(text, [(start, start + len(mark))], other)
    ] == words


def test_repeated_phrase_is_not_taken_for_its_copy():
    typed = "A. put teh old lid on it b. put the old lid on it"
    clean = "A. put the old lid on it B. put the old lid on it"
    assert map_word_spans(typed, [(7, 10)], clean) == [(7, 10)]


@pytest.mark.parametrize("mark", [(2, 6), (7, 11)])
def test_inserted_duplicate_word_has_no_clean_counterpart(mark):
    assert map_word_spans("I like like tea", [mark], "I like tea", is_clean=True) == []


def test_hit_tokens_are_those_of_hit_words(create_pair):
    pair = create_pair("llama")
    decoded = [
        pair.backend.tokenizer.decode([prompt.ids[index] for index in prompt.corrupted_token_indices])
        for prompt in (pair.corrupted, pair.clean)
    ]
    assert decoded == [" musuem form teh", " museum from the"]


def test_sink_is_never_hit_token(create_pair):
    pair = create_pair("gpt2", typed="Teh museum", clean="The museum")  # no template, so the text comes first
    assert (pair.corrupted.corrupted_token_indices[0], pair.clean.corrupted_token_indices) == (1, [])


def test_options_name_every_intervention():
    assert tuple(INTERVENTIONS) == INTERVENTION_NAMES


@pytest.mark.parametrize("name", ["embedding", "attention", "content", "both"])
def test_intervention_on_clean_prompt_is_identity(name, create_pair):
    pair = create_pair("llama", typed="Who wrote it?", clean="Who wrote it?")
    assert INTERVENTIONS[name](pair) == pair.clean.request


def test_content_keeps_corrupted_length_and_has_only_clean_tokens(create_pair):
    pair = create_pair("llama")
    ids = INTERVENTIONS["content"](pair).token_ids
    assert len(ids) == len(pair.corrupted.ids) > len(pair.clean.ids)
    assert set(ids) <= set(pair.clean.ids)
    assert INTERVENTIONS["both"](pair).token_ids == ids
    assert not INTERVENTIONS["attention"](pair).token_ids


def test_embedding_is_replaced_only_by_similar_one_nearby(create_pair, monkeypatch):
    pair = create_pair("llama", typed="The museum clsoes", clean="The museum closes")
    given, clean = pair.corrupted.ids, pair.clean.ids
    index = next(index for index, token in enumerate(given) if token not in clean)
    table = torch.eye(len(pair.backend.tokenizer))
    table[given[index], clean[index]] = 0.5
    monkeypatch.setattr(pair.backend, "get_embeddings", lambda ids: table[list(ids)])
    assert INTERVENTIONS["embedding"](pair).token_ids == (*given[:index], clean[index], *given[index + 1 :])


def test_embeddings_after_many_fragments_are_unchanged(create_pair, monkeypatch):
    pair = create_pair("llama", typed="Teh msuuem clsoes on weekdays", clean="The museum closes on weekdays")
    monkeypatch.setattr(pair.backend, "get_embeddings", lambda ids: torch.ones(len(ids), 2))
    assert len(pair.corrupted.ids) > len(pair.clean.ids) + 5
    assert INTERVENTIONS["embedding"](pair).token_ids[-4:] == pair.corrupted.ids[-4:]


@pytest.fixture
def outlier_pair(create_pair, monkeypatch):
    """A pair in which only the first token of "musuem" has an outlying hidden state."""
    pair = create_pair("llama")
    states = torch.ones(len(pair.corrupted.ids), 4)
    states[pair.corrupted.corrupted_token_indices[0]] = 9
    monkeypatch.setattr(pair.backend, "compute_middle_states", lambda ids: states)
    return pair, pair.corrupted.corrupted_token_indices[0]


def test_suppression_grows_with_lambda_and_spares_template(outlier_pair):
    pair, outlier = outlier_pair
    mild, strong = (INTERVENTIONS[f"standardized-{strength}"](pair).key_bias for strength in (0.5, 0.9))
    assert strong[outlier] < mild[outlier] < 0
    assert [index for index, bias in enumerate(strong) if bias < 0] == [outlier]
    assert strong[0] == strong[-1] == 0


def test_literal_suppression_scales_every_token_by_its_raw_distance(outlier_pair):
    pair, outlier = outlier_pair
    token_count = len(pair.corrupted.ids)
    scale = INTERVENTIONS["suppress-0.5"](pair).key_scale
    # The outlier differs by 8 in each of 4 dimensions, which is a distance of 16 from the other tokens.
    assert scale[outlier] == pytest.approx(expit(-0.5 * 16 * (1 - 1 / token_count)), rel=0.01)
    assert scale[0] == scale[-1] == pytest.approx(expit(-0.5 * 16 / token_count), rel=0.01)


def test_calibration_and_restoration_act_on_outlier_alone(outlier_pair):
    pair, outlier = outlier_pair
    assert [index for index, bias in enumerate(INTERVENTIONS["calibration"](pair).key_bias) if bias] == [
        outlier
    ]
    assert INTERVENTIONS["restoration"](pair).prompt == pair.corrupted.request.prompt.replace(
        "musuem", "museum"
    )
