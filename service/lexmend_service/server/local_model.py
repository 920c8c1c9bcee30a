"""A small chat model beside the service or the audit, for `--upstream local`."""

import http.client
import importlib.util
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lexmend_service.errors import CommandError
from lexmend_service.settings import LOCAL, RequestSettings

HEALTH_PATH = "/health"
_HOST = "127.0.0.1"
_STOP_TIMEOUT_SECONDS = 10


@contextmanager
def start_upstream(settings: RequestSettings) -> Iterator[str | None]:
    """Yield the upstream's URL. A local model runs for the duration of the block."""
    if settings.upstream != LOCAL:
        yield settings.upstream
        return
    model, owner_pid = _LocalModel(settings.local_model), os.getpid()
    try:
        model.wait_until_ready()
        yield model.url
    finally:
        if os.getpid() == owner_pid:  # a forked worker gets here too when it drops its copy of this context
            model.stop()


class _LocalModel:
    """`transformers serve`, pinned to one model, on a free loopback port."""

    def __init__(self, name: str) -> None:
        if not all(importlib.util.find_spec(module) for module in ("accelerate", "openai", "transformers")):
            raise CommandError(
                "--upstream local needs an extra; in lexmend's directory, run: pip install '.[local]'"
            )
        self._name = name
        with socket.create_server((_HOST, 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"http://{_HOST}:{self._port}"
        # With a thread on every core, torch is many times slower once another process runs.
        threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // 2))}
        self._process = subprocess.Popen(
            [
                *(sys.executable, "-P", "-m", "transformers.cli.transformers", "serve", name),
                *("--host", _HOST, "--port", str(self._port), "--log-level", "warning"),
                *("--dtype", "float32"),  # many processors lack bfloat16 instructions
            ],
            env=threads | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # its access log, with query strings
        )

    def wait_until_ready(self) -> None:
        """No timeout: the first start downloads the model."""
        while not self._is_healthy():
            if self._process.poll() is not None:
                raise CommandError(f"the local model {self._name} did not start; its output above says why")
            time.sleep(0.2)

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_STOP_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _is_healthy(self) -> bool:
        connection = http.client.HTTPConnection(_HOST, self._port, timeout=2)
        try:
            connection.request("GET", HEALTH_PATH)
            return connection.getresponse().status == 200
        except OSError, http.client.HTTPException:
            return False
        finally:
            connection.close()
