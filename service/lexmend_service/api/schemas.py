"""The bodies of the guard API."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lexmend import Repair, Report
from lexmend_service.errors import RequestError
from lexmend_service.protocols.option_headers import MAX_ENTRY_CHARS
from lexmend_service.protocols.turns import MAX_TEXTS, JsonObject

MAX_VOCABULARY = 10_000
VocabularyEntries = list[Annotated[str, Field(max_length=MAX_ENTRY_CHARS)]]


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    vocabulary: VocabularyEntries = Field(
        [], max_length=MAX_VOCABULARY, description="Additional vocabulary, for this call only."
    )
    all_typed: bool = Field(False, description="Treat the whole text as typed, without context detection.")


class OneText(_Query):
    text: str


class ManyTexts(_Query):
    texts: list[str] = Field(max_length=MAX_TEXTS)


class Reports(BaseModel):
    results: list[Report]


class Repairs(BaseModel):
    results: list[Repair]


class ErrorDetail(BaseModel):
    message: str
    type: str
    param: None
    code: str


class Error(BaseModel):
    error: ErrorDetail


def parse_query(body: JsonObject) -> OneText | ManyTexts:
    if ("text" in body) == ("texts" in body):
        raise RequestError(
            422, "invalid_request", 'Send either "text", a string, or "texts", a list of strings.'
        )
    return validate_body(OneText, body) if "text" in body else validate_body(ManyTexts, body)


def validate_body[Query: BaseModel](model: type[Query], body: JsonObject) -> Query:
    # Checked first, since pydantic would build an error for each of a million keys or items.
    unknown = next((name for name in body if name not in model.model_fields), None)
    if unknown is not None:
        raise RequestError(422, "invalid_request", f"Unknown field {unknown[:50]!r}.")
    for name, limit in (("texts", MAX_TEXTS), ("vocabulary", MAX_VOCABULARY)):
        if isinstance(body.get(name), list) and len(body[name]) > limit:
            raise RequestError(400, "too_large", f"{name} has more than {limit:,} items.")
    try:
        return model.model_validate(body)
    except ValidationError as error:
        first_error = error.errors(include_input=False)[0]
        location = ".".join(map(str, first_error["loc"]))
        raise RequestError(422, "invalid_request", f"{location}: {first_error['msg']}.") from None


def describe_operation(single_result: type[Report], result_list: type[BaseModel]) -> dict[str, Any]:
    """Return the OpenAPI options of a route that reads its body itself, to enforce the limits."""
    schema = {"oneOf": [OneText.model_json_schema(), ManyTexts.model_json_schema()]}
    return {
        "response_model": single_result | result_list,
        "responses": {status: {"model": Error} for status in (400, 401, 408, 413, 422, 500, 503)},
        "openapi_extra": {
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}
        },
    }
