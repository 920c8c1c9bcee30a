"""The state of one request, and its metrics and log line."""

import logging
import random
import re
import time
from collections.abc import Hashable
from enum import StrEnum, auto

from lexmend_service.errors import RequestError
from lexmend_service.scoring.result import ScoringResult, ScoringStatus, count_edits
from lexmend_service.telemetry import metrics
from lexmend_service.telemetry.logs import log, log_request
from lexmend_service.telemetry.metrics import get_series

_VALID_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")
_UNREAD = ScoringResult()


class Outcome(StrEnum):
    OK = auto()
    UPSTREAM_4XX = auto()
    UPSTREAM_5XX = auto()
    UPSTREAM_UNREACHABLE = auto()
    UPSTREAM_TIMEOUT = auto()
    UPSTREAM_BROKEN = auto()
    CANCELLED = auto()
    REFUSED = auto()
    UNAVAILABLE = auto()
    ERROR = auto()


_ERROR_OUTCOMES = {
    500: Outcome.ERROR,
    502: Outcome.UPSTREAM_UNREACHABLE,
    503: Outcome.UNAVAILABLE,
    504: Outcome.UPSTREAM_TIMEOUT,
}


class RequestContext:
    def __init__(self, route: str, caller_id: str, client: Hashable) -> None:
        self.id = caller_id if _VALID_ID.fullmatch(caller_id) else f"{random.getrandbits(96):024x}"
        self.route = route
        self.client = client
        """Identifies the caller for fair scheduling. It is never logged."""
        self.outcome = Outcome.OK
        self.http_status: int | None = None
        self.result: ScoringResult | None = None
        self._error_fields: dict[str, str] = {}
        self._added_latency_seconds: float | None = None
        self._started = time.perf_counter()

    def set_result(self, result: ScoringResult) -> None:
        """Set the result for the response headers and the log line, without counting it."""
        self.result = result

    def record_result(self, result: ScoringResult) -> None:
        """Set the result, and count it unless it is pending."""
        self.result = result
        if result.status is not ScoringStatus.PENDING:
            _count_result(self.route, result)

    def record_error(self, error: RequestError, *, sets_outcome: bool = True) -> None:
        self._error_fields = {"code": error.code}
        if error.code == "upstream_unreachable":  # its message has only the type of aiohttp's error
            self._error_fields["cause"] = error.message
        if sets_outcome:
            self.outcome = _ERROR_OUTCOMES.get(error.status, Outcome.REFUSED)

    def add_latency(self, seconds: float) -> None:
        self._added_latency_seconds = (self._added_latency_seconds or 0) + seconds

    def observe_upstream_latency(self, seconds: float) -> None:
        cohort = (self.result or _UNREAD).decision.cohort
        get_series(metrics.UPSTREAM_LATENCY, self.route, cohort).observe(seconds)

    def observe_added_latency(self) -> None:
        if self._added_latency_seconds is not None:
            mode = (self.result or _UNREAD).decision.mode
            get_series(metrics.ADDED_LATENCY, self.route, mode).observe(self._added_latency_seconds)
            self._added_latency_seconds = None

    def finish(self) -> None:
        self.observe_added_latency()
        result = self.result or _UNREAD
        mode, cohort, _ = result.decision
        get_series(metrics.REQUESTS, self.route, mode, cohort, self.outcome).inc()
        if not log.isEnabledFor(logging.INFO):
            return
        fields = {
            "request_id": self.id,
            "route": self.route,
            "mode": mode,
            "cohort": cohort,
            "outcome": self.outcome,
            "http_status": self.http_status,
            "seconds": round(time.perf_counter() - self._started, 4),
        }
        if mode != "off" and result.status is not ScoringStatus.PENDING:
            fields |= {"status": result.status, "score": result.score, "edits": count_edits(result.edits)}
            if result.obfuscation is not None:
                fields["obfuscation"] = result.obfuscation
        log_request(fields | self._error_fields)


def _count_result(route: str, result: ScoringResult) -> None:
    mode, cohort, _ = result.decision
    get_series(metrics.PROMPTS, route, mode, cohort, result.status).inc()
    if result.has_failed_open:
        get_series(metrics.FAIL_OPEN, result.status).inc()
    counts = (
        (metrics.EDITS, count_edits(result.edits)),
        (metrics.SHADOW_EDITS, count_edits(result.shadow_edits)),
        (metrics.FINDINGS, sum(score.finding_count for score in result.scores)),
    )
    for counter, count in counts:
        series = get_series(counter, route, cohort)  # created even at 0, for ratios in alerts
        if count:
            series.inc(count)
    if result.score is not None:
        get_series(metrics.NOISE, route, cohort).observe(result.score)
    if result.obfuscation is not None:
        get_series(metrics.OBFUSCATION, route).observe(result.obfuscation)
    char_counts = {"context": result.context_length}
    for text_score in result.scores:
        for state, count in text_score.char_counts.items():
            char_counts[state] = char_counts.get(state, 0) + count
    for state, count in char_counts.items():
        if count:
            get_series(metrics.CHARACTERS, route, state).inc(count)
