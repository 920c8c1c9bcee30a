"""A gateway's guardrail call, which wraps the prompt of the request that the gateway received."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from lexmend_service.errors import RequestError
from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.json_splice import Changes
from lexmend_service.protocols.prompt import Prompt
from lexmend_service.protocols.thinking import may_use_signed_thinking
from lexmend_service.protocols.turns import JsonObject


class GatewayCall(ABC):
    """A `PromptRequest` whose options are in its body, so it is parsed before the mode is known."""

    unchanged_response: ClassVar[bytes]

    def __init__(self, body: RequestBody) -> None:
        self.body = body
        self.option_headers: Mapping[str, str] = {}
        """The original caller's options, by lower-case header name. Set by `parse_prompt`."""
        self.parse_error: RequestError | None = None
        """If set, `parse_prompt` raises it. The options are then unknown, so nothing may be edited."""
        self._prompt: Prompt | None = None

    def parse_prompt(self, reserve_bytes: Callable[[int], None]) -> Prompt:
        """Parse the body on the first call, and return the same prompt on later ones."""
        if self.parse_error:
            raise self.parse_error.detach()
        self._prompt = self._prompt or self._build_prompt(self.body.parse_object(reserve_bytes))
        return self._prompt

    def may_use_signed_thinking(self) -> bool:
        return may_use_signed_thinking(self.body.content)

    @abstractmethod
    def rewrite(self, changes: Changes) -> bytes:
        """Return the response that makes the gateway apply `changes`."""

    @abstractmethod
    def build_block_response(self, reason: str) -> JsonObject:
        """Return the response that makes the gateway refuse its request."""

    @abstractmethod
    def _build_prompt(self, call: JsonObject) -> Prompt: ...
