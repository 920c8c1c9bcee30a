"""What the scoring pipeline needs from a request: its turns, and a way to write edits back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lexmend_service.protocols import json_splice
from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.compression import ENCODINGS
from lexmend_service.protocols.definitions import ApiEndpoint
from lexmend_service.protocols.error_formats import ErrorFormat
from lexmend_service.protocols.identity import RequestIdentity, find_identity
from lexmend_service.protocols.json_splice import Changes
from lexmend_service.protocols.retrieval import may_declare_query
from lexmend_service.protocols.thinking import may_use_signed_thinking, uses_signed_thinking
from lexmend_service.protocols.turns import Turn


class Prompt(NamedTuple):
    turns: Iterable[Turn]
    uses_signed_thinking: bool = False
    identity: RequestIdentity = RequestIdentity()
    is_editable: bool = True
    """False if the turns may not be a user's at all."""


class PromptRequest(Protocol):
    @property
    def body(self) -> RequestBody: ...

    def parse_prompt(self, reserve_bytes: Callable[[int], None]) -> Prompt:
        """`reserve_bytes` is as in `RequestBody.parse_object`."""

    def may_use_signed_thinking(self) -> bool:
        """Approximate `Prompt.uses_signed_thinking` without parsing."""

    def rewrite(self, changes: Changes) -> bytes: ...


@dataclass(frozen=True, slots=True)
class ProxiedRequest:
    """A request that is forwarded to the upstream."""

    body: RequestBody
    endpoint: ApiEndpoint
    is_declared_query: bool

    def has_only_documents(self) -> bool:
        """Whether this is an embedding request that need not be parsed, as in bulk indexing."""
        if self.endpoint.find_query_turns is None or self.is_declared_query or self.body.encoding:
            return False
        return not may_declare_query(self.body.content)

    def parse_prompt(self, reserve_bytes: Callable[[int], None]) -> Prompt:
        request, endpoint = self.body.parse_object(reserve_bytes), self.endpoint
        find_turns = (self.is_declared_query and endpoint.find_query_turns) or endpoint.find_turns
        return Prompt(find_turns(request), uses_signed_thinking(request), find_identity(request))

    def may_use_signed_thinking(self) -> bool:
        body = self.body
        is_shed = body.read_error is not None and body.read_error.code == "overloaded"
        is_opaque = is_shed or body.encoding in ENCODINGS
        if is_opaque and self.endpoint.error_format in (ErrorFormat.ANTHROPIC, ErrorFormat.BEDROCK):
            return True
        return may_use_signed_thinking(body.content)

    def rewrite(self, changes: Changes) -> bytes:
        return json_splice.splice(self.body.decompress(), changes)
