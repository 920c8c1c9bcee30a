"""A call from the webhook guardrail of Portkey's gateway, which sends and takes back the whole request."""

from lexmend_service.errors import InvalidBodyError
from lexmend_service.protocols import json_splice
from lexmend_service.protocols.chat_formats import find_chat_turns, find_completion_turns
from lexmend_service.protocols.gateway import GatewayCall
from lexmend_service.protocols.identity import find_identity
from lexmend_service.protocols.json_splice import Changes
from lexmend_service.protocols.prompt import Prompt
from lexmend_service.protocols.thinking import uses_signed_thinking
from lexmend_service.protocols.turns import JsonObject, get_field

_REQUEST_PATH = ("request", "json")
_FINDERS = {"chatComplete": find_chat_turns, "messages": find_chat_turns, "complete": find_completion_turns}


class PortkeyCall(GatewayCall):
    unchanged_response = b'{"verdict": true}'

    def rewrite(self, changes: Changes) -> bytes:
        request = json_splice.splice(json_splice.extract(self.body.decompress(), _REQUEST_PATH), changes)
        return b'{"verdict": true, "transformedData": {"request": {"json": %b}}}' % request

    def build_block_response(self, reason: str) -> JsonObject:
        return {"verdict": False, "data": {"reason": reason}}

    def _build_prompt(self, call: JsonObject) -> Prompt:
        if call.get("eventType") not in ("beforeRequestHook", "afterRequestHook"):
            raise InvalidBodyError('missing an eventType of "beforeRequestHook" or "afterRequestHook"')
        find_turns = _FINDERS.get(str(call.get("requestType")))
        if call["eventType"] == "afterRequestHook" or find_turns is None:
            return Prompt([])
        request = get_field(call, *_REQUEST_PATH)
        if not isinstance(request, dict):
            raise InvalidBodyError("missing an object at request.json")
        # Portkey removes the caller's headers, and passes on the object in x-portkey-metadata.
        if isinstance(metadata := call.get("metadata"), dict):
            self.option_headers = {name.lower(): str(value) for name, value in metadata.items()}
        identity = find_identity(request)
        identity = identity._replace(user_id=identity.user_id or self.option_headers.get("_user", ""))
        return Prompt(find_turns(request), uses_signed_thinking(request), identity)
