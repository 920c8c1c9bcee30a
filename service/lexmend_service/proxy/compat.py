"""Every use of aiohttp's private API. pyproject.toml caps aiohttp's minor version for them."""

import aiohttp


def disable_retries(session: aiohttp.ClientSession) -> None:
    """aiohttp resends an idempotent request after a disconnect, and has no public option against that."""
    session._retry_connection = False


def read_buffered_bytes(stream: aiohttp.StreamReader) -> bytes:
    """Return what arrived before an error. The public methods raise the error first."""
    return stream._read_nowait(-1)
