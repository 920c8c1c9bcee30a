"""A minimal proxy on FastAPI and aiohttp. Its arguments are its port and the upstream."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse

from lexmend_eval.speed.http.process import HOST


def create_app(upstream_url: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(upstream_url) as app.state.session:
            yield

    app = FastAPI(lifespan=lifespan)

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    async def relay(request: Request) -> Response:
        session: aiohttp.ClientSession = app.state.session
        response = await session.request(request.method, request.scope["path"], data=await request.body())
        if response.content_length is None:
            return StreamingResponse(
                response.content.iter_any(), response.status, media_type=response.content_type
            )
        return Response(await response.read(), response.status, media_type=response.content_type)

    return app


if __name__ == "__main__":
    uvicorn.run(create_app(sys.argv[2]), host=HOST, port=int(sys.argv[1]), log_level="warning")
