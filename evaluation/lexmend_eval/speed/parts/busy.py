"""Small prompts while the guard API works on a huge text, and the memory that the worker then has."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import aiohttp
import uvloop

from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call, create_session, require_success, send
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.routes import GUARD, build_call, build_chat_call
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, Timings, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus

_PROMPTS = 400
_REQUESTS_PER_SECOND = 50
_HUGE_TEXTS = {"clean": 3, "noisy": 1}
"""More than can be read while the small prompts last."""
_MAX_RATIO = 3
_MAX_MEGABYTES = 500


class _Phase(NamedTuple):
    timings: Timings
    worker: float
    """Megabytes of PSS, as is `family`."""
    family: float
    """With the worker's children, of which one reads long texts."""
    resident: float
    """Megabytes of the worker's RSS, which its PSS cannot pass whatever else shares the models' files."""


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts = corpus.create_texts()
    small = [
        build_chat_call(text, "repair")
        for text in texts.take_prompts("clean", settings.scale_count(_PROMPTS))
    ]
    loads = {
        f"{settings.longest:,} {kind} words": texts.take_sized(kind, settings.longest, number)
        for kind, number in _HUGE_TEXTS.items()
    }
    with servers.start_upstream(settings) as upstream:
        alone = _run_phase(settings, upstream, small, [])
        busy = {background: _run_phase(settings, upstream, small, huge) for background, huge in loads.items()}

    for background, phase in {"nothing": alone, **busy}.items():
        memory = {"worker_MB": phase.worker, "with_long_reader_MB": phase.family}
        yield TableRow("Beside a huge text", {"beside": background, **phase.timings.to_columns(), **memory})
    for background, phase in busy.items():
        actual, baseline = phase.timings.p99, alone.timings.p99
        basis = (
            f"{format_number(actual)} against {format_number(baseline)} ms at "
            f"{_REQUESTS_PER_SECOND} a second; {servers.LEXMEND_THREADS}"
        )
        name = f"Small prompts beside {background}: times their p99 alone"
        yield Target(name, actual / baseline, f"{basis}, and 1 thread for long texts", at_most=_MAX_RATIO)
    phases = (alone, *busy.values())
    basis = (
        f"the most after those loads; its RSS is at most "
        f"{format_number(max(entry.resident for entry in phases))} MB"
    )
    yield Target("A worker: MB (PSS)", max(entry.worker for entry in phases), basis, at_most=_MAX_MEGABYTES)
    name, family = "A worker with its reader of long texts: MB (PSS)", max(entry.family for entry in phases)
    yield Target(name, family, "the most at the end of those loads", at_most=_MAX_MEGABYTES)


def _run_phase(
    settings: SpeedSettings, upstream: ServerProcess, small: list[Call], huge: list[str]
) -> _Phase:
    """A new service, so that every phase gets the same prompts unseen."""
    with servers.start_lexmend(settings, upstream) as service:
        if huge:
            servers.start_long_reader(service)
        timings = uvloop.run(
            _send_paced(service.url, small, [build_call(GUARD, text, "repair") for text in huge])
        )
        [worker] = service.children()
        own, *others = (process.memory_full_info() for process in (worker, *worker.children()))
        return _Phase(timings, own.pss / 1e6, sum(entry.pss for entry in (own, *others)) / 1e6, own.rss / 1e6)


async def _send_paced(url: str, small: Sequence[Call], huge: Sequence[Call]) -> Timings:
    """Prompts leave on time whether or not the last is answered, so a stall counts for all that it hits."""
    async with create_session() as client:
        background = asyncio.create_task(_send_continuously(client, url, huge))
        sent = []
        for entry in small:
            await asyncio.sleep(1 / _REQUESTS_PER_SECOND)
            sent.append(asyncio.create_task(send(client, url, entry)))
        responses = await asyncio.gather(*sent)
        if background.done():
            background.result()
        background.cancel()
    return require_success(responses)


async def _send_continuously(client: aiohttp.ClientSession, url: str, calls: Sequence[Call]) -> None:
    while calls:
        for entry in calls:
            require_success([await send(client, url, entry)])
