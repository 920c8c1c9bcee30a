"""Reads OpenTelemetry spans and log records that follow the GenAI semantic conventions."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from typing import Any

from lexmend_service.audit.logged_request import LoggedRequest, RecordError, decode_value, parse_request
from lexmend_service.protocols.turns import JsonObject, Turn, enumerate_objects

INFERENCE_OPERATION = re.compile(
    "chat|completion|messages|responses|generate_content|pass_through|realtime", re.IGNORECASE
)
"""Matches the conventions' operation names, and the call types that LiteLLM uses in their place."""
_MESSAGES_ATTRIBUTE, _DEPRECATED_PROMPT_ATTRIBUTE = "gen_ai.input.messages", "gen_ai.prompt"
PROMPT_COLUMNS = (_MESSAGES_ATTRIBUTE, _DEPRECATED_PROMPT_ATTRIBUTE, "gen_ai.prompt.0.content", "attributes")
_OPERATION_ATTRIBUTE, _OPENLLMETRY_OPERATION_ATTRIBUTE = "gen_ai.operation.name", "llm.request.type"
ATTRIBUTE_PREFIXES = ("gen_ai.", _OPENLLMETRY_OPERATION_ATTRIBUTE)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
"""Up to version 1.36 of the conventions, each message of a request is an event."""
_PART_FIELDS = {"type", "text", "toolResult"}
"""Bedrock's content blocks have no type."""
_OTLP_LEVELS = (("resourcespans", "scopeSpans", "spans"), ("resourcelogs", "scopeLogs", "logRecords"))


def find_otlp_records(row: JsonObject) -> Iterator[JsonObject]:
    """Yield the spans or log records of an OTLP/JSON export request."""
    for resources_key, scopes_key, records_key in _OTLP_LEVELS:
        for _, resource in enumerate_objects(row.get(resources_key)):
            for _, scope in enumerate_objects(resource.get(scopes_key)):
                records = (record for _, record in enumerate_objects(scope.get(records_key)))
                yield from _merge_message_records(records)


def flatten_attributes(record: JsonObject) -> JsonObject:
    """Return `record` with its GenAI attributes, and those of its events, as top-level fields."""
    attributes: JsonObject = {}
    for owner in [*(event for _, event in enumerate_objects(record.get("events"))), record]:
        attributes |= _convert_attributes(decode_value(owner.get("attributes")))
    return record | {name: value for name, value in attributes.items() if name.startswith(ATTRIBUTE_PREFIXES)}


def is_span(record: JsonObject) -> bool:
    has_span_id = "attributes" in record and ("spanid" in record or "parent_id" in record)
    return has_span_id or any(name.startswith(ATTRIBUTE_PREFIXES) for name in record)


def parse_span(record: JsonObject) -> LoggedRequest | None:
    """Return None if the span is not an inference call. An agent's span repeats the messages of its calls."""
    operation = record.get(_OPERATION_ATTRIBUTE) or record.get(_OPENLLMETRY_OPERATION_ATTRIBUTE)
    if operation and not INFERENCE_OPERATION.search(str(operation)):
        return None
    messages = (
        record.get(_MESSAGES_ATTRIBUTE)
        or _find_indexed_messages(record)
        or record.get(_DEPRECATED_PROMPT_ATTRIBUTE)
        or (operation and _find_event_messages(record))
    )
    if not messages:
        if operation:
            raise RecordError(
                f"the span has no {_MESSAGES_ATTRIBUTE}; enable the capture of message content, "
                "or pass the log records if the messages are exported as such"
            )
        return None
    request = parse_request(messages, _MESSAGES_ATTRIBUTE)
    system_turns = _find_system_turns(decode_value(record.get("gen_ai.system_instructions")))
    return LoggedRequest(system_turns + request.turns, len(system_turns) + request.history_length)


def _merge_message_records(records: Iterable[JsonObject]) -> Iterator[JsonObject]:
    """Yield `records`, with the message events of each call merged into one inference span."""
    events_by_span: dict[str | int, list[JsonObject]] = {}
    for index, record in enumerate(records):
        name = record.get("eventName") or _convert_attributes(record.get("attributes")).get("event.name")
        if _MESSAGE_EVENT.fullmatch(str(name)):
            event = {"name": name, "attributes": decode_value(_convert_any_value(record.get("body")))}
            events_by_span.setdefault(str(record.get("spanId") or "") or index, []).append(event)
        else:
            yield {"attributes": {}} | record
    yield from ({_OPERATION_ATTRIBUTE: "chat", "events": events} for events in events_by_span.values())


def _find_event_messages(record: JsonObject) -> list[JsonObject]:
    messages = []
    for _, event in enumerate_objects(record.get("events")):
        match = _MESSAGE_EVENT.fullmatch(str(event.get("name")))
        if match and (content := _convert_attributes(event.get("attributes")).get("content")):
            messages.append({"role": match[1], "content": _decode_parts(content)})
    return messages


def _find_system_turns(instructions: object) -> list[Turn]:
    texts = [instructions, *(part.get("content") for _, part in enumerate_objects(instructions))]
    return [Turn("system", [((), text)]) for text in texts if text and isinstance(text, str)]


def _find_indexed_messages(record: JsonObject) -> list[JsonObject]:
    """Return the messages that OpenLLMetry stores as gen_ai.prompt.N.role and gen_ai.prompt.N.content."""
    prefixes = (f"gen_ai.prompt.{index}." for index in count())
    return [
        {
            "role": record.get(f"{prefix}role") or "user",
            "content": _decode_parts(record.get(f"{prefix}content")),
        }
        for prefix in takewhile(
            lambda prefix: record.get(f"{prefix}role") or record.get(f"{prefix}content"), prefixes
        )
    ]


def _decode_parts(content: object) -> object:
    parts = decode_value(content)
    is_part_list = any(_PART_FIELDS & part.keys() for _, part in enumerate_objects(parts))
    return parts if is_part_list else content


def _convert_attributes(attributes: object) -> JsonObject:
    """OTLP has a list of keys and typed values; the SDKs' console exporters have an object."""
    if isinstance(attributes, dict):
        return attributes
    return {
        str(item.get("key")): _convert_any_value(item.get("value"))
        for _, item in enumerate_objects(attributes)
    }


def _convert_any_value(value: object) -> Any:
    match value:
        case {"stringValue": text}:
            return text
        case {"arrayValue": {"values": list(values)}}:
            return list(map(_convert_any_value, values))
        case {"kvlistValue": {"values": list(values)}}:
            return _convert_attributes(values)
        case _:
            return None
