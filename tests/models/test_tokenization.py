import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmend_models.tokenization import Case, get_case, get_form, tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann's dog doesn’t bark.", ["Ann", "'s", "dog", "doesn’t", "bark", "."]),
        ("one\r\n\r\n two", ["one", "\n\r\n", "two"]),
        ("a prob;em or an a[ple", ["a", "prob;em", "or", "an", "a[ple"]),
        ("every ,orning", ["every", ",orning"]),
        ("red,green and x[i]", ["red", ",", "green", "and", "x", "[", "i", "]"]),
        ("yes ,and no", ["yes", ",", "and", "no"]),
        ("co\u00adop cafe\u0301", ["co\u00adop", "cafe\u0301"]),
    ],
)
def test_tokens(lexicon, text, expected):
    assert tokenize(text, lexicon).texts == expected


@given(st.text(st.sampled_from("ab s'’,;[\n1_") | st.characters(exclude_categories=())))
def test_tokens_cover_all_but_white_space_in_order(lexicon, text):
    tokens = tokenize(text, lexicon)
    assert [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)] == tokens.texts
    assert "".join("".join(tokens.texts).split()) == "".join(text.split())
    assert all(get_form(token).encode() for token in tokens.texts)


def test_cases():
    assert [get_case(token) for token in ("the", "The", "THE", "tHe", "ThE")] == list(Case)
