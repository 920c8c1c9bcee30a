"""Long texts, which are repaired section by section, and guards with an extended vocabulary."""

from itertools import pairwise

import pytest

from lexmend.messages.sections import MAX_UNDIVIDED_CHARS, split_sections

SENTENCE = "The ferry leaves the harbour at noon and returns before dark. "


@pytest.mark.parametrize(
    "text", ["", SENTENCE * 300, "word " * 3000, "x" * 20_000, "x" * 9000 + " y"], ids=len
)
def test_sections_cover_the_text_and_split_no_word(text):
    sections = list(split_sections(text))
    assert "".join(text[start:end] for start, end in sections) == text
    assert all(text[end - 1].isspace() for (_, end), _ in pairwise(sections))


def test_short_text_is_one_section():
    assert len(list(split_sections("a " * (MAX_UNDIVIDED_CHARS // 2)))) == 1


def test_long_text_is_repaired_in_steps_and_code_that_spans_sections_is_kept(guard):
    code = f"```\n{'Waht is teh capital of Peru?\n' * 200}```\n"
    prefix = SENTENCE * 100 + "\n" + code + SENTENCE * 100
    text = prefix + "What is teh capital of Peru?"
    assert len(list(guard.repair_stepwise(text))) > 4
    assert guard.repair(text).text == prefix + "What is the capital of Peru?"


def test_extended_guard_equals_a_call_vocabulary_and_leaves_the_original_unchanged(guard):
    text, fingerprint = "Waht is teh capital of Peru?", guard.fingerprint
    extended = guard.extend_vocabulary(["teh"])
    assert extended.repair(text) == guard.repair(text, vocabulary=["teh"]) != guard.repair(text)
    assert extended.fingerprint != fingerprint == guard.fingerprint
