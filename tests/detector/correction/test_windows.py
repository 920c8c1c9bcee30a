import pytest

from lexmend.correction.windows import split_windows
from lexmend_models.window import MAX_WINDOW_TOKENS


@pytest.mark.parametrize("word_count", [0, 1, 191, 192, 193, 364, 365, 1000])
def test_each_token_is_decided_by_exactly_one_window(word_count):
    words = [f"w{index}" for index in range(word_count)]
    windows = list(split_windows(" ".join(words), lexicon=None))
    assert [window.texts[index - 1] for window in windows for index in window.scored_indices] == words
    assert all(len(window.texts) <= MAX_WINDOW_TOKENS for window in windows)
