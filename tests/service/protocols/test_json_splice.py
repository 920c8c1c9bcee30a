import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmend_service.errors import InvalidBodyError, PayloadTooLargeError
from lexmend_service.protocols.json_splice import MAX_DEPTH, MAX_VALUES, parse_json, splice
from tests.support.json_reference import (
    ESCAPES,
    Change,
    check_splice,
    find_strings,
    pair_offsets,
    parse_with_stdlib,
)

# Documents are drawn as text, so that they have what no serialiser writes: odd escapes, repeated keys.
SPACE = st.text(" \t\r\n", max_size=2)
CHARACTER = st.sampled_from([*ESCAPES, *"au d8[]{},:é中😀\ufeff"])
STRING = st.lists(CHARACTER, max_size=8).map(lambda characters: f'"{"".join(characters)}"')
KEY = st.sampled_from(['"a"', r'"\u0061"', '"b"', '""']) | STRING
SCALAR = st.sampled_from(["1.10", "1e400", "-0", "9007199254740993", "true", "null", "NaN"])


def add_whitespace(value):
    return st.tuples(SPACE, value, SPACE).map("".join)


def create_container_strategy(value):
    member = st.tuples(add_whitespace(KEY), add_whitespace(value)).map(":".join)
    return st.one_of(
        st.lists(add_whitespace(value), max_size=4).map(lambda items: f"[{','.join(items)}]"),
        st.lists(member, max_size=4).map(lambda members: f"{{{','.join(members)}}}"),
    )


DOCUMENT = add_whitespace(st.recursive(STRING | SCALAR, create_container_strategy, max_leaves=10))


@settings(max_examples=400)
@given(st.sampled_from(["", "\ufeff"]), DOCUMENT, st.data())
def test_parsing_and_splicing_agree_with_the_standard_parser(mark, document, data):
    body = (mark + document).encode()
    assert json.dumps(parse_json(body)) == json.dumps(parse_with_stdlib(body))
    changes = {
        path: pair_offsets(
            sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=4))),
            data.draw(st.sampled_from(["", "word", 'é"\\\n😀'])),
        )
        for path, text in find_strings(parse_json(body))
    }
    check_splice(body, changes)


def test_escapes_around_an_edit_keep_their_spelling():
    body = rb'{"a": "\u00E9\ud83d\ude00\/ t\u0065h \ud83d", "n": 1.10}'
    assert splice(body, {("a",): [Change(4, 7, "the")]}) == body.replace(rb"t\u0065h", b"the")


def test_of_a_repeated_key_the_last_is_edited():
    body = b'{"a": ["teh"], "a": ["teh"]}'
    assert splice(body, {("a", 0): [Change(0, 3, "the")]}) == b'{"a": ["teh"], "a": ["the"]}'


def test_depth_is_limited_exactly_and_brackets_in_strings_do_not_count():
    def nested(depth):
        return b"[" * depth + rb'"\\", "\"[[[{{{"' + b"]" * depth

    assert parse_json(nested(MAX_DEPTH))
    with pytest.raises(PayloadTooLargeError, match="200 levels"):
        parse_json(nested(MAX_DEPTH + 1))


def test_values_are_limited_and_commas_in_strings_do_not_count():
    assert len(parse_json(b"[" + b"0," * (MAX_VALUES - 1) + b"0]")) == MAX_VALUES
    assert len(parse_json(b'"' + b"," * 2 * MAX_VALUES + b'"')) == 2 * MAX_VALUES
    for item in (b"0,", b"[],", b'"","","",'):
        with pytest.raises(PayloadTooLargeError, match="JSON values"):
            parse_json(b"[" + item * MAX_VALUES + b"0]")


def test_very_long_integer_is_no_error():
    assert parse_json(b'{"a": "b", "seed": ' + b"9" * 10_000 + b"}")["a"] == "b"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"a": 1,}', "column 8"),
        (b'"\xff"', "byte 1"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_body_names_its_cause(body, cause):
    with pytest.raises(InvalidBodyError, match=cause):
        parse_json(body)
