"""The words of tool calls, of longer names and of a turn's own context, as evidence."""

import pytest

from lexmend import Guard
from lexmend.messages import conversation

QUESTION = {"role": "user", "content": "Where is teh reciept?"}
ARGUMENTS = '{"text": "first\\nreciept"}'


def repair_last(guard, *messages):
    """Return the last message's text. A string stands for a user turn."""
    messages = [{"role": "user", "content": item} if isinstance(item, str) else item for item in messages]
    return guard.repair_messages(messages).results[-1].text


@pytest.mark.parametrize(
    "fields",
    [
        {"content": None, "tool_calls": [{"function": {"name": "f", "arguments": ARGUMENTS}}]},
        {"content": "On it.", "function_call": {"name": "f", "arguments": ARGUMENTS}},
        {"content": [{"type": "tool_use", "input": {"filter": {"names": ["reciept"]}}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "reciept"}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "content": [{"type": "text", "text": "reciept"}]}],
        },
    ],
)
def test_tool_calls_and_results_are_evidence(guard, fields):
    messages = [{"role": "assistant", **fields}, QUESTION]
    repaired = guard.repair_messages(messages)
    assert repaired.messages == [messages[0], {"role": "user", "content": "Where is the reciept?"}]
    assert len(repaired.results) == len(repaired.restrictions) == 2


def test_a_tool_result_is_evidence_for_the_text_of_its_own_message(guard):
    content = [{"type": "tool_result", "content": "reciept"}, {"type": "text", "text": QUESTION["content"]}]
    assert repair_last(guard, {"role": "user", "content": content}) == "Where is the reciept?"


@pytest.mark.parametrize(
    "calls", ["reciept", [None, {"function": "f"}], [{"function": {"arguments": {(): 1}}}]]
)
def test_malformed_tool_calls_are_ignored(guard, calls):
    assert repair_last(guard, {"role": "assistant", "tool_calls": calls}, QUESTION) == "Where is the receipt?"


def test_a_name_of_two_words_withdraws_their_join(guard):
    turn = "is sea son open late"
    assert repair_last(guard, turn) != turn
    assert repair_last(guard, {"role": "assistant", "content": "Sea Son is a cafe."}, turn) == turn


def test_a_very_common_word_in_the_tail_of_a_name_is_no_evidence(guard):
    turn = "I got an email form my bank, how can I tell if it is real?"
    system = {"role": "system", "content": "Help with the Claim Form."}
    assert repair_last(guard, system, turn) == turn.replace("form", "from")


@pytest.mark.parametrize(
    ("context", "is_identifier"),
    [
        ("<file>def reciept(order):</file>", True),
        ("<file>call getReciept first</file>", True),
        ("<file path='src/reciept.ts'>Empty.</file>", True),
        ("<files>\ninvoice\nreciept\n</files>", True),
        ("<doc>Run `reciept` first.</doc>", True),
        ("@@ -1 +1 @@\n-a = 1\n+reciept = 2\n", True),
        ("<doc>We send a reciept</doc>", False),
        ('<doc>{"text": "We send a reciept by post"}</doc>', False),
    ],
)
def test_the_same_turn_keeps_only_an_identifier_and_later_turns_any_word(guard, context, is_identifier):
    turn = f"{context}\n{QUESTION['content']}"
    expected = f"{context}\nWhere is the {'reciept' if is_identifier else 'receipt'}?"
    assert repair_last(guard, turn) == guard.repair(turn).text == expected
    assert repair_last(guard, turn, QUESTION) == "Where is the reciept?"


@pytest.mark.parametrize(("noun", "word"), [("printer", "receipt"), ("module", "reciept")])
def test_a_path_does_not_keep_the_modifier_of_an_everyday_noun(guard, noun, word):
    template = "<files>src/reciept.py</files>\nwhy is the {} {} slow"
    assert repair_last(guard, template.format("reciept", noun)) == template.format(word, noun)


def test_a_context_is_searched_once(monkeypatch):
    guard, calls, find_words = Guard(), [], conversation.find_context_words
    monkeypatch.setattr(
        conversation, "find_context_words", lambda *arguments: calls.append(1) or find_words(*arguments)
    )
    history = ["<file>reciept()</file> Where is teh reciept?"]
    for _ in range(3):
        history.append("Thanks.")
        repair_last(guard, *history)
    assert len(calls) == 1
