"""Where each vendor's log keeps its requests, and the field that `--column` names."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from lexmend.tabular import normalize_name
from lexmend_service.audit import opentelemetry
from lexmend_service.audit.logged_request import (
    REQUEST_FIELDS,
    LoggedRequest,
    RecordError,
    decode_value,
    parse_request,
)
from lexmend_service.protocols.definitions import find_endpoint
from lexmend_service.protocols.turns import JsonObject, enumerate_objects

PROMPT_COLUMNS = (*REQUEST_FIELDS, "proxy_server_request", *opentelemetry.PROMPT_COLUMNS)
"""A table has one of these, unless `--column` names another."""
_TYPE_COLUMNS = ("custom_id", "url", "call_type", "run_type", "type")
_ENVELOPE_FIELDS = ("data", "runs", "observations")
"""Of API responses and downloads that hold a list of records."""
_LANGFUSE_OTHER_TYPES = (
    "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"
)  # fmt: skip


class LogShape(NamedTuple):
    name: str
    matches: Callable[[JsonObject], bool]
    parse: Callable[[JsonObject], LoggedRequest | None]
    """Returns None for a record that is not an LLM call."""


def find_shape(record: JsonObject) -> LogShape | None:
    return next((shape for shape in _SHAPES if shape.matches(record)), None)


def is_shape_column(column: str) -> bool:
    return column in (*PROMPT_COLUMNS, *_TYPE_COLUMNS) or column.startswith(opentelemetry.ATTRIBUTE_PREFIXES)


def expand_row(row: JsonObject, column: str | None) -> Iterator[JsonObject]:
    """Yield the records in `row`: those of an envelope, or else the row itself."""
    records = []
    if not any(name in row for name in (get_path_prefixes(column) if column else PROMPT_COLUMNS)):
        listed = (record for name in _ENVELOPE_FIELDS for _, record in enumerate_objects(row.get(name)))
        records = [_normalize_keys(record) for record in (*listed, *opentelemetry.find_otlp_records(row))]
    return map(opentelemetry.flatten_attributes, records or [row])


def get_path_prefixes(path: str) -> list[str]:
    """Return each name that the first field of the dotted `path` may have, longest first."""
    return list(accumulate(path.split("."), lambda prefix, name: f"{prefix}.{name}"))[::-1]


def resolve_path(value: Any, path: str) -> Any:
    """Return the value at the dotted `path`, or None. A field's name may contain dots itself."""
    value = decode_value(value)
    for prefix in get_path_prefixes(path):
        if (child := _get_child(value, prefix)) is not None:
            return child if prefix == path else resolve_path(child, path[len(prefix) + 1 :])
    return None


def _get_child(value: object, name: str) -> Any:
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", name):
        return value[int(name)] if -len(value) <= int(name) < len(value) else None
    return _normalize_keys(value).get(name) if isinstance(value, dict) else None


def _normalize_keys(fields: JsonObject) -> JsonObject:
    return {normalize_name(str(name)): value for name, value in fields.items()}


def _parse_batch_request(record: JsonObject) -> LoggedRequest | None:
    body, url = decode_value(record["body"]), record.get("url")
    if not (isinstance(body, dict) and isinstance(url, str)):
        return parse_request(body, "body")
    endpoint = find_endpoint(url)
    turns = list(endpoint.find_turns(body)) if endpoint else []
    return LoggedRequest.from_body(body, turns) if turns else None


def _parse_litellm_record(record: JsonObject) -> LoggedRequest | None:
    call_type = record["call_type"]  # empty for a failed request
    if call_type and not opentelemetry.INFERENCE_OPERATION.search(str(call_type)):
        return None
    for name in ("proxy_server_request", "messages"):
        if value := decode_value(record.get(name)):
            return parse_request(value, name)
    raise RecordError("LiteLLM stored no prompt; enable its store_prompts_in_spend_logs")


def _parse_langsmith_run(record: JsonObject) -> LoggedRequest | None:
    is_llm_run = str(record["run_type"]).lower() in ("llm", "chat_model")
    return parse_request(record["inputs"], "inputs") if is_llm_run else None


def _parse_langfuse_observation(record: JsonObject) -> LoggedRequest | None:
    return parse_request(record["input"], "input") if record["type"] == "GENERATION" else None


_SHAPES = (
    LogShape("OpenAI batch", lambda record: {"custom_id", "body"} <= record.keys(), _parse_batch_request),
    LogShape(
        "LiteLLM",
        lambda record: (
            "call_type" in record and not record.keys().isdisjoint({"proxy_server_request", "messages"})
        ),
        _parse_litellm_record,
    ),
    LogShape("LangSmith", lambda record: {"run_type", "inputs"} <= record.keys(), _parse_langsmith_run),
    LogShape(
        "Langfuse",
        lambda record: "input" in record and record.get("type") in ("GENERATION", *_LANGFUSE_OTHER_TYPES),
        _parse_langfuse_observation,
    ),
    LogShape("OpenTelemetry", opentelemetry.is_span, opentelemetry.parse_span),
)
