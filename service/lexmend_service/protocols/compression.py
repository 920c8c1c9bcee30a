"""Decompresses a request body within a size limit."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol

from lexmend_service.errors import InvalidBodyError, PayloadTooLargeError

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_ZSTD_WINDOW_BITS = 23  # 8 MB, the limit of RFC 9659; a frame's header could ask for far more memory


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class _Encoding(NamedTuple):
    decompressor: Callable[[], _Decompressor]
    error: type[Exception]


ENCODINGS = dict.fromkeys(
    ("gzip", "x-gzip", "deflate"), _Encoding(partial(zlib.decompressobj, _GZIP_OR_ZLIB), zlib.error)
)
with suppress(ImportError):  # Python may have been built without libzstd
    from compression import zstd

    _options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS}
    ENCODINGS["zstd"] = _Encoding(partial(zstd.ZstdDecompressor, options=_options), zstd.ZstdError)


def decompress(body: bytes, encoding: str, limit: int) -> bytes:
    """Return `body` without its lower-case Content-Encoding `encoding`, if that is at most `limit` bytes."""
    if encoding in ("", "identity"):
        return body
    if encoding not in ENCODINGS:
        raise InvalidBodyError(f"in a Content-Encoding other than {', '.join(ENCODINGS)}")
    decompressor = ENCODINGS[encoding].decompressor()
    try:
        plain = decompressor.decompress(body, limit + 1)
    except ENCODINGS[encoding].error:
        raise InvalidBodyError("not in its declared Content-Encoding") from None
    if len(plain) > limit:
        raise PayloadTooLargeError(f"a decompressed body over the limit of {limit:,} bytes")
    if not decompressor.eof or decompressor.unused_data:
        raise InvalidBodyError("truncated, or has data after the end of its compressed stream")
    return plain
