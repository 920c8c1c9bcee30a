"""Unseen prompts through the proxy, beside LiteLLM doing no checks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call, require_success, run_load
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.routes import build_chat_call
from lexmend_eval.speed.http.throughput import CLIENTS, Throughput, measure_throughput
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, Timings, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus

_MODES = ("score", "repair")
_ROUNDS = 4
_SEQUENTIAL_COUNT = 60
_CONCURRENT_COUNT = 160
_NOISY_SHARE = 0.2
_MIN_RATE_RATIO, _MIN_NOISY_RATE_RATIO = 8, 3
_MAX_LATENCY_RATIO = 0.25


@dataclass
class _Side:
    server: ServerProcess
    mode: str
    headers: dict[str, str] = field(default_factory=dict)
    added_ms: list[float] = field(default_factory=list)
    load: Throughput = field(default_factory=Throughput)
    noisy_load: Throughput = field(default_factory=Throughput)

    @property
    def added(self) -> Timings:
        return Timings(self.added_ms)

    def run_round(
        self, sequential: Sequence[str], concurrent: Sequence[str], upstream: ServerProcess
    ) -> None:
        """Added latency is a call's time less the median of the same calls to the upstream itself."""
        calls = self._build_calls(sequential)
        direct = require_success(run_load(upstream.url, calls)).median
        self.added_ms += [ms - direct for ms in require_success(run_load(self.server.url, calls)).values]
        self.load += measure_throughput(self.server, self._build_calls(concurrent))

    def measure_noisy_load(self, prompts: Sequence[str]) -> None:
        self.noisy_load += measure_throughput(self.server, self._build_calls(prompts))

    def cells(self, name: str, cache: str) -> Iterator[TableRow]:
        yield TableRow("Added latency", {"side": name, "cache": cache, **self.added.to_columns()})
        yield TableRow("Proxy throughput", {"side": name, "cache": cache, **self.load.to_columns()})
        if self.noisy_load.requests:
            labels = {"side": name, "cache": f"{cache}, {_NOISY_SHARE:.0%} noisy"}
            yield TableRow("Proxy throughput", {**labels, **self.noisy_load.to_columns()})

    def _build_calls(self, texts: Sequence[str]) -> list[Call]:
        return [build_chat_call(text, self.mode).with_headers(self.headers) for text in texts]


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts = corpus.create_texts()
    with ExitStack() as stack:
        upstream = stack.enter_context(servers.start_upstream(settings))
        actual = [
            _Side(stack.enter_context(servers.start_lexmend(settings, upstream)), mode) for mode in _MODES
        ]
        baseline = None
        if settings.litellm and settings.litellm.is_file():
            gateway, key = stack.enter_context(servers.start_litellm(settings, settings.litellm, upstream))
            baseline = _Side(gateway, "off", key)

        for _ in range(_ROUNDS):  # in turns, so that a temporary slowdown affects every side
            prompts = [
                texts.take_prompts("clean", settings.scale_count(default_count))
                for default_count in (_SEQUENTIAL_COUNT, _CONCURRENT_COUNT)
            ]
            mixed_prompts = texts.mix_prompts(_NOISY_SHARE, settings.scale_count(_CONCURRENT_COUNT))
            for side in filter(None, (*actual, baseline)):
                side.run_round(prompts[0], prompts[1], upstream)
                side.measure_noisy_load(mixed_prompts)

        for side in actual:
            again = _Side(side.server, side.mode)
            again.run_round(prompts[0], prompts[1] * _ROUNDS, upstream)
            yield from side.cells(f"lexmend, {side.mode}", "unseen")
            yield from again.cells(f"lexmend, {side.mode}", "seen before")
            yield from _build_targets(f"Proxy, {side.mode} mode, against LiteLLM", side, baseline)
        if baseline:
            yield from baseline.cells("LiteLLM", "unseen")


def _build_targets(name: str, actual: _Side, baseline: _Side | None) -> Iterator[Target]:
    rate, latency = f"{name}: times the requests a second", f"{name}: share of the median added latency"
    noisy_rate = f"{rate}, one prompt in five noisy"
    if baseline is None:
        reason = "LiteLLM was not found; give its program with --litellm"
        yield Target(rate, None, reason, at_least=_MIN_RATE_RATIO)
        yield Target(noisy_rate, None, reason, at_least=_MIN_NOISY_RATE_RATIO)
        yield Target(latency, None, reason, at_most=_MAX_LATENCY_RATIO)
        return
    threads = f"{servers.LEXMEND_THREADS}, against 1 worker"
    for label, actual_rate, baseline_rate, min_ratio in (
        (rate, actual.load.rate, baseline.load.rate, _MIN_RATE_RATIO),
        (noisy_rate, actual.noisy_load.rate, baseline.noisy_load.rate, _MIN_NOISY_RATE_RATIO),
    ):
        basis = f"{format_number(actual_rate)} against {format_number(baseline_rate)} for {CLIENTS} clients"
        yield Target(label, actual_rate / baseline_rate, f"{basis}; {threads}", at_least=min_ratio)
    medians = f"{format_number(actual.added.median)} against {format_number(baseline.added.median)} ms"
    means = f"means {format_number(actual.added.mean)} and {format_number(baseline.added.mean)}"
    share = actual.added.median / baseline.added.median
    yield Target(latency, share, f"{medians} ({means}); {threads}", at_most=_MAX_LATENCY_RATIO)
