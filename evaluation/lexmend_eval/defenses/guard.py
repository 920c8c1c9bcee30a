"""lexmend as a defense, in this process or through a running service."""

import json
from http.client import HTTPException
from urllib.request import Request, urlopen

from pydantic import TypeAdapter

from lexmend import Guard, Repair
from lexmend_eval.backends.base import RequestFailure, build_messages
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.errors import get_first_line

_REPAIR_ADAPTER = TypeAdapter(Repair)
_TIMEOUT_SECONDS = 120


def repair_text(guard: Guard, text: str) -> DefenseResult:
    return _to_result(guard.repair(text))


def repair_message(guard: Guard, system: str | None, text: str) -> DefenseResult:
    """Repair `text` as the proxy does: as a user turn, after the system prompt, with a size limit."""
    repair = guard.repair_messages(build_messages(text, system)).results[-1]
    return _to_result(repair) if repair else DefenseResult(text)


def repair_over_http(guard_url: str, text: str) -> DefenseResult | RequestFailure:
    body, headers = json.dumps({"text": text}).encode(), {"content-type": "application/json"}
    try:
        with urlopen(
            Request(f"{guard_url}/guard/v1/repair", body, headers), timeout=_TIMEOUT_SECONDS
        ) as response:
            return _to_result(_REPAIR_ADAPTER.validate_json(response.read()))
    except (OSError, HTTPException, ValueError) as error:
        return RequestFailure(f"the guard service returned no repair: {get_first_line(error)}")


def _to_result(repair: Repair) -> DefenseResult:
    """Findings are calibrated, so a word is flagged at a probability of 0.5."""
    spans = tuple((finding.start, finding.end) for finding in repair.findings if finding.probability >= 0.5)
    return DefenseResult(repair.text, spans, repair=repair)
