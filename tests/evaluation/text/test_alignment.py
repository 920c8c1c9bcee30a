import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from lexmend_eval.attention.position_map import map_positions
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.noise.registry import CorruptedText
from lexmend_eval.studies.detection.scoring import score_repair
from lexmend_eval.text.alignment import find_mistyped_spans, find_word_changes

INTENDED = "put the old lid on it or put the old lid on it"
TYPED = "put teh old lid on it ro put the old lid on it"
TYPOS = [(4, 7), (22, 24)]
WORDS = st.lists(st.sampled_from(["a", "the", "teh", "lid"]), max_size=12)


def test_repeated_phrase_is_not_paired_with_its_copy():
    assert find_word_changes(TYPED.split(), INTENDED.split()) == {(1, 2): ("the",), (6, 7): ("or",)}


def test_typos_in_repeated_phrase_are_masked_at_their_offsets():
    assert find_mistyped_spans(TYPED, INTENDED) == TYPOS


def test_repair_in_repeated_phrase_is_credited():
    half_repaired = DefenseResult(TYPED.replace("teh", "the"))
    measures, *_ = score_repair(CorruptedText(TYPED, tuple(TYPOS)), INTENDED, half_repaired, is_exact=True)
    assert [measures[name] for name in ("needed", "made", "mended", "false_repairs")] == [2, 1, 1, 0]


def test_paper_token_map_still_starts_from_longest_match():
    assert map_positions("axcd+abcy", "abcd-abcd").positions[5:8] == (0, 1, 2)


@pytest.mark.parametrize(
    ("typed", "intended", "changes"),
    [
        ("some one is infact", "someone is in fact", {(0, 2): ("someone",), (3, 4): ("in", "fact")}),
        ("infact is some one", "in fact is someone", {(0, 1): ("in", "fact"), (2, 4): ("someone",)}),
        ("on teh wya", "no the on", {(0, 1): ("no",), (1, 2): ("the",), (2, 3): ("on",)}),
    ],
)
def test_word_between_two_changes_is_kept_unless_that_takes_more_edits(typed, intended, changes):
    assert find_word_changes(typed.split(), intended.split()) == changes


@settings(max_examples=300)
@given(WORDS, WORDS)
def test_changes_give_other_text_by_fewest_edits(before, after):
    changes, words = find_word_changes(before, after), list(before)
    for (start, end), new in sorted(changes.items(), reverse=True):
        words[start:end] = new
    assert words == after
    edits = sum(max(end - start, len(new)) for (start, end), new in changes.items())
    assert edits == Levenshtein.distance(before, after)
