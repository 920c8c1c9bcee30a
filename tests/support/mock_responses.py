"""The least that each protocol's official client accepts as an answer, streamed or not."""

import json

from aiohttp import web

PIECES = ("Li", "ma")
ANSWER = "".join(PIECES)


async def respond_by_path(request, body):
    try:
        fields = json.loads(body)
        streamed = fields.get("stream", "/api/" in request.path or ":stream" in request.path)
    except ValueError, AttributeError, RecursionError:
        return web.json_response({"path": request.path})
    whole, events = next((pair for end, pair in _BY_PATH.items() if request.path.endswith(end)), ({}, []))
    if not streamed:
        return web.json_response(whole)
    response = await open_stream(request)
    for event in events:
        await response.write(event)
    return response


async def respond_with_echo(request, body):
    """A server with one model, which repeats the question."""
    if request.path == "/v1/models":
        return web.json_response({"data": [{"id": "parrot"}]})
    said = _build_assistant_message(f"You said: {json.loads(body)['messages'][-1]['content']}")
    return web.json_response(_build_completion("chat.completion", message=said, finish_reason="stop"))


async def open_stream(request):
    kind = "application/x-ndjson" if "/api/" in request.path else "text/event-stream"
    response = web.StreamResponse(headers={"Content-Type": kind})
    await response.prepare(request)
    return response


def get_events(path):
    return next(events for suffix, (_, events) in _BY_PATH.items() if path.endswith(suffix))


def _format_data_event(event):
    return f"data: {json.dumps(event)}\n\n".encode()


def _format_named_event(kind, **event):
    return f"event: {kind}\n".encode() + _format_data_event({"type": kind, **event})


def _format_json_line(event):
    return json.dumps(event).encode() + b"\n"


def _build_completion(kind, **choice):
    return {"id": "1", "object": kind, "created": 1, "model": "m", "choices": [{"index": 0, **choice}]}


def _format_chunk(kind, piece, **choice):
    return _format_data_event(
        _build_completion(kind, finish_reason="stop" if piece == PIECES[-1] else None, **choice)
    )


def _build_assistant_message(text):
    return {"role": "assistant", "content": text}


def _build_gemini_response(text):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}


_DONE = b"data: [DONE]\n\n"
_OUTPUT = {"type": "output_text", "text": ANSWER, "annotations": []}
_RESPONSE = {
    "id": "1",
    "object": "response",
    "created_at": 1,
    "model": "m",
    "status": "completed",
    "output": [
        {"type": "message", "id": "1", "role": "assistant", "status": "completed", "content": [_OUTPUT]}
    ],
}
_MESSAGE = {
    "id": "1",
    "type": "message",
    "role": "assistant",
    "model": "m",
    "content": [{"type": "text", "text": ANSWER}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 1, "output_tokens": 2},
}
_BY_PATH = {
    ":generateContent": (_build_gemini_response(ANSWER), []),
    ":streamGenerateContent": ({}, [_format_data_event(_build_gemini_response(piece)) for piece in PIECES]),
    "/chat/completions": (
        _build_completion("chat.completion", message=_build_assistant_message(ANSWER), finish_reason="stop"),
        [
            *(
                _format_chunk("chat.completion.chunk", piece, delta=_build_assistant_message(piece))
                for piece in PIECES
            ),
            _DONE,
        ],
    ),
    "/v1/completions": (
        _build_completion("text_completion", text=ANSWER, finish_reason="stop"),
        [*(_format_chunk("text_completion", piece, text=piece) for piece in PIECES), _DONE],
    ),
    "/v1/responses": (
        _RESPONSE,
        [
            *(_format_named_event("response.output_text.delta", delta=piece) for piece in PIECES),
            _format_named_event("response.completed", response=_RESPONSE),
        ],
    ),
    "/v1/messages": (
        _MESSAGE,
        [
            _format_named_event("message_start", message=_MESSAGE | {"content": []}),
            _format_named_event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
            *(
                _format_named_event("content_block_delta", index=0, delta={"type": "text_delta", "text": p})
                for p in PIECES
            ),
            _format_named_event("content_block_stop", index=0),
            _format_named_event("message_stop"),
        ],
    ),
    "/v1/messages/count_tokens": ({"input_tokens": 7}, []),
    "/api/chat": (
        {"message": _build_assistant_message(ANSWER), "done": True},
        [
            _format_json_line({"message": _build_assistant_message(piece), "done": not piece})
            for piece in (*PIECES, "")
        ],
    ),
    "/api/generate": (
        {"response": ANSWER, "done": True},
        [_format_json_line({"response": piece, "done": not piece}) for piece in (*PIECES, "")],
    ),
}
