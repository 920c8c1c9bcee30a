"""Servers in processes of their own, on loopback."""

import json
import socket
import sys
import time
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from lexmend_eval.speed.http.process import ServerProcess, free_port

ROOT = Path(__file__).parents[2]
TIMEOUT_SECONDS = 60
"""The timeout of every wait in a test."""

REAL_COMMAND = (sys.executable, "-m", "lexmend_service", "serve")
FAKE_COMMAND = (sys.executable, "-m", "tests.support.fake_guard")


def wait_until(condition, seconds=TIMEOUT_SECONDS):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.005)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def find_long_text_processes(worker):
    children = [child for child in worker.children() if not has_ended(child)]
    return {child for child in children if "spawn_main" in " ".join(child.cmdline())}


def sum_samples(samples, name, labels):
    """Return the sum of the series of `lexmend_<name>` that have `labels`."""
    return sum(
        sample.value
        for sample in samples
        if sample.name == f"lexmend_{name}" and labels.items() <= sample.labels.items()
    )


def create_http_client(base_url):
    """It is for plain HTTP, and with `verify` httpx would load the certificates for each client."""
    return httpx.Client(base_url=base_url, timeout=TIMEOUT_SECONDS, trust_env=False, verify=False)


class Server(ServerProcess):
    """A process with an HTTP client."""

    def __init__(self, command, port, ready_path, *, cwd=ROOT, start_seconds=TIMEOUT_SECONDS, **options):
        super().__init__(command, port, ready_path, cwd=cwd, start_seconds=start_seconds, **options)
        self.http = create_http_client(self.url)

    def __exit__(self, *_):
        self.http.close()
        super().__exit__()


class ServiceClient:
    """Calls to lexmend. A subclass has `http`, `port` and `get_samples`."""

    def get_metric(self, name, **labels):
        return sum_samples(self.get_samples(), name, labels)

    def track_metric_delta(self, name, **labels):
        """Return a function that returns the metric's increase since this call."""
        initial_value = self.get_metric(name, **labels)
        return lambda: self.get_metric(name, **labels) - initial_value

    def chat(self, *texts, headers=None, **fields):
        return self.http.post(CHAT, content=build_chat_body(*texts, **fields), headers=headers)

    def connect(self):
        """Return a raw socket, for requests that no client library would send."""
        return socket.create_connection(("127.0.0.1", self.port), timeout=TIMEOUT_SECONDS)


class Service(Server, ServiceClient):
    """`lexmend serve` under gunicorn. Unless `flags` set one, `repair_timeout` is too long to expire."""

    def __init__(self, *flags, command=FAKE_COMMAND, admin_port=None, **options):
        port = free_port()
        admin = ("--admin-port", admin_port) if admin_port else ()
        timeout = ("--repair-timeout", TIMEOUT_SECONDS)
        super().__init__(
            [*command, "--port", port, *admin, *timeout, *flags],
            port,
            "/readyz",
            ready_port=admin_port,
            **options,
        )
        self.admin_url = f"http://127.0.0.1:{admin_port or port}"

    def scrape(self):
        return self.http.get(f"{self.admin_url}/metrics").text

    def get_samples(self):
        return [
            sample for family in text_string_to_metric_families(self.scrape()) for sample in family.samples
        ]

    def read_log_entries(self):
        return [json.loads(line) for line in self.output().splitlines()]


CHAT = "/v1/chat/completions"


def build_chat_body(*texts, **fields):
    messages = [{"role": "user", "content": text} for text in texts]
    return json.dumps({"model": "m", "messages": messages, **fields}).encode()
