"""Which headers the proxy forwards."""

from collections.abc import Iterable

type RawHeaders = list[tuple[bytes, bytes]]

# RFC 9110, section 7.6.1: these describe one connection.
_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection "
    b"te trailer transfer-encoding upgrade".split()
)
PER_HOP_REQUEST_HEADERS = frozenset({b"host", b"expect"})
BODY_FRAMING_HEADERS = frozenset({b"content-length", b"content-encoding"})


def filter_forwarded_headers(
    headers: Iterable[tuple[bytes, bytes]], excluded: frozenset[bytes] = frozenset()
) -> RawHeaders:
    """Return the headers to forward, in order and with repeats. lexmend's own are never forwarded."""
    forwarded, connection_tokens = [], set[bytes]()
    for name, value in headers:
        name = name.lower()
        if name == b"connection":
            connection_tokens.update(map(bytes.strip, value.lower().split(b",")))
        elif not (name in _HOP_BY_HOP or name in excluded or name.startswith(b"x-lexmend-")):
            forwarded.append((name, value))
    if connection_tokens <= _HOP_BY_HOP:
        return forwarded
    return [(name, value) for name, value in forwarded if name not in connection_tokens]
