"""How long the commands and the service take from a new process, with the models prepared."""

import statistics
from collections.abc import Callable, Iterator
from time import perf_counter

from lexmend_eval.speed.commands import BENCH, LEXMEND, run_command
from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.metrics import Measurement, Target
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import WARM_UP, Corpus

_REPEATS = 3


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    def target(name: str, seconds: Callable[[], float], at_most: float) -> Target:
        times = [seconds() for _ in range(settings.scale_count(_REPEATS))]
        basis = f"median of {len(times)}; the slowest took {max(times):.2f}"
        return Target(f"{name}: seconds", statistics.median(times), basis, at_most=at_most)

    with servers.start_upstream(settings) as upstream:
        yield target("lexmend serve until it is ready", lambda: _time_startup(settings, upstream), 6)
    repair = (*LEXMEND, "repair", WARM_UP)
    yield target("lexmend repair of a sentence", lambda: run_command(*repair).seconds, 3)
    helps = {"lexmend": LEXMEND, "lexmend serve": (*LEXMEND, "serve"), "lexmend-bench": BENCH}
    for name, command in helps.items():
        yield target(f"{name} --help", lambda: run_command(*command, "--help").seconds, 0.3)  # noqa: B023


def _time_startup(settings: SpeedSettings, upstream: ServerProcess) -> float:
    started = perf_counter()
    with servers.start_cold_lexmend(settings, upstream):
        return perf_counter() - started
