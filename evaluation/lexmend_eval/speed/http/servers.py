"""Starting lexmend, its baselines and their upstream."""

import json
import re
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexmend_eval.speed.commands import LEXMEND
from lexmend_eval.speed.http.load import TIMEOUT_SECONDS, require_success, run_load
from lexmend_eval.speed.http.process import HOST, ServerProcess, free_port
from lexmend_eval.speed.http.routes import GUARD, MODEL, build_call, build_chat_call
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import WARM_UP

LEXMEND_THREADS = "1 worker with an event loop and 2 scoring threads, 1 thread a model pass"
LITELLM_OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
"""These keep LiteLLM from downloading its tables at start."""

_WARM_UP_CALLS = 20
_LONG_CHARS = 40_000
_IDLE = re.compile(r"^lexmend_scoring_queue 0\.0$", re.MULTILINE)


def start_upstream(settings: SpeedSettings) -> ServerProcess:
    port = free_port(settings.first_port)
    return ServerProcess([sys.executable, "-m", "lexmend_eval.speed.baselines.upstream", port], port, "/")


@contextmanager
def start_bare_relay(settings: SpeedSettings, upstream_server: ServerProcess) -> Iterator[ServerProcess]:
    port = free_port(settings.first_port)
    command = [sys.executable, "-m", "lexmend_eval.speed.baselines.bare_relay", port, upstream_server.url]
    with ServerProcess(command, port, "/") as server:
        yield _warm_up(server)


def start_cold_lexmend(settings: SpeedSettings, upstream_server: ServerProcess, *flags: str) -> ServerProcess:
    """With default settings and logging, except that a request may choose any mode."""
    port = free_port(settings.first_port)
    address = ("--host", HOST, "--port", port, "--upstream", upstream_server.url)
    return ServerProcess([*LEXMEND, "serve", *address, "--allow-repair-header", *flags], port, "/readyz")


@contextmanager
def start_lexmend(
    settings: SpeedSettings, upstream_server: ServerProcess, *flags: str, sheds_load: bool = False
) -> Iterator[ServerProcess]:
    """Unless it `sheds_load` as by default, it has a `repair_timeout` at which no request fails open."""
    timeout = () if sheds_load else ("--repair-timeout", str(TIMEOUT_SECONDS))
    with start_cold_lexmend(settings, upstream_server, *timeout, *flags) as server:
        yield _warm_up(server)
        # After SIGINT, a worker does not reap its child, whose CPU time would count as another program's.
        if any(worker.children() for worker in server.children()):
            server.process.terminate()
            server.process.wait(TIMEOUT_SECONDS)


@contextmanager
def start_litellm(
    settings: SpeedSettings, program: Path, upstream_server: ServerProcess
) -> Iterator[tuple[ServerProcess, dict[str, str]]]:
    """With one worker and no guardrail, and the header that it requires of callers."""
    key = f"sk-{secrets.token_hex(16)}"
    model = {"model": f"openai/{MODEL}", "api_base": f"{upstream_server.url}/v1", "api_key": "none"}
    config = {
        "model_list": [{"model_name": MODEL, "litellm_params": model}],
        "general_settings": {"master_key": key},
    }
    port, headers = free_port(settings.first_port), {"authorization": f"Bearer {key}"}
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "config.yaml")
        file.write_text(json.dumps(config))
        command = [program, "--config", file, "--host", HOST, "--port", port]
        with ServerProcess(command, port, "/health/liveliness", env=LITELLM_OFFLINE) as server:
            yield _warm_up(server, headers), headers


def start_long_reader(service: ServerProcess) -> float:
    """A worker's first long text starts the process that reads them. Return the milliseconds of that call."""
    return require_success(
        run_load(service.url, [build_call(GUARD, WARM_UP.ljust(_LONG_CHARS), "score")])
    ).mean


def wait_until_idle(service: ServerProcess) -> None:
    """Scoring goes on after a response that is `pending`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not _IDLE.search(service.get("/metrics") or "") and time.monotonic() < deadline:
        time.sleep(0.02)


def _warm_up(server: ServerProcess, headers: dict[str, str] | None = None) -> ServerProcess:
    calls = [build_chat_call(WARM_UP, "repair").with_headers(headers or {})] * _WARM_UP_CALLS
    require_success(run_load(server.url, calls))
    return server
