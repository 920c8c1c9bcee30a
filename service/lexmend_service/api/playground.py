"""The playground: one page, and the two calls that it makes."""

import secrets

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from lexmend import Message, __version__
from lexmend_service import templates
from lexmend_service.api.dependencies import ApiCallDependency, JsonBytesResponse, ServicesDependency
from lexmend_service.api.playground_view import FINDING_REASONS, SKIP_REASONS, split_segments, split_tokens
from lexmend_service.api.schemas import VocabularyEntries, validate_body
from lexmend_service.chat_client import ChatClient
from lexmend_service.errors import ObfuscationLimitError, UpstreamNotConfiguredError
from lexmend_service.protocols.option_headers import MAX_ENTRY_CHARS
from lexmend_service.results import serialize_json
from lexmend_service.scoring.guard_calls import RequestVocabulary
from lexmend_service.settings import LOCAL, Key

_INSPECT_PATH, _ANSWER_PATH = "/playground/inspect", "/playground/answer"
PATHS = frozenset({"/", _INSPECT_PATH, _ANSWER_PATH})
ROUTE_LABELS = dict.fromkeys((_INSPECT_PATH, _ANSWER_PATH), "playground")

MAX_CHARS = 20_000
"""Each token becomes an element of the page."""

router = APIRouter(include_in_schema=False)


class _Prompt(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=MAX_CHARS)
    vocabulary: VocabularyEntries = []


class _Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=2 * MAX_CHARS)  # a repair can lengthen a text
    model: str | None = None
    upstream_key: Key | None = None


@router.api_route("/", methods=["GET", "HEAD"])
async def get_page(services: ServicesDependency) -> Response:
    settings, nonce = services.settings, secrets.token_urlsafe()
    content = templates.render_template(
        "playground/page.html",
        nonce=nonce,
        version=__version__,
        config={
            "maxChars": MAX_CHARS,
            "maxEntryChars": MAX_ENTRY_CHARS,
            "skipReasons": SKIP_REASONS,
            "findingReasons": FINDING_REASONS,
        },
        has_upstream=settings.upstream is not None,
        is_local=settings.upstream == LOCAL,
        needs_key=settings.api_key is not None,
        has_upstream_key=settings.upstream_api_key is not None,
    )
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(content, headers={"content-security-policy": policy})


@router.post(_INSPECT_PATH)
async def inspect_text(call: ApiCallDependency) -> Response:
    executor, options = call.services.executor, call.scheduling_options
    prompt = validate_body(_Prompt, await call.parse_json())
    text, vocabulary = prompt.text, RequestVocabulary.from_entries(prompt.vocabulary)
    [(repair, _)] = await executor.repair_texts([text], vocabulary, options)
    typed_spans, repaired_spans = await executor.find_token_spans([text, repair.text], options)
    conversation = await executor.run_body_steps(
        call.body, call.services.pipeline.reader.read_stepwise([Message("user", (text,))]), options
    )
    response = {
        "repair": repair,
        "segments": split_segments(text, repair),
        "tokens": {
            "typed": split_tokens(text, typed_spans),
            "repaired": split_tokens(repair.text, repaired_spans),
        },
        "restriction": conversation.turns[0].restriction,  # why the proxy would only score the message
    }
    return JsonBytesResponse(serialize_json(response))


@router.post(_ANSWER_PATH)
async def ask_upstream(call: ApiCallDependency) -> Response:
    services, question = call.services, validate_body(_Question, await call.parse_json())
    if services.upstream is None:
        raise UpstreamNotConfiguredError
    if (limit := services.settings.max_obfuscation) is not None:
        [(repair, _)] = await services.executor.repair_texts(
            [question.text], RequestVocabulary(), call.scheduling_options
        )
        if repair.obfuscation > limit:
            raise ObfuscationLimitError(repair.obfuscation)
    chat = ChatClient(services.upstream, services.settings.upstream_api_key or question.upstream_key)
    model = question.model or await chat.get_default_model()
    return JsonBytesResponse(
        serialize_json({"model": model, "answer": await chat.complete(model, question.text)})
    )
