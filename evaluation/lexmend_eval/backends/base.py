"""The interface between the benchmark and a model."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, runtime_checkable

from lexmend_eval.text.spans import Span


@dataclass(frozen=True)
class Request:
    """The order of the positional fields is part of the cache key. A new field must be keyword-only."""

    prompt: str
    max_tokens: int = 0
    stop_pattern: str | None = None
    """The output after `find_stop_offset` is not graded, so a back end need not generate it."""
    choices: tuple[str, ...] = ()
    """If set, the completion is the likeliest choice, and nothing is generated."""
    use_chat_template: bool = True
    token_ids: tuple[int, ...] = ()
    """If set, they replace the encoding of `prompt`."""
    _: KW_ONLY
    system: str | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    truncated: bool = False
    """The output reached the token limit."""


@dataclass(frozen=True)
class RequestFailure:
    """It is neither cached nor graded, and a resumed run retries it."""

    reason: str


type Response = tuple[Request, Completion | RequestFailure]


@dataclass(frozen=True)
class Encoding:
    ids: tuple[int, ...]
    spans: list[Span]
    """Offsets into the request's prompt. Those of the chat template's tokens are outside of it."""


class Backend(Protocol):
    @property
    def identity(self) -> str:
        """Everything other than the request that determines a completion."""

    def generate(self, requests: Sequence[Request]) -> Iterator[Response]:
        """Yield one response for each request, in any order."""

    def release(self) -> None:
        """Free the model's weights. The next request loads them again."""


@runtime_checkable
class TokenBackend(Backend, Protocol):
    """A back end that accepts `Request.token_ids`."""

    tokenizer: Any

    def encode(self, request: Request) -> Encoding: ...


def build_messages(prompt: str, system: str | None) -> list[Any]:
    return [*([{"role": "system", "content": system}] if system else []), {"role": "user", "content": prompt}]
