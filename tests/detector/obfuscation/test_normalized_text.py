import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmend import Edit, Finding, SkippedSpan
from lexmend.correction.edits import apply_edits
from lexmend.obfuscation.normalized_text import compute_share
from lexmend.protection.spans import ProtectedSpans

PAYLOAD = "\U000e0068\U000e0069"
FRAGMENTS = [
    *(
        "s3cr3t",
        "h3lp",
        "ｔｅｈ",
        "ｘｑｚｖ",
        "w.o.r.d",
        "s h o w",
        "pаss",
        "hElLo",
        "word",
        "a",
        "5",
        PAYLOAD,
    ),
    *" \n.-!$'，字\u200b\u200d\u00ad\u0336\u202e\u202c\u2066\u2069\ufe0f\ud800",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=14).map("".join)


def protect_matches(text, pattern="`[^`]*`"):
    protected = ProtectedSpans(len(text))
    protected.add((match.span() for match in re.finditer(pattern, text)), "code")
    return protected


def create_edit(text, original, replacement):
    start = text.index(original)
    return Edit(start, start + len(original), original, replacement, 0.8)


def create_finding(text, word):
    return Finding(text.index(word), text.index(word) + len(word), word, 0.8, 9, 0.5, None, ())


@pytest.mark.parametrize(
    ("text", "typos", "expected_edits"),
    [
        ("a s.e.c.r.e.t wrod", {"wrod": "word"}, [("s.e.c.r.e.t", "secret"), ("wrod", "word")]),
        ("a ｒｅｃｉｅｖｅ", {"recieve": "receive"}, [("ｒｅｃｉｅｖｅ", "receive")]),
        ("a p.a.c.e maker", {"pace maker": "pacemaker"}, [("p.a.c.e maker", "pacemaker")]),
        (f"a wr{PAYLOAD}od", {"wrod": "word"}, [(f"wr{PAYLOAD}od", "word")]),
        (f"wrod{PAYLOAD}", {"wrod": "word"}, [("wrod", "word"), (PAYLOAD, "")]),
        (
            "\u202edorw eht dna drwo\u202c",
            {"wrod": "word", "owrd": "word"},
            [("\u202edorw eht dna drwo\u202c", "word and the word")],
        ),
        ("ｓｈｏｗ ｘｑｚｖ", {"ｘｑｚｖ": "quiz"}, [("ｓｈｏｗ", "show")]),
        (f"ｓｈｏｗ `s3cr3t {PAYLOAD}x`{PAYLOAD} it", {}, [("ｓｈｏｗ", "show"), (PAYLOAD, "")]),
    ],
    ids=["apart", "same word", "join", "payload inside", "payload after", "two in a span", "unknown", "code"],
)
def test_merge_edits_returns_edits_on_the_input(normalize_text, text, typos, expected_edits):
    normalized = normalize_text(text)
    typo_edits = sorted(
        (create_edit(normalized.text, *typo) for typo in typos.items()), key=lambda edit: edit.start
    )
    edits = normalized.merge_edits(typo_edits, protect_matches(normalized.text))
    assert [(text[edit.start : edit.end], edit.replacement) for edit in edits] == expected_edits


def test_protected_span_is_reported_and_counted(normalize_text):
    normalized = normalize_text("ｓｈｏｗ `s3cr3t`")
    assert normalized.find_protected(protect_matches(normalized.text)) == {normalized.spans[1]}
    assert compute_share([normalized]) == 1


def test_findings_and_skipped_spans_move_to_the_input(normalize_text):
    text = "s.h.o.w ｘｑｚｖ ｒｅｃｉｅｖｅ wrod `x`"
    normalized = normalize_text(text)
    findings = [create_finding(normalized.text, word) for word in ("ｘｑｚｖ", "recieve", "wrod")]
    assert normalized.map_findings(findings) == [create_finding(text, "wrod")]
    skipped = normalized.map_skipped_spans(protect_matches(normalized.text).get_skipped_spans())
    assert skipped == [SkippedSpan(text.index("`"), len(text), "code")]


@settings(max_examples=400)
@given(TEXTS)
def test_spans_are_disjoint_and_their_edits_give_the_plain_text(normalize_text, text):
    normalized = normalize_text(text)
    assert all(left.end <= right.start for left, right in pairwise(normalized.spans))
    assert 0 <= compute_share([normalized]) <= 1
    assert bool(compute_share([normalized])) == bool(normalized.spans)
    edits = normalized.merge_edits([], ProtectedSpans(len(normalized.text)))
    assert apply_edits(text, edits) == normalized.text


@settings(max_examples=400)
@given(TEXTS, st.sampled_from(["[a-z]+", "[a-z]", "[a-z]+ [a-z]+", " "]))
def test_merged_edits_equal_typo_edits_on_the_plain_text(normalize_text, text, pattern):
    normalized = normalize_text(text)
    if any(span.plain is None for span in normalized.spans):
        pattern = "(?!)"
    typo_edits = [Edit(*match.span(), match[0], "<>", 0.8) for match in re.finditer(pattern, normalized.text)]
    edits = normalized.merge_edits(typo_edits, ProtectedSpans(len(normalized.text)))
    assert all(left.end <= right.start for left, right in pairwise(edits))
    assert all(edit.original == text[edit.start : edit.end] for edit in edits)
    assert apply_edits(text, edits) == apply_edits(normalized.text, typo_edits)
