"""Each protocol's tool calls are evidence for the user turn after them."""

import pytest

from lexmend_service.protocols.bedrock import find_converse_turns
from lexmend_service.protocols.chat_formats import (
    find_chat_turns,
    find_ollama_chat_turns,
    find_responses_turns,
)
from lexmend_service.protocols.gemini import find_gemini_turns
from lexmend_service.protocols.litellm import _find_turns as find_litellm_turns

ARGUMENTS = {"table": "ordres"}
OPENAI_CALL = {"role": "assistant", "tool_calls": [{"function": {"arguments": '{"table": "ordres"}'}}]}


@pytest.mark.parametrize(
    ("find_turns", "body"),
    [
        (find_chat_turns, {"messages": [OPENAI_CALL]}),
        (find_chat_turns, {"messages": [{"content": [{"type": "tool_use", "input": ARGUMENTS}]}]}),
        (find_ollama_chat_turns, {"messages": [{"tool_calls": [{"function": {"arguments": ARGUMENTS}}]}]}),
        (find_responses_turns, {"input": [{"type": "function_call", "arguments": '{"table": "ordres"}'}]}),
        (find_converse_turns, {"messages": [{"content": [{"toolUse": {"input": ARGUMENTS}}]}]}),
        (find_gemini_turns, {"contents": [{"parts": [{"functionCall": {"args": ARGUMENTS}}]}]}),
        (find_gemini_turns, {"contents": [{"parts": [{"functionResponse": {"response": ARGUMENTS}}]}]}),
        (lambda messages: find_litellm_turns([], messages), [OPENAI_CALL]),
    ],
)
def test_a_call_is_an_unchecked_turn(find_turns, body):
    (turn,) = find_turns(body)
    assert not turn.is_checked
    assert "ordres" in turn.texts[0]
