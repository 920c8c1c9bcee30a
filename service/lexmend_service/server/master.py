"""The gunicorn master and its resources. Only the workers load models, after the fork."""

import contextlib
import json
import math
import os
import resource
import shlex
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from gunicorn.app.base import BaseApplication

from lexmend_service.errors import CommandError
from lexmend_service.files import open_private
from lexmend_service.server.local_model import start_upstream
from lexmend_service.settings import LOCAL, ServeSettings
from lexmend_service.telemetry.logs import build_log_config

if TYPE_CHECKING:
    from lexmend import Guard

_WORKER_TIMEOUT_SECONDS = 120
_MAX_OPEN_FILES = 65_536


def serve(settings: ServeSettings, create_guard: Callable[[], Guard]) -> None:
    """Serve until SIGTERM or SIGINT."""
    _check_ports(settings)
    _check_edit_log(settings)
    _raise_open_file_limit()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that cleanup runs before gunicorn's is set

    with contextlib.ExitStack() as cleanup:
        upstream_url = cleanup.enter_context(start_upstream(settings))

        # A new directory for each instance, named before prometheus_client is first imported.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_directory = tempfile.mkdtemp(
            prefix="lexmend-metrics-"
        )
        cleanup.callback(shutil.rmtree, metrics_directory, ignore_errors=True)

        def load_app() -> object:
            from lexmend_service.app import Application
            from lexmend_service.proxy.upstream import UpstreamClient

            create_upstream = partial(UpstreamClient, upstream_url, settings) if upstream_url else None
            return Application(settings, create_guard, create_upstream)

        options = _build_gunicorn_options(settings)
        # A worker exits through this block too, and must not release the master's resources.
        options["post_fork"] = lambda _arbiter, _worker: cleanup.pop_all()
        _Gunicorn(settings, load_app, options).run()


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, settings: ServeSettings, load_app: Callable[[], object], options: dict[str, Any]
    ) -> None:
        self.settings = settings
        self._load_app = load_app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return self._load_app()


def _build_gunicorn_options(settings: ServeSettings) -> dict[str, Any]:
    from prometheus_client.multiprocess import mark_process_dead

    return {
        "bind": [_format_address(settings.host, port) for port in _get_ports(settings)],
        "workers": settings.workers,
        "worker_class": "lexmend_service.server.worker.Worker",
        "keepalive": settings.keep_alive_timeout,
        "timeout": _WORKER_TIMEOUT_SECONDS,
        "graceful_timeout": settings.shutdown_grace + math.ceil(settings.scrape_grace),
        "control_socket_disable": True,
        "loglevel": settings.log_level,
        "logconfig_dict": build_log_config(settings.log_level),
        "child_exit": lambda _arbiter, worker: mark_process_dead(worker.pid),
        "when_ready": lambda _arbiter: _print_example_request(settings),
    }


def _print_example_request(settings: ServeSettings) -> None:
    if settings.upstream != LOCAL:
        return
    message = {"role": "user", "content": "Waht is teh capital of Peru?"}
    body = json.dumps({"model": settings.local_model, "max_tokens": 40, "messages": [message]})
    url = f"http://{_format_address(settings.host, settings.port)}/v1/chat/completions"
    playground = f"http://{_format_address(settings.host, settings.admin_port or settings.port)}/"
    curl = f"curl -i {url} -H 'content-type: application/json' -d {shlex.quote(body)}"
    print(f"\nOpen the playground at {playground} or try:\n  {curl}\n", flush=True)


def _get_ports(settings: ServeSettings) -> list[int]:
    return [port for port in (settings.port, settings.admin_port) if port]


def _format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _check_ports(settings: ServeSettings) -> None:
    """gunicorn would find out only after the local model has loaded, and then retry for five seconds."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    for port in _get_ports(settings):
        try:
            socket.create_server((settings.host, port), family=family).close()
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
            address = _format_address(settings.host, port)
            raise CommandError(f"cannot listen on {address}: {reason}; see --host and --port") from error


def _check_edit_log(settings: ServeSettings) -> None:
    try:
        if settings.edit_log:
            open_private(settings.edit_log, "ab").close()
    except OSError as error:
        raise CommandError(f"cannot write the edit log {settings.edit_log}: {error.strerror}") from error


def _raise_open_file_limit() -> None:
    """A stream takes two descriptors, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    new_limit = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
    if 0 <= soft < new_limit:
        with contextlib.suppress(ValueError, OSError):  # macOS has a ceiling that it does not report
            resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard))
