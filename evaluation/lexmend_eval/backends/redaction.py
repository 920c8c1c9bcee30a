"""Removal of credentials from the text that a server sends back."""

import re
from collections.abc import Iterable

_REDACTED = "[redacted]"
_FRAGMENT_LENGTH = 8
_MIN_OUTPUT_SECRET_LENGTH = 12  # a shorter key, such as "EMPTY" or "1234", may be a model's answer


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = list(filter(None, secrets))

    def redact_error(self, message: str) -> str:
        """A server may quote a key shortened or escaped, so any word with a fragment of one is removed."""
        fragments = [
            secret[start : start + _FRAGMENT_LENGTH]
            for secret in self._secrets
            for start in range(max(1, len(secret) - _FRAGMENT_LENGTH + 1))
        ]
        return re.sub(
            r"\S+", lambda word: _REDACTED if any(map(word[0].__contains__, fragments)) else word[0], message
        )

    def redact_output(self, output: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _MIN_OUTPUT_SECRET_LENGTH:
                output = output.replace(secret, _REDACTED)
        return output
