"""Finds the turns of OpenAI, Anthropic and Ollama requests."""

from collections.abc import Iterator

from lexmend_service.protocols.turns import (
    VERBATIM_ROLE,
    JsonObject,
    Turn,
    enumerate_objects,
    find_content_turn,
    find_message_turns,
    find_string_turns,
    find_tool_call_turn,
    get_role,
)


def find_chat_turns(body: JsonObject) -> Iterator[Turn]:
    return find_message_turns(body, find_content_turn, _locate_tool_result)


def find_completion_turns(body: JsonObject) -> Iterator[Turn]:
    prompt = body.get("prompt")
    # With a suffix, the prompt is half of a file. Among token ids, a string is a fragment of one prompt.
    is_fragment = body.get("suffix") is not None or (
        isinstance(prompt, list) and not all(isinstance(item, str) for item in prompt)
    )
    role = VERBATIM_ROLE if is_fragment or _is_scoring_request(body) else "completion"
    yield from find_string_turns(role, ("prompt",), prompt)
    yield from find_content_turn(VERBATIM_ROLE, ("suffix",), body.get("suffix"))


def find_responses_turns(body: JsonObject) -> Iterator[Turn]:
    yield from find_content_turn("system", ("instructions",), body.get("instructions"))
    if isinstance(body.get("input"), str):
        yield Turn("user", [(("input",), body["input"])])
    yield from _find_item_turns(body, "input")


def find_conversation_turns(body: JsonObject) -> Iterator[Turn]:
    return _find_item_turns(body, "items")


def find_ollama_chat_turns(body: JsonObject) -> Iterator[Turn]:
    for index, message in enumerate_objects(body.get("messages")):
        yield from find_tool_call_turn(("messages", index), message)
        if isinstance(content := message.get("content"), str):
            role = get_role({"role": str(message.get("role")).lower()})
            yield Turn(role, [(("messages", index, "content"), content)])


def find_ollama_generate_turns(body: JsonObject) -> Iterator[Turn]:
    prompt = body.get("prompt")
    if isinstance(prompt, str) and not body.get("raw") and not body.get("suffix"):
        yield from find_content_turn("system", ("system",), body.get("system"))
        yield Turn("user", [(("prompt",), prompt)])
    else:
        for key in ("prompt", "suffix"):
            yield from find_content_turn(VERBATIM_ROLE, (key,), body.get(key))


def find_logged_turns(body: JsonObject) -> list[Turn]:
    """Return the turns of a request whose path is unknown, by the first format that finds user text."""
    # Either would be taken for an ordinary prompt of the other format that has a `prompt`.
    if body.get("raw") or ("prompt" in body and _is_scoring_request(body)):
        return []
    finders = (
        find_chat_turns,
        find_completion_turns,
        find_responses_turns,
        find_ollama_chat_turns,
        find_ollama_generate_turns,
    )
    candidates = (list(find_turns(body)) for find_turns in finders)
    turns = next((turns for turns in candidates if any(turn.is_checked for turn in turns)), [])
    if "model" in body:
        return turns
    # Without a model it is a row of a log, not a completion request.
    return [turn._replace(role="user") if turn.role == "completion" else turn for turn in turns]


def _locate_tool_result(block: JsonObject) -> tuple[str, ...]:
    """OpenAI's protocol has a separate message for a tool's result."""
    return ("content",) if block.get("type") == "tool_result" else ()


def _find_item_turns(body: JsonObject, key: str) -> Iterator[Turn]:
    for index, item in enumerate_objects(body.get(key)):
        if item.get("type") in (None, "message"):
            yield from find_content_turn(get_role(item), (key, index, "content"), item.get("content"))
        else:
            yield from find_tool_call_turn((key, index), item)
            yield from find_content_turn("tool", (key, index, "output"), item.get("output"))


def _is_scoring_request(body: JsonObject) -> bool:
    """Whether a completion request asks for its own prompt, or for that prompt's probabilities."""
    generates_nothing = body.get("max_tokens") == 0 or body.get("n_predict") == 0
    return bool(body.get("echo")) or body.get("prompt_logprobs") is not None or generates_nothing
