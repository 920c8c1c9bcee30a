"""The service's exceptions."""

import difflib
from collections.abc import Iterable


class CommandError(Exception):
    """Ends a command with one line that names the cause and the remedy."""

    exit_code = 1


class UsageError(CommandError):
    """The command's arguments or settings are invalid."""

    exit_code = 2


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """Return the end of a message about the unknown `name`."""
    matches = difflib.get_close_matches(name.lower(), list(known_names), n=1)
    return f"; did you mean {matches[0]}?" if matches else "; see --help"


class RequestError(Exception):
    """A request that cannot be served. The caller gets `message`; logs and metrics get only `code`."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message

    def detach(self) -> RequestError:
        """Return a copy without the traceback, whose frames would keep the request body alive."""
        return RequestError(self.status, self.code, self.message)


class InvalidBodyError(RequestError):
    def __init__(self, reason: str) -> None:
        """`reason` completes the sentence "The body is ..."."""
        super().__init__(400, "unreadable", f"The body is {reason}.")
        self.reason = reason


class PayloadTooLargeError(RequestError):
    def __init__(self, reason: str) -> None:
        """`reason` completes the sentence "The request has ..."."""
        super().__init__(413, "too_large", f"The request has {reason}.")
        self.reason = reason


class InvalidHeaderError(RequestError):
    def __init__(self, message: str) -> None:
        super().__init__(400, "invalid_header", message)


class ObfuscationLimitError(RequestError):
    def __init__(self, obfuscation: float) -> None:
        message = f"The prompt's share of disguised words, {obfuscation:.4f}, is above max_obfuscation."
        super().__init__(400, "obfuscated", message)


class UpstreamNotConfiguredError(RequestError):
    def __init__(self) -> None:
        super().__init__(404, "no_upstream", "lexmend has no such route, and no --upstream to forward it to.")


class OverloadedError(RequestError):
    def __init__(self) -> None:
        super().__init__(503, "overloaded", "lexmend is at its scoring capacity; retry the request.")


class InternalError(RequestError):
    def __init__(self) -> None:
        super().__init__(500, "error", "lexmend failed; its log has this request's id.")


class ScoringError(RequestError):
    def __init__(self) -> None:
        super().__init__(503, "error", "lexmend could not score this request; its log has the request id.")
