"""Selection and protection take linear time. Steps are counted; nothing is timed."""

import gc
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmend import ConversationReader, Message
from lexmend.messages.context_words import find_context_words
from lexmend.messages.typed_text import TypedText
from lexmend.protection.numerals import find_damaged_numerals
from lexmend.protection.rules import find_protected_spans
from lexmend.protection.scanning import KeywordPattern
from tests.detector.support.regex_steps import CountingPattern

PACKAGES = ("lexmend.protection", "lexmend.messages")
SHORT_LENGTH, LONG_LENGTH = 1100, 3300
MAX_GROWTH = 5  # 3 if linear and 9 if quadratic; a bounded window adds a little
MIN_STEP_COUNT = 5000  # below this, the growth of a count says nothing
REPEATED_UNITS = [
    *("`", "``` ", "~", " ~~~", "„", "“", "'a ", "\\[", "\\(", "\\begin{", "$", "{", "[", "a(", "<a ", "<a>"),
    *("</a>", "<a>\n", " ", "\n", "\t", "a", "1", "a,", "a-", "=(", "-a\n", "-a\n+b\n", "<<<<<<< a\n"),
    *("pay a ", "Error: ", "Output:\n", "Question: ", "-- begin -\n", "typos ", "git a ", "select a, "),
    *(
        "Notes: a\n",
        "Q: a\nA: b\n",
        "User: a\nAI: b\n",
        "> a\n",
        "$ a\n",
        "a  ",
        "a <task>b</task> ",
        "is a ",
    ),
    *("fix ", "is this ok: ", "any errors ", "not spell ", "wrote a, "),
]
units = st.lists(st.sampled_from(REPEATED_UNITS), min_size=2, max_size=3).map("".join)


def run_rules(text, lexicon):
    ConversationReader(cache_size=0).read([Message("user", (text,)), Message("completion", (text,))])
    find_context_words(TypedText(text, []), {text[0].lower()})
    list(find_damaged_numerals(text, find_protected_spans(text, lexicon)))


@pytest.fixture(scope="module")
def pattern_slots():
    """The owner and attribute name of each pattern that the rules use, and its counting stand-in."""
    owners = [module for name, module in sys.modules.items() if name.startswith(PACKAGES)]
    owners += [instance for instance in gc.get_objects() if type(instance) is KeywordPattern]
    return [
        (owner, name, CountingPattern(value))
        for owner in owners
        for name, value in vars(owner).items()
        if isinstance(value, re.Pattern) and isinstance(value.pattern, str)
    ]


def count_regex_steps(text, lexicon, pattern_slots):
    with pytest.MonkeyPatch.context() as patch:
        for owner, name, counting_pattern in pattern_slots:
            counting_pattern.step_count = 0
            patch.setattr(owner, name, counting_pattern)
        run_rules(text, lexicon)
    return {(owner, name): pattern.step_count for owner, name, pattern in pattern_slots}


def count_python_lines(text, lexicon):
    line_count = 0

    def trace(frame, event, argument):
        nonlocal line_count
        line_count += 1
        return trace

    sys.settrace(trace)
    try:
        run_rules(text, lexicon)
    finally:
        sys.settrace(None)
    return line_count


def assert_linear(unit, lexicon, pattern_slots):
    short_counts, long_counts = (
        count_regex_steps(text, lexicon, pattern_slots) | {"Python": count_python_lines(text, lexicon)}
        for text in (unit * (length // len(unit)) for length in (SHORT_LENGTH, LONG_LENGTH))
    )
    assert {
        key: (short_counts[key], count)
        for key, count in long_counts.items()
        if count > MAX_GROWTH * max(short_counts[key], MIN_STEP_COUNT)
    } == {}


@pytest.mark.parametrize("unit", REPEATED_UNITS)
def test_steps_are_linear_in_a_run_of_one_delimiter(guard, pattern_slots, unit):
    assert_linear(unit, guard._corrector.lexicon, pattern_slots)


@settings(max_examples=8)
@given(units)
def test_steps_are_linear_in_a_run_of_several(guard, pattern_slots, unit):
    assert_linear(unit, guard._corrector.lexicon, pattern_slots)


def test_the_counter_detects_a_quadratic_pattern():
    def count_steps(length):
        pattern = CountingPattern(re.compile(r"„[^“]++“"))
        pattern.search("„" * length)
        return pattern.step_count

    assert count_steps(300) > MAX_GROWTH * count_steps(100)
