from pathlib import Path

import pytest

from lexmend import DEFAULT_TOKENIZER
from lexmend_eval.defenses.paper.signals import SignalExtractor
from lexmend_eval.errors import BenchError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def extractor():
    return SignalExtractor(DEFAULT_TOKENIZER)


@pytest.mark.parametrize("signal", ["rarity", "fragmentation", "surprisal"])
def test_signal_is_higher_for_typo_than_for_intended_word(extractor, signal):
    intended, mistyped = (
        extractor.compute_signals(f"She could not solve the {word} in time.")[5]
        for word in ("problem", "porblem")
    )
    assert getattr(mistyped, signal) > 1.5 * getattr(intended, signal)


def test_surprisal_depends_on_context(extractor):
    correct, wrong = (
        extractor.compute_signals(text)[3]
        for text in ("Please sign this form and return it.", "The train comes form Paris every day.")
    )
    assert correct.rarity == wrong.rarity
    assert wrong.surprisal > correct.surprisal + 3


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("", []),
        ("Ann's well-known dog isn’t 12.", ["Ann", "well", "known", "dog", "isn’t", "12"]),
        ("a <mask> \ud800 b", ["a", "mask", "b"]),
        ("𐌰𐌱𐌲 " * 50, ["𐌰𐌱𐌲"] * 50),  # exceeds the model's 512 tokens
    ],
    ids=["empty", "punctuation", "special", "long"],
)
def test_every_word_gets_signals_at_its_offsets(extractor, text, expected_words):
    assert [text[word.start : word.end] for word in extractor.compute_signals(text)] == expected_words


def test_target_tokenizer_file_equals_its_model_directory(tiny_model):
    directory = tiny_model("llama")
    from_file = SignalExtractor(str(Path(directory) / "tokenizer.json"))
    assert from_file.get_identity() == SignalExtractor(directory).get_identity()


def test_missing_tokenizer_file_raises_bench_error(tmp_path):
    with pytest.raises(BenchError, match=r"missing\.json"):
        SignalExtractor(str(tmp_path / "missing.json"))
