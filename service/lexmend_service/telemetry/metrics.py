"""Prometheus metrics, summed over the workers. Every label's values come from a fixed set in this package.

prometheus_client picks its multiprocess mode on import, so only workers import this module.
"""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

REQUESTS = Counter("lexmend_requests", "Finished requests.", ["route", "mode", "cohort", "outcome"])
PROMPTS = Counter(
    "lexmend_prompts", "Requests by the result of scoring.", ["route", "mode", "cohort", "status"]
)
FAIL_OPEN = Counter("lexmend_fail_open", "Requests forwarded without a complete score.", ["reason"])
FINDINGS = Counter("lexmend_findings", "Likely typos found.", ["route", "cohort"])
EDITS = Counter("lexmend_edits", "Edits made.", ["route", "cohort"])
SHADOW_EDITS = Counter(
    "lexmend_shadow_edits", "Edits that repair mode would have made, not applied.", ["route", "cohort"]
)
LOST_EDIT_RECORDS = Counter("lexmend_edit_log_lost_records", "Records that the edit log could not write.")
CHARACTERS = Counter(
    "lexmend_characters", "Characters of user turns: checked, or skipped for a reason.", ["route", "state"]
)
CACHE_HITS = Counter("lexmend_cache_hits", "Texts whose result was cached.")
CACHE_MISSES = Counter("lexmend_cache_misses", "Texts whose result was not cached.")
NOISE = Histogram(
    "lexmend_noise_score",
    "A request's estimated share of corrupted words.",
    ["route", "cohort"],
    buckets=(0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
)
OBFUSCATION = Histogram(
    "lexmend_obfuscation_score",
    "The largest share of disguised words among a request's user turns.",
    ["route"],
    buckets=(0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
)
ADDED_LATENCY = Histogram(
    "lexmend_added_latency_seconds",
    "Time by which scoring delayed a request and its response headers.",
    ["route", "mode"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30),
)
UPSTREAM_LATENCY = Histogram(
    "lexmend_upstream_latency_seconds",
    "Time from calling the upstream to its response headers.",
    ["route", "cohort"],
    buckets=(0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600),
)
OPEN_STREAMS = Gauge("lexmend_open_streams", "Streamed responses being relayed.", multiprocess_mode="livesum")
QUEUED = Gauge("lexmend_scoring_queue", "Requests waiting for or in scoring.", multiprocess_mode="livesum")
BUILD = Gauge(
    "lexmend_build_info",
    "The version, and a digest of the models and settings that decide a repair.",
    ["version", "fingerprint"],
    multiprocess_mode="livemax",
)

# An alert on a rate misses a counter's first increase unless the series already exists.
for _reason in ("error", "overloaded", "too_large", "unreadable"):
    FAIL_OPEN.labels(_reason)


@cache
def get_series[Metric: (Counter, Histogram)](metric: Metric, *label_values: str) -> Metric:
    """Return `metric.labels(*label_values)`, which validates and locks on every call."""
    return metric.labels(*label_values)


def render_metrics() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)
