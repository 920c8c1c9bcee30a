"""How many requests a server answers in a second, and what they cost it."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

from lexmend_eval.speed.http.load import Call, require_success, run_load
from lexmend_eval.speed.http.process import ServerProcess
from lexmend_eval.speed.http.servers import wait_until_idle
from lexmend_eval.speed.metrics import Value

CLIENTS = 16


@dataclass(frozen=True)
class Throughput:
    requests: int = 0
    seconds: float = 0
    cpu_seconds: float = 0

    def __add__(self, other: Throughput) -> Throughput:
        return Throughput(
            self.requests + other.requests, self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds
        )

    @property
    def rate(self) -> float:
        return self.requests / self.seconds

    @property
    def cpu_ms(self) -> float:
        """For each request."""
        return 1000 * self.cpu_seconds / self.requests

    def to_columns(self) -> dict[str, Value]:
        return {"n": self.requests, "requests_a_second": self.rate, "cpu_ms_a_request": self.cpu_ms}


def measure_throughput(server: ServerProcess, calls: Sequence[Call]) -> Throughput:
    """Scoring that outlasts its response is counted too."""
    used, started = server.cpu_seconds(), perf_counter()
    responses = run_load(server.url, calls, clients=CLIENTS)
    require_success(responses)
    if any(response.status == "pending" for response in responses):
        wait_until_idle(server)
    return Throughput(len(calls), perf_counter() - started, server.cpu_seconds() - used)
