"""A text as a call to each of lexmend's routes."""

import json
from collections.abc import Callable

from lexmend_eval.speed.http.load import Call

MODEL = "m"
CHAT = "/v1/chat/completions"
GUARD = "guard API"


def build_user_message(content: object) -> dict[str, object]:
    return {"role": "user", "content": content}


def _build_messages(text: str) -> dict[str, object]:
    return {"model": MODEL, "messages": [build_user_message(text)]}


def _build_prompt(text: str) -> dict[str, object]:
    return {"model": MODEL, "prompt": text}


ROUTES: dict[str, tuple[str, Callable[[str], dict[str, object]]]] = {
    GUARD: ("/guard/v1/{mode}", lambda text: {"text": text}),
    "OpenAI chat": (CHAT, _build_messages),
    "OpenAI completions": ("/v1/completions", _build_prompt),
    "OpenAI responses": ("/v1/responses", lambda text: {"model": MODEL, "input": text}),
    "Anthropic messages": ("/v1/messages", _build_messages),
    "Ollama chat": ("/api/chat", _build_messages),
    "Ollama generate": ("/api/generate", _build_prompt),
    "LiteLLM guardrail": (
        "/beta/litellm_basic_guardrail_api",
        lambda text: {
            "input_type": "request",
            "texts": [text],
            "structured_messages": [build_user_message(text)],
        },
    ),
}


def build_call(route: str, text: str, mode: str, **fields: object) -> Call:
    path, body = ROUTES[route]
    return Call(path.format(mode=mode), json.dumps(body(text) | fields).encode(), {"x-lexmend-mode": mode})


def build_chat_call(text: str, mode: str, **fields: object) -> Call:
    return build_call("OpenAI chat", text, mode, **fields)
