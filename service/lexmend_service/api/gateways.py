"""lexmend as a guardrail of a LiteLLM or Portkey gateway."""

import json
from functools import partial

from fastapi import APIRouter, Response

from lexmend_service.api.dependencies import ApiCall, ApiCallDependency, JsonBytesResponse
from lexmend_service.errors import RequestError
from lexmend_service.protocols.gateway import GatewayCall
from lexmend_service.protocols.litellm import LiteLlmCall
from lexmend_service.protocols.option_headers import parse_vocabulary
from lexmend_service.protocols.portkey import PortkeyCall
from lexmend_service.scoring.mode import Mode, choose_mode
from lexmend_service.scoring.pipeline import PipelineOutput
from lexmend_service.scoring.policy import SchedulingPolicy
from lexmend_service.scoring.result import ScoringResult

_LITELLM_PATH, _PORTKEY_PATH = "/beta/litellm_basic_guardrail_api", "/guard/v1/portkey"
ROUTE_LABELS = {_LITELLM_PATH: "litellm", _PORTKEY_PATH: "portkey"}

router = APIRouter(include_in_schema=False)


@router.post(_LITELLM_PATH)
async def handle_litellm_call(call: ApiCallDependency) -> Response:
    gateway_call = LiteLlmCall(call.body, edit_bare_texts=call.services.settings.litellm_bare_texts)
    return await _handle_gateway_call(call, gateway_call)


@router.post(_PORTKEY_PATH)
async def handle_portkey_call(call: ApiCallDependency) -> Response:
    return await _handle_gateway_call(call, PortkeyCall(call.body))


async def _handle_gateway_call(call: ApiCall, gateway_call: GatewayCall) -> Response:
    try:
        output = await _process_gateway_call(call, gateway_call)
    except RequestError as error:
        output = PipelineOutput(ScoringResult(), error=error.detach())
    if not output.error:
        return JsonBytesResponse(output.body or gateway_call.unchanged_response)
    if call.services.settings.max_obfuscation is None or output.is_within_limit:
        raise output.error.detach()
    # A gateway may forward its request after an error status, but not after this response.
    call.connection.context.record_error(output.error, sets_outcome=False)
    return JsonBytesResponse(json.dumps(gateway_call.build_block_response(output.error.message)))


async def _process_gateway_call(call: ApiCall, gateway_call: GatewayCall) -> PipelineOutput:
    services, connection = call.services, call.connection
    options = SchedulingPolicy(services.settings, connection.context).for_blocking(fails_open=True)
    try:
        parse = partial(gateway_call.parse_prompt, connection.reservation.resize)
        await services.executor.run_body_function(call.body, parse, options)
    except RequestError as error:
        if error.code == "unreadable":  # a malformed call is the gateway's fault, so it never fails open
            raise
        gateway_call.parse_error = error.detach()
    headers = {**gateway_call.option_headers, **connection.headers}
    decision = choose_mode(services.settings, headers)
    if decision.mode is Mode.OFF:
        return PipelineOutput(ScoringResult())
    return await services.pipeline.process(
        gateway_call, decision, parse_vocabulary(headers), connection.context
    )
