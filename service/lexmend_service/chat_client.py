"""lexmend's own requests to the upstream, for the playground and the audit's comparison.

They use OpenAI's chat protocol, which Ollama and Anthropic serve too.
"""

import json
from typing import Any, NamedTuple

import aiohttp
from pydantic import SecretStr

from lexmend_service.errors import RequestError
from lexmend_service.protocols.turns import JsonObject, find_content_turn, get_field
from lexmend_service.proxy.upstream import UpstreamClient

MAX_TOKENS = 200
MAX_THINKING_TOKENS = 4096
"""The limit for a model that thinks first, since its thinking counts toward the limit."""
_OPTIONS = {"temperature": 0, "max_tokens": MAX_TOKENS}
_THINKING_OPTIONS = _OPTIONS | {"max_tokens": MAX_THINKING_TOKENS}
_OPENAI_REASONING_OPTIONS = {"max_completion_tokens": MAX_THINKING_TOKENS}
"""OpenAI's reasoning models reject both of `_OPTIONS`."""
_MAX_REASON_CHARS = 300


class UpstreamResponseError(RequestError):
    def __init__(self, message: str) -> None:
        super().__init__(502, "no_answer", message)


class _Answer(NamedTuple):
    text: str
    """Without the model's thinking."""
    is_truncated: bool
    has_thinking: bool


class ChatClient:
    """Every failure is a `RequestError`."""

    def __init__(self, upstream: UpstreamClient, key: SecretStr | None) -> None:
        self._upstream = upstream
        self._key = key.get_secret_value() if key else None
        self._path_prefix = "/v1"

    async def get_default_model(self) -> str:
        """Return the upstream's model, if it has exactly one."""
        match await self._request_route("GET", "/models"):
            case 200, {"data": [{"id": str(name)}]}:
                return name
            case 200, {"data": [{"id": str(name)}, *_]}:
                raise UpstreamResponseError(f"The upstream has several models; name one, such as {name}.")
            case status, _:
                raise UpstreamResponseError(
                    f"The upstream lists no model (status {status}); check the key, or name one."
                )

    async def complete(self, model: str, text: str) -> str:
        """Return the model's answer to `text`, which is never empty. A truncated one ends in "[…]"."""
        payload = {"model": model, "messages": [{"role": "user", "content": text}]}

        async def request_completion(options: JsonObject) -> tuple[int, Any]:
            return await self._request_route("POST", "/chat/completions", payload | options)

        status, body = await request_completion(_OPTIONS)
        answer = _parse_answer(body)
        if status == 400 and any(option in (_find_reason(body) or "") for option in _OPTIONS):
            status, body = await request_completion(_OPENAI_REASONING_OPTIONS)
        elif answer and answer.is_truncated and (answer.has_thinking or not answer.text):
            status, body = await request_completion(_THINKING_OPTIONS)

        answer = _parse_answer(body) if status == 200 else None
        if answer and answer.text:
            return answer.text + (" […]" if answer.is_truncated else "")
        if answer and answer.is_truncated:
            reason = f"the model was still thinking after {MAX_THINKING_TOKENS:,} tokens."
        else:
            reason = _find_reason(body) or "its response is not a chat completion with text."
        raise UpstreamResponseError(
            f"The upstream gave no answer (status {status}): {self._redact_reason(reason)}"
        )

    async def _request_route(self, method: str, route: str, payload: object = None) -> tuple[int, Any]:
        """Some base URLs, such as Gemini's /v1beta/openai, have their routes directly below them."""
        path = self._path_prefix + route
        status, body = await self._request_json(method, path, payload)
        if status != 404 or self._upstream.join_path(route) == self._upstream.join_path(path):
            return status, body
        retry_status, retry_body = await self._request_json(method, route, payload)
        if retry_status == 404:  # also the status of an unknown model
            return status, body if _find_reason(body) else retry_body
        self._path_prefix = ""
        return retry_status, retry_body

    async def _request_json(self, method: str, path: str, payload: object) -> tuple[int, Any]:
        headers = [(b"content-type", b"application/json")]
        if self._key:
            headers.append((b"authorization", f"Bearer {self._key}".encode()))
        content = json.dumps(payload).encode() if payload else b""
        url = self._upstream.build_url(path, "")
        async with await self._upstream.send(method, url, headers, content) as response:
            try:
                return response.status, json.loads(await response.read())
            except TimeoutError, ValueError, aiohttp.ClientError:
                return response.status, None

    def _redact_reason(self, reason: str) -> str:
        """Some servers quote the key that they reject."""
        return (reason.replace(self._key, "[key]") if self._key else reason)[:_MAX_REASON_CHARS]


def _parse_answer(body: object) -> _Answer | None:
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            turns = find_content_turn("assistant", (), message.get("content") or message.get("refusal"))
            content = "".join(text for turn in turns for text in turn.texts)
        case _:
            return None
    # A chat template may supply the opening tag, and the token limit may cut off the closing one.
    _, closing_tag, text = content.rpartition("</think>")
    has_open_tag = text.lstrip().startswith("<think>")
    reasoning_tokens = get_field(body, "usage", "completion_tokens_details", "reasoning_tokens")
    thinking = (
        closing_tag,
        has_open_tag,
        message.get("reasoning"),
        message.get("reasoning_content"),
        reasoning_tokens,
    )
    return _Answer(
        "" if has_open_tag else text.strip(), choice.get("finish_reason") == "length", any(thinking)
    )


def _find_reason(body: object) -> str | None:
    match body:
        case {"error": {"message": str(reason)}} | {"error": str(reason)} | {"detail": str(reason)}:
            return reason
        case [{"error": {"message": str(reason)}}]:
            return reason
        case _:
            return None
