"""An upstream that answers at once unless a request has `DELAY_HEADER`, on the port that is its argument."""

import asyncio
import json
import sys

import uvloop
from aiohttp import web

from lexmend_eval.speed.http.process import HOST

STREAM_EVENTS = 200
DELAY_HEADER = "x-delay-seconds"

_ASKS_FOR_STREAM = b'"stream": true}'


def _build_completion(kind: str, **choice: object) -> bytes:
    fields = {"id": "1", "object": kind, "created": 1, "model": "m", "choices": [{"index": 0, **choice}]}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return json.dumps(fields | {"usage": usage}).encode()


_RESPONSE = _build_completion(
    "chat.completion", message={"role": "assistant", "content": "Lima"}, finish_reason="stop"
)
_EVENT, _LAST_EVENT = (
    b"data: %s\n\n"
    % _build_completion("chat.completion.chunk", delta={"content": "word "}, finish_reason=reason)
    for reason in (None, "stop")
)


async def _handle_request(request: web.BaseRequest) -> web.StreamResponse:
    asks_for_stream = (await request.content.read()).endswith(_ASKS_FOR_STREAM)
    if DELAY_HEADER in request.headers:
        await asyncio.sleep(float(request.headers[DELAY_HEADER]))
    if not asks_for_stream:
        return web.Response(body=_RESPONSE, content_type="application/json")
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for _ in range(STREAM_EVENTS - 1):
        await response.write(_EVENT)
        await asyncio.sleep(0)  # interleave the streams
    await response.write(_LAST_EVENT + b"data: [DONE]\n\n")
    return response


async def _serve(port: int) -> None:
    runner = web.ServerRunner(web.Server(_handle_request, access_log=None, auto_decompress=False))
    await runner.setup()
    await web.TCPSite(runner, HOST, port).start()
    await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(_serve(int(sys.argv[1])))
