"""`--config`: the guard that `lexmend serve` builds from a settings file.

This is the benchmark's only import of the service. A second parser could disagree with the service's.
"""

from argparse import Namespace
from pathlib import Path

from lexmend import Guard
from lexmend_eval.errors import BenchError
from lexmend_service.cli.config import load_settings
from lexmend_service.errors import CommandError
from lexmend_service.guard_factory import build_guard
from lexmend_service.settings import RequestSettings


def load_service_guard(path: Path) -> Guard:
    try:
        return build_guard(load_settings(RequestSettings, Namespace(config=path)))
    except CommandError as error:
        raise BenchError(f"--config: {error}") from error
