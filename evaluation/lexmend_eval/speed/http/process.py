"""A server in a process of its own, on loopback."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Self

import psutil

from lexmend_eval.errors import BenchError

HOST = "127.0.0.1"
_STOP_SECONDS = 20


def free_port(first: int | None = None) -> int:
    """Any, or the lowest from `first` on."""
    for port in range(first, 2**16) if first else (0,):
        with suppress(OSError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise BenchError("no port is free")


class ServerProcess:
    """Started at once; `with` waits until `ready_path` answers, and stops it afterwards."""

    def __init__(
        self,
        command: Iterable[object],
        port: int,
        ready_path: str,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        ready_port: int | None = None,
        start_seconds: float = 300,
    ) -> None:
        self.port = port
        self.url = f"http://{HOST}:{port}"
        self.ready_url = f"http://{HOST}:{ready_port or port}{ready_path}"
        self._ready_port, self._ready_path = ready_port or port, ready_path
        self._start_seconds = start_seconds
        self._directory = tempfile.TemporaryDirectory()
        self._log = Path(self._directory.name, "log")
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        deadline = time.monotonic() + self._start_seconds
        try:
            while not self._is_ready():
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"the server for {self.url} did not start: {self.output()[-2000:]}")
                time.sleep(0.02)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._directory.cleanup()

    def output(self) -> str:
        return self._log.read_text()

    def children(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()

    def cpu_seconds(self) -> float:
        """Used so far, with its workers'."""
        master = psutil.Process(self.process.pid)
        times = [process.cpu_times() for process in (master, *master.children(recursive=True))]
        return sum(entry.user + entry.system for entry in times)

    def get(self, path: str) -> str | None:
        """The body, if the route answers with success. It is requested on the port of `ready_path`."""
        with closing(HTTPConnection(HOST, self._ready_port, timeout=self._start_seconds)) as connection:
            try:
                connection.request("GET", path)
                response = connection.getresponse()
                return response.read().decode() if response.status < 300 else None
            except OSError, HTTPException:
                return None

    def _is_ready(self) -> bool:
        return self.get(self._ready_path) is not None
