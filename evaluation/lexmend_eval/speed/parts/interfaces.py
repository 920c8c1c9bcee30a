"""One unseen text at a time through the command and every route, by mode, effort, kind and size."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from lexmend_eval.speed.commands import LEXMEND, run_command
from lexmend_eval.speed.guards import EFFORTS
from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import require_success, run_load
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.routes import GUARD, ROUTES, build_call
from lexmend_eval.speed.metrics import Measurement, TableRow, Timings
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import KINDS, Corpus, Texts

_COMMAND = "command"
_MODES = ("score", "repair")
_DEFAULT_SIZE = 100
_MAX_TEXT_COUNT = 3


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    with servers.start_upstream(settings) as upstream:
        for effort in EFFORTS:
            texts = corpus.create_texts()
            with servers.start_lexmend(settings, upstream, "--effort", effort) as service:
                yield TableRow(
                    "A worker's first long text", {"effort": effort, "ms": servers.start_long_reader(service)}
                )
                for interface, mode, kind, size in product(
                    (*ROUTES, _COMMAND), _MODES, KINDS, settings.sizes
                ):
                    if settings.full or _is_default(interface, mode, effort, kind, size):
                        timings, status = (
                            _time_command(mode, effort, texts.take_sized(kind, size, 1)[0])
                            if interface == _COMMAND
                            else _time_route(
                                service, interface, mode, _build_batch(settings, texts, kind, size)
                            )
                        )
                        labels = {"interface": interface, "mode": mode, "effort": effort, "text": kind}
                        measurements = {"n": len(timings.values), "median_ms": timings.median}
                        yield TableRow(
                            "Interfaces", {**labels, "status": status, "words": size, **measurements}
                        )


def _is_default(interface: str, mode: str, effort: str, kind: str, size: int) -> bool:
    """All combinations take hours, nearly all of it the library's time, which `sizes` has."""
    if interface == _COMMAND:
        longest = (mode, effort, kind, size) == ("repair", "standard", "clean", 10_000)
        return longest or (kind, size) == ("noisy", _DEFAULT_SIZE)
    if size == _DEFAULT_SIZE:
        return True
    if effort == "thorough" or interface not in (GUARD, "OpenAI chat"):
        return False
    return size <= 1000 or (kind == "clean" and (size <= 10_000 or (interface, mode) == (GUARD, "repair")))


def _build_batch(settings: SpeedSettings, texts: Texts, kind: str, size: int) -> list[str]:
    return texts.take_sized(kind, size, settings.scale_count(_MAX_TEXT_COUNT) if size <= _DEFAULT_SIZE else 1)


def _time_command(mode: str, effort: str, text: str) -> tuple[Timings, str]:
    return Timings([1000 * run_command(*LEXMEND, mode, "--effort", effort, stdin=text).seconds]), ""


def _time_route(service: ServerProcess, route: str, mode: str, batch: list[str]) -> tuple[Timings, str]:
    """The time until the answer, and the commonest status. A `pending` answer did not wait for its score."""
    responses = []
    for text in batch:
        responses += run_load(service.url, [build_call(route, text, mode)])
        if responses[-1].status == "pending":
            servers.wait_until_idle(service)
    return require_success(responses), Counter(response.status or "" for response in responses).most_common(
        1
    )[0][0]
