"""Checks `api_key`, removes it from forwarded requests, and adds `upstream_api_key`."""

import hmac
from collections.abc import Mapping
from urllib.parse import unquote

from pydantic import SecretStr

from lexmend_service.errors import RequestError
from lexmend_service.protocols.error_formats import ErrorFormat
from lexmend_service.proxy.headers import RawHeaders

_AZURE_HEADER, _GOOGLE_HEADER, _ANTHROPIC_HEADER = "api-key", "x-goog-api-key", "x-api-key"
CREDENTIAL_HEADERS = ("x-lexmend-api-key", "authorization", _ANTHROPIC_HEADER, _AZURE_HEADER, _GOOGLE_HEADER)


def require_api_key(api_key: SecretStr | None, headers: Mapping[str, str], query: str) -> None:
    if api_key is None or any(_is_key_parameter(parameter, api_key) for parameter in query.split("&")):
        return
    if not any(_is_key_header(headers[name], api_key) for name in CREDENTIAL_HEADERS if name in headers):
        message = "Send lexmend's key as 'x-lexmend-api-key: KEY' or as 'Authorization: Bearer KEY'."
        raise RequestError(401, "invalid_api_key", message)


def remove_credential_headers(headers: RawHeaders, only_key: SecretStr | None) -> RawHeaders:
    """Return `headers` without those that hold `only_key`, or if that is None, any credential."""
    return [
        (name, value)
        for name, value in headers
        if name.decode("latin-1") not in CREDENTIAL_HEADERS
        or (only_key and not _is_key_header(value.decode("latin-1"), only_key))
    ]


def remove_key_parameter(query: str, api_key: SecretStr) -> str:
    return "&".join(parameter for parameter in query.split("&") if not _is_key_parameter(parameter, api_key))


def build_key_headers(
    upstream_key: SecretStr, headers: Mapping[str, str], path: str, error_format: ErrorFormat
) -> RawHeaders:
    """Return `upstream_key` in the header that the caller's client uses, or else in its protocol's."""
    if names := [name for name in (_AZURE_HEADER, _GOOGLE_HEADER) if name in headers]:
        names += [_ANTHROPIC_HEADER] * (_ANTHROPIC_HEADER in headers)
    elif "/openai/deployments/" in path:
        names = [_AZURE_HEADER]
    elif error_format is ErrorFormat.ANTHROPIC and not path.endswith("awPredict"):  # Vertex takes a bearer
        names = [_ANTHROPIC_HEADER]
    elif error_format is ErrorFormat.GEMINI and "authorization" not in headers:
        names = [_GOOGLE_HEADER]
    key = upstream_key.get_secret_value().encode()
    return [(name.encode(), key) for name in names] or [(b"authorization", b"Bearer " + key)]


def _is_key_header(value: str, api_key: SecretStr) -> bool:
    """A key has no space, so it is the last word of "Bearer KEY"."""
    return _is_key(value.rpartition(" ")[2], api_key)


def _is_key_parameter(parameter: str, api_key: SecretStr) -> bool:
    """Google's APIs also take the key in the query."""
    name, _, value = parameter.partition("=")
    return name == "key" and _is_key(unquote(value), api_key)


def _is_key(candidate: str, api_key: SecretStr) -> bool:
    return hmac.compare_digest(candidate.encode(), api_key.get_secret_value().encode())
