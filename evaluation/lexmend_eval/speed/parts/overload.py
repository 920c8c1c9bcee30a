"""Noisy prompts at three times the capacity of one worker that has the default timeouts."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from time import perf_counter

import uvloop

from lexmend_eval.errors import BenchError
from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call, TimedResponse, create_session, require_success, run_load, send
from lexmend_eval.speed.http.routes import build_chat_call
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, Timings, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus, Texts

_LOAD_FACTOR = 3
_OVERLOAD_SECONDS, _CAPACITY_SECONDS = 45, 15
_MAX_CAPACITY = 600
"""Requests a second; it only bounds the prompts that are prepared."""
_CAPACITY_CLIENTS = 8
_MIN_CAPACITY_SHARE, _MAX_HOLD_SECONDS = 0.8, 2


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts, duration = corpus.create_texts(), settings.scale * _OVERLOAD_SECONDS
    with servers.start_upstream(settings) as upstream:
        with servers.start_lexmend(settings, upstream) as service:
            request_rate, repair_rate = _measure_capacity(
                service.url, texts, settings.scale * _CAPACITY_SECONDS
            )
        offered_rate = _LOAD_FACTOR * request_rate
        calls = _create_calls(texts, offered_rate * duration)
        with servers.start_lexmend(settings, upstream, sheds_load=True) as service:
            responses = uvloop.run(_send_on_schedule(service.url, calls, offered_rate))
    if failures := Counter(response.outcome for _, response in responses if response.outcome != 200):
        raise BenchError(f"requests failed, by HTTP status: {dict(failures)}")

    repair_rates = []
    for index in range(3):
        start, end = index * duration / 3, (index + 1) * duration / 3
        statuses = Counter(response.status for ended, response in responses if start <= ended < end)
        repair_rates.append(statuses["repaired"] / (end - start))
        rates = {
            "repaired_a_second": repair_rates[-1],
            "shed_a_second": statuses["overloaded"] / (end - start),
        }
        yield TableRow("Overload", {"seconds": f"{start:g} to {end:g}", **rates})

    name = f"{_LOAD_FACTOR} times capacity for {duration:g} s"
    basis = (
        f"{format_number(repair_rates[-1])} against {format_number(repair_rate)} repairs a second; "
        f"{servers.LEXMEND_THREADS}"
    )
    share = repair_rates[-1] / repair_rate
    yield Target(f"{name}: share of capacity in the last third", share, basis, at_least=_MIN_CAPACITY_SHARE)
    timings = Timings([response.ms for _, response in responses])
    basis = (
        f"{len(responses):,} requests at {format_number(offered_rate)} a second; "
        f"median {format_number(timings.median)} ms"
    )
    yield Target(f"{name}: longest request, s", max(timings.values) / 1000, basis, at_most=_MAX_HOLD_SECONDS)


def _create_calls(texts: Texts, call_count: float) -> list[Call]:
    return [build_chat_call(text, "repair") for text in texts.take_prompts("noisy", math.ceil(call_count))]


def _measure_capacity(url: str, texts: Texts, duration: float) -> tuple[float, float]:
    """Return the requests and the repairs a second in a closed loop, in which nothing is shed."""
    calls = _create_calls(texts, _MAX_CAPACITY * duration)
    started = perf_counter()
    timely_calls = takewhile(lambda _: perf_counter() - started < duration, calls)
    responses = run_load(url, timely_calls, clients=_CAPACITY_CLIENTS)
    seconds = perf_counter() - started
    require_success(responses)
    return len(responses) / seconds, sum(response.status == "repaired" for response in responses) / seconds


async def _send_on_schedule(
    url: str, calls: Sequence[Call], rate: float
) -> list[tuple[float, TimedResponse]]:
    """Send `calls` in an open loop, and return each answer with the seconds from the start to its arrival."""
    async with create_session() as client:
        started, tasks = perf_counter(), []

        async def send_call(call: Call) -> tuple[float, TimedResponse]:
            response = await send(client, url, call)
            return perf_counter() - started, response

        for index, call in enumerate(calls):
            await asyncio.sleep(max(0, started + index / rate - perf_counter()))
            tasks.append(asyncio.create_task(send_call(call)))
        return await asyncio.gather(*tasks)
