"""A worker's peak memory with many concurrent gzip bodies that each expand to 60 MB."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.speed.baselines.upstream import DELAY_HEADER
from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import Call, run_load
from lexmend_eval.speed.http.routes import CHAT, MODEL, build_user_message
from lexmend_eval.speed.metrics import Measurement, TableRow, Target
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus

_REQUEST_COUNT = 100
_BODY_BYTES = 60_000_000
_UPSTREAM_DELAY_SECONDS = 3
_MAX_MEGABYTES = 1000
_QUESTION = "Waht is teh capital of Peru? 🦙"
"""With one emoji, a Python string takes four bytes for each character."""


def measure(settings: SpeedSettings, _: Corpus) -> Iterator[Measurement]:
    request_count, peaks = settings.scale_count(_REQUEST_COUNT), []
    delay = {DELAY_HEADER: str(min(settings.scale, 1) * _UPSTREAM_DELAY_SECONDS)}
    with servers.start_upstream(settings) as upstream:
        for (content, body), mode in product(_create_bodies().items(), ("score", "repair")):
            call = Call(CHAT, body, {"content-encoding": "gzip", "x-lexmend-mode": mode, **delay})
            with servers.start_lexmend(settings, upstream, sheds_load=True) as service:
                responses = run_load(service.url, [call] * request_count, clients=request_count)
                servers.wait_until_idle(service)
                [worker] = service.children()
                peaks.append(
                    sum(_read_peak_megabytes(process.pid) for process in (worker, *worker.children()))
                )
            if failures := Counter(response.outcome for response in responses if response.outcome != 200):
                raise BenchError(f"requests failed, by HTTP status: {dict(failures)}")
            counts = Counter(response.status for response in responses).most_common()
            statuses = ", ".join(f"{count} {status}" for status, count in counts)
            yield TableRow(
                "Large bodies", {"content": content, "mode": mode, "statuses": statuses, "peak_MB": peaks[-1]}
            )
    name = f"{request_count} concurrent bodies that each expand to 60 MB: peak MB (RSS)"
    yield Target(name, max(peaks), "the worst kind of content and mode; 1 worker", at_most=_MAX_MEGABYTES)


def _create_bodies() -> dict[str, bytes]:
    filler = "A" * _BODY_BYTES
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{filler}"}}
    messages = {
        "image": [build_user_message([image, {"type": "text", "text": _QUESTION}])],
        "text": [build_user_message(_QUESTION), build_user_message(f"🦙 {filler}")],
    }
    return {
        content: gzip.compress(json.dumps({"model": MODEL, "messages": turns}, ensure_ascii=False).encode())
        for content, turns in messages.items()
    }


def _read_peak_megabytes(pid: int) -> float:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6
