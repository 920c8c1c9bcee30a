import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lexmend import Guard

WORDS = (
    "the a of is What please write letter Paris teh wiht Waht recieve becuase inthe differ ence PLAESE don't"
)
ODDITIES = [
    *("\ud83d", "\udc00", "👩🏽‍🍳", "e\u0301", "\u200b", "\u00ad", "İ", "ß", "\x00", "明天", "’s", "<mask>"),
    *("12", "3.5", "1,000", "5$0", "2nd", "10kg", "teh5", "`", '"', "$", "[", "]", "{", "}", "```", "'"),
    *("<doc>", "</doc>", "<query>", "</query>", "Output:", "Question:", "Context:"),
]
GAPS = [" "] * 8 + ["", "-", ". ", ", ", "\r\n", "\n\n", "\t", "\u00a0"]
pieces = st.one_of(*[st.sampled_from(WORDS.split())] * 4, st.sampled_from(ODDITIES), st.text(max_size=4))
prompts = st.lists(st.tuples(pieces, st.sampled_from(GAPS)).map("".join), max_size=25).map("".join)
anything = prompts | st.text(st.characters(exclude_categories=()))

SAMPLES = [
    "Waht is teh capital of Peru?",
    "I got a lettre form my bnak and I do nto undrestand it at all",
    "She solf 48 clips ib April and half as mant in May. How many did she sell altogethef?",
    "nothing is wrong with this one",
]


@pytest.fixture(scope="module")
def guard_with_protection():
    return Guard(vocabulary=["wiht", "Ence"], protect=[r"becu\w+", r"(?<=differ) "], effort="thorough")


@settings(max_examples=400)
@given(anything)
@example("")
@example("x" * 10_000 + " teh " + "ab" * 5_000)
@example("teh " + "明天来修水管，" * 400 + " teh wrold")
@example("teh " + "zq9;\ud83d😀😀😀 " * 400)
def test_edits_alone_turn_the_input_into_the_output(guard, text):
    result = guard.repair(text)
    rebuilt, limit = text, len(text)
    for edit in reversed(result.edits):
        assert edit.start < edit.end <= limit
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        rebuilt, limit = rebuilt[: edit.start] + edit.replacement + rebuilt[edit.end :], edit.start
    assert rebuilt == result.text
    assert 0 <= result.score <= 1
    assert all(text[finding.start : finding.end] == finding.word for finding in result.findings)
    assert {(e.start, e.end) for e in result.edits} <= {(f.start, f.end) for f in result.findings}
    edited_starts = {edit.start for edit in result.edits}
    assert all((finding.reason is None) == (finding.start in edited_starts) for finding in result.findings)
    bounds = [offset for span in result.skipped for offset in (span.start, span.end)]
    assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)])
    assert not any(
        span.start < edit.end and edit.start < span.end for span in result.skipped for edit in result.edits
    )


@given(prompts)
def test_no_number_changes(guard, text):
    numbers = re.compile(r"\d+(?:[.,]\d+)*")
    assert numbers.findall(guard.repair(text).text) == numbers.findall(text)


@settings(max_examples=40)
@given(anything)
def test_signals_accept_any_string(guard, text):
    assert all(
        text[each.start : each.end] == each.word and each.surprisal >= 0 for each in guard.signals(text)
    )


@given(prompts)
@example("the differ ence wiht it is becuase of teh letter")
def test_no_vocabulary_word_or_protected_pattern_changes(guard_with_protection, text):
    kept = [match.span() for match in re.finditer(r"\bwiht\b|\bence\b|becu\w+|(?<=differ) ", text)]
    for edit in guard_with_protection.repair(text).edits:
        assert not any(start < edit.end and edit.start < end for start, end in kept)


def test_the_result_is_the_same_in_any_order_from_any_thread(guard):
    alone = [guard.repair(text) for text in SAMPLES]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Guard(threads=1).repair, SAMPLES[::-1] * 10)) == alone[::-1] * 10


def test_the_result_is_the_same_after_a_restart(guard):
    program = f"import lexmend; guard = lexmend.Guard(); print([guard.repair(text) for text in {SAMPLES!r}])"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert output.stdout.strip() == repr([guard.repair(text) for text in SAMPLES])
