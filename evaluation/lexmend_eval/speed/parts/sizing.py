"""Requests a second of a replica that has one core, by the share of noisy prompts, and of two replicas."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import perf_counter

from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.routes import build_chat_call
from lexmend_eval.speed.http.throughput import Throughput, measure_throughput
from lexmend_eval.speed.metrics import Measurement, TableRow
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus, Texts

_LOADS = ((1, 0.0, 500), (1, 0.2, 300), (1, 1.0, 100), (2, 0.2, 300))
"""Replicas, the share of noisy prompts, and the requests for each replica."""


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts, cores = corpus.create_texts(), sorted(os.sched_getaffinity(0))[:2]
    with ExitStack() as stack:
        upstream = stack.enter_context(servers.start_upstream(settings))
        replicas = [
            _pin_to_core(stack.enter_context(servers.start_lexmend(settings, upstream)), core)
            for core in cores
        ]
        for count, share, requests in _LOADS:
            if count <= len(replicas):
                loads = [_build_calls(texts, share, settings.scale_count(requests)) for _ in range(count)]
                labels = {"replicas": str(count), "noisy_prompts": f"{share:.0%}"}
                yield TableRow(
                    "Sizing", {**labels, **_measure_together(replicas[:count], loads).to_columns()}
                )


def _pin_to_core(replica: ServerProcess, core: int) -> ServerProcess:
    """Threads that start later inherit the core."""
    for worker in replica.children():
        for thread in worker.threads():
            os.sched_setaffinity(thread.id, {core})
    return replica


def _build_calls(texts: Texts, noisy_share: float, number: int) -> list[Call]:
    return [build_chat_call(text, "repair") for text in texts.mix_prompts(noisy_share, number)]


def _measure_together(replicas: list[ServerProcess], loads: list[list[Call]]) -> Throughput:
    started = perf_counter()
    with ThreadPoolExecutor(len(replicas)) as pool:
        total = sum(pool.map(measure_throughput, replicas, loads), Throughput())
    return Throughput(total.requests, perf_counter() - started, total.cpu_seconds)
