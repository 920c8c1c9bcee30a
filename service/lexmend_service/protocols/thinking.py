"""Recognises signed thinking: blocks whose signature covers the messages before them."""

import re

from lexmend_service.protocols.turns import JsonObject, enumerate_objects, get_field

# Inside a JSON string these quotes would be escaped.
_THINKING_MARKER = re.compile(
    rb""" " (?: type" \s*+:\s*+ "(?:redacted_)?thinking"
              | thinking" \s*+:\s*+ \{ (?! \s*+ "type" \s*+:\s*+ "disabled" )
              | reasoning_details" \s*+:\s*+ \[ \s*+ \{
              | reasoningContent" \s*+: )""",
    re.VERBOSE,
)


def uses_signed_thinking(body: JsonObject) -> bool:
    """Whether the request has signed thinking, or asks for it.

    Asking counts too: a block signed over an unrepaired first turn is refused on the repaired second.
    """
    options = (body.get("thinking"), get_field(body, "additionalModelRequestFields", "thinking"))
    if any(get_field(thinking, "type") not in (None, "disabled") for thinking in options):
        return True
    return any(_has_signed_block(message) for _, message in enumerate_objects(body.get("messages")))


def may_use_signed_thinking(unparsed_body: bytes) -> bool:
    """Approximate `uses_signed_thinking` for a body that could not be parsed."""
    return _THINKING_MARKER.search(unparsed_body) is not None


def _has_signed_block(message: JsonObject) -> bool:
    if message.get("reasoning_details"):  # OpenRouter
        return True
    return any(
        block.get("type") == "redacted_thinking"
        or (block.get("type") == "thinking" and block.get("signature"))
        or "reasoningContent" in block  # Bedrock
        for key in ("content", "thinking_blocks")  # LiteLLM uses the second in chat form
        for _, block in enumerate_objects(message.get(key))
    )
