from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.insertion import NEUTRAL_WORDS
from lexmend_eval.noise.registry import NOISES, corrupt_item
from lexmend_eval.noise.tables import KEY_NEIGHBOURS
from lexmend_eval.text.spans import apply_splices
from tests.evaluation.support.files import create_item

TEXT = "Tom had to buy 125 red pears for their shop,  and he sold 48 of them in one week.\nHow many remain?"
CHINESE = "妈妈买了3盒茶叶，一盒茶叶有6小包，一共买了多少小包茶叶？"
SUBSTITUTIONS = ["keyboard", "typoswap", "human", "ocr", "asr"]


def count_tokens(text):
    return sum(1 if word in {*TEXT.split(), *NEUTRAL_WORDS} else 3 for word in text.split())


def list_changes(noisy):
    return [
        (original, corrupted)
        for original, corrupted in zip(TEXT.split(), noisy.text.split(), strict=True)
        if original != corrupted
    ]


@pytest.mark.parametrize("noise", SUBSTITUTIONS)
@pytest.mark.parametrize(("rate", "hits"), [(0.01, 1), (0.1, 2), (0.3, 7)])
def test_mask_is_exactly_changed_words(noise, rate, hits):
    noisy = corrupt_item(create_item(TEXT), noise, rate, 42)
    assert [noisy.text[slice(*span)] for span in noisy.mask] == [
        corrupted for _, corrupted in list_changes(noisy)
    ]
    assert len(noisy.mask) == hits


def test_noise_is_same_in_every_release():
    noisy = corrupt_item(create_item("How many apples remain in the basket?"), "typoswap", 0.3, 42)
    assert noisy.text == "How many appels remain ni the basket?"


def test_seeds_differ():
    assert len({corrupt_item(create_item(TEXT), "keyboard", 0.3, seed).text for seed in (42, 43, 44)}) == 3


@pytest.mark.parametrize(
    ("key", "neighbours"), [("q", "wa"), ("g", "tyfhvb"), ("m", "jkn"), ("5", "46"), ("0", "9")]
)
def test_keys_touch_as_on_qwerty_keyboard(key, neighbours):
    assert set(KEY_NEIGHBOURS[key]) == set(neighbours)


def test_keyboard_changes_one_character_and_typoswap_none():
    for original, corrupted in list_changes(corrupt_item(create_item(TEXT), "keyboard", 1, 42)):
        [(intended, typed)] = [pair for pair in zip(original, corrupted, strict=True) if pair[0] != pair[1]]
        assert typed.lower() in KEY_NEIGHBOURS[intended.lower()]
        assert typed.isupper() == intended.isupper()
    assert all(
        sorted(original) == sorted(corrupted)
        for original, corrupted in list_changes(corrupt_item(create_item(TEXT), "typoswap", 1, 42))
    )


@pytest.mark.parametrize("noise", ["keyboard", "typoswap", "human", "ocr"])
def test_digits_are_hit_unless_spared(noise):
    hit, spared = (corrupt_item(create_item(TEXT), noise, 1, 42, letters_only=flag) for flag in (False, True))
    assert hit.numeral_hit
    assert not spared.numeral_hit
    assert {"125", "48"} <= set(spared.text.split())


def test_labels_are_never_hit():
    text, parts = "Goal: boil water\nQuestion: how", ((6, 16), (27, 30))
    noisy = corrupt_item(replace(create_item(text), corruptible_spans=parts), "keyboard", 1, 42)
    assert [word for word in noisy.text.split() if word in text.split()] == ["Goal:", "Question:"]


@pytest.mark.parametrize(("noise", "text"), [("filler", TEXT), ("padding", TEXT), ("zh-filler", CHINESE)])
def test_insertions_leave_every_word_whole(noise, text):
    noisy = corrupt_item(create_item(text), noise, 0.3, 42, count_tokens=count_tokens)
    assert noisy.mask
    assert apply_splices(noisy.text, [(span, "") for span in noisy.mask])[0] == text


def test_filler_goes_to_pauses_first():
    noisy = corrupt_item(create_item(TEXT), "filler", 0.15, 42)
    assert [noisy.text[end:].split()[0] for _, end in noisy.mask] == ["Tom", "and", "How"]


def test_padding_matches_length_of_keyboard_noise():
    keyboard, padded = (
        corrupt_item(create_item(TEXT), n, 0.3, 42, count_tokens=count_tokens)
        for n in ("keyboard", "padding")
    )
    assert count_tokens(padded.text) == count_tokens(keyboard.text) > count_tokens(TEXT)


def test_targeted_noise_hits_equally_many_words_on_each_side():
    item = create_item(TEXT, irrelevant_span=(TEXT.index("How"), len(TEXT)))
    outside, inside = (corrupt_item(item, f"typoswap-{side}", 0.3, 42) for side in ("relevant", "irrelevant"))
    assert len(outside.mask) == len(inside.mask) == 3
    assert outside.text.endswith("How many remain?")
    assert inside.text.startswith(TEXT[: TEXT.index("How")])


def test_chinese_noise_works_on_characters():
    keyboard, swapped = (
        corrupt_item(create_item(CHINESE), f"zh-{noise}", 0.2, 42) for noise in ("keyboard", "typoswap")
    )
    steps = [abs(ord(a) - ord(b)) for a, b in zip(CHINESE, keyboard.text, strict=True) if a != b]
    assert len(steps) == len(swapped.mask) == 5
    assert set(steps) <= {1, 2}
    assert all(swapped.text[start:end] == CHINESE[start:end][::-1] for start, end in swapped.mask)


def test_real_typing_gets_its_mask_by_alignment():
    noisy = corrupt_item(
        create_item("How many points in 2015?", typed="How many ooints in 2051?"), "typed", 0, 42
    )
    assert [noisy.text[slice(*span)] for span in noisy.mask] == ["ooints", "2051?"]
    assert noisy.numeral_hit


@pytest.mark.parametrize(("noise", "remedy"), [("typed", "'noisy' column"), ("typoswap-relevant", "gsm_ic")])
def test_noise_that_does_not_suit_task_says_so(noise, remedy):
    with pytest.raises(BenchError, match=remedy):
        corrupt_item(create_item(TEXT), noise, 0.1, 42)


@settings(max_examples=300)
@given(st.text("aAtoİK12$ ,\n妈买", max_size=30), st.sampled_from(sorted(NOISES)), st.floats(0.01, 1))
def test_any_text_takes_any_noise(text, noise, rate):
    noisy = corrupt_item(create_item(text, irrelevant_span=(0, 5)), noise, rate, 42, count_tokens=len)
    assert (noisy.text != text) == bool(noisy.mask)
    assert all(0 <= start < end <= len(noisy.text) for start, end in noisy.mask)
