"""What the proxy only passes on, beside a bare relay: mode off, streamed chunks and a large image."""

import base64
import random
from collections.abc import Iterator

from lexmend_eval.speed.baselines.upstream import STREAM_EVENTS
from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call, run_interleaved
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.routes import build_chat_call, build_user_message
from lexmend_eval.speed.http.throughput import Throughput, measure_throughput
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus, Texts

_ROUNDS = 5
_MIN_RATE_RATIO = 0.7
_IMAGE_BYTES = 10_000_000
_IMAGES = 5


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts = corpus.create_texts()
    [prompt] = texts.take_prompts("clean", 1)
    with (
        servers.start_upstream(settings) as upstream,
        servers.start_lexmend(settings, upstream) as service,
        servers.start_bare_relay(settings, upstream) as bare,
    ):
        yield from _measure_rates(
            "Mode off", service, bare, [build_chat_call(prompt, "off")] * settings.scale_count(2000)
        )
        streams = [build_chat_call(prompt, "off", stream=True)] * settings.scale_count(160)
        yield from _measure_rates(f"Streams of {STREAM_EVENTS} chunks", service, bare, streams)
        yield from _measure_images(settings, texts, service, bare)


def _measure_rates(
    load: str, service: ServerProcess, bare: ServerProcess, calls: list[Call]
) -> Iterator[Measurement]:
    actual = baseline = Throughput()
    for _ in range(_ROUNDS):  # in turns, so that a temporary slowdown affects both
        actual += measure_throughput(service, calls)
        baseline += measure_throughput(bare, calls)
    yield TableRow("Relay", {"load": load, "side": "lexmend", **actual.to_columns()})
    yield TableRow("Relay", {"load": load, "side": "bare relay", **baseline.to_columns()})
    # Where the upstream or the client sets the pace, both rates are its rate, and only the CPU time differs.
    basis = (
        f"{format_number(actual.rate)} against {format_number(baseline.rate)} requests a second, for "
        f"{format_number(actual.cpu_ms)} and {format_number(baseline.cpu_ms)} ms of CPU a request; "
        f"1 event loop each"
    )
    share = actual.rate / baseline.rate
    yield Target(f"{load}: share of the bare relay's rate", share, basis, at_least=_MIN_RATE_RATIO)


def _measure_images(
    settings: SpeedSettings, texts: Texts, service: ServerProcess, bare: ServerProcess
) -> Iterator[TableRow]:
    encoded = base64.b64encode(random.Random(0).randbytes(_IMAGE_BYTES)).decode()
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}}
    sides = [("bare relay", bare, "off", "clean"), ("lexmend", service, "off", "clean")]
    sides += [("lexmend", service, mode, kind) for mode in ("score", "repair") for kind in ("clean", "noisy")]
    for side, server, mode, kind in sides:
        calls = [
            build_chat_call("", mode, messages=[build_user_message([image, {"type": "text", "text": text}])])
            for text in texts.take_prompts(kind, settings.scale_count(_IMAGES))
        ]
        [timings] = run_interleaved([(server.url, calls)])
        measurements = {"n": len(calls), "median_ms": timings.median}
        yield TableRow("A 10 MB image", {"side": side, "mode": mode, "text": kind, **measurements})
