"""The library over HTTP."""

from fastapi import APIRouter, Response

from lexmend import Repair, Report
from lexmend_service.api.dependencies import ApiCall, ApiCallDependency, JsonBytesResponse
from lexmend_service.api.schemas import OneText, Repairs, Reports, describe_operation, parse_query
from lexmend_service.protocols.option_headers import parse_vocabulary
from lexmend_service.protocols.user_text import EditsByPath
from lexmend_service.results import serialize_json
from lexmend_service.scoring.guard_calls import RequestVocabulary
from lexmend_service.scoring.mode import Mode, ModeDecision
from lexmend_service.scoring.policy import SchedulingPolicy
from lexmend_service.scoring.result import ScoringResult

_SCORE_PATH, _REPAIR_PATH = "/guard/v1/score", "/guard/v1/repair"
ROUTE_LABELS = {_SCORE_PATH: "guard_score", _REPAIR_PATH: "guard_repair"}

router = APIRouter()


@router.post(_SCORE_PATH, name="score", **describe_operation(Report, Reports))
async def score_texts(call: ApiCallDependency) -> Response:
    """Return the score, obfuscation, findings and skipped spans of each text."""
    return await _run_query(call, Mode.SCORE)


@router.post(_REPAIR_PATH, name="repair", **describe_operation(Repair, Repairs))
async def repair_texts(call: ApiCallDependency) -> Response:
    """Return each text repaired, with its edits, score and findings."""
    return await _run_query(call, Mode.REPAIR)


async def _run_query(call: ApiCall, mode: Mode) -> Response:
    executor, context = call.services.executor, call.connection.context
    result = ScoringResult(ModeDecision(mode))
    context.set_result(result)
    query = parse_query(await call.parse_json())
    texts = [query.text] if isinstance(query, OneText) else query.texts
    vocabulary = RequestVocabulary.from_entries(
        [*parse_vocabulary(call.connection.headers), *query.vocabulary]
    )
    results = await executor.repair_texts(
        texts, vocabulary, call.scheduling_options, all_typed=query.all_typed
    )

    repairs = [repair for repair, _ in results]
    edits: EditsByPath = {
        ("text",) if isinstance(query, OneText) else ("texts", index): list(repair.edits)
        for index, repair in enumerate(repairs)
        if repair.edits and mode is Mode.REPAIR
    }
    obfuscation = max((repair.obfuscation for repair in repairs), default=None)
    result = result._replace(edits=edits, obfuscation=obfuscation)
    context.record_result(result.complete([score for _, score in results]))

    reports = [repair if mode is Mode.REPAIR else _create_report(repair) for repair in repairs]
    response = reports[0] if isinstance(query, OneText) else {"results": reports}
    options = SchedulingPolicy(call.services.settings, context).for_completion()
    return JsonBytesResponse(
        await executor.run_body_function(call.body, lambda: serialize_json(response), options)
    )


def _create_report(repair: Repair) -> Report:
    return Report(repair.score, repair.findings, skipped=repair.skipped, obfuscation=repair.obfuscation)
