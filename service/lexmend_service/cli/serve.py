"""`lexmend serve` and `lexmend prepare`."""

import argparse
import os
import subprocess
import sys

from lexmend_service.cli.command import Command
from lexmend_service.cli.config import format_flag
from lexmend_service.guard_factory import create_guard_factory, prepare_models
from lexmend_service.settings import ENV_PREFIX, ModelSettings, ServeSettings


def _run_serve(_: argparse.Namespace, settings: ServeSettings) -> None:
    from lexmend_service.server.master import serve

    create_guard = create_guard_factory(settings)
    _prepare_in_subprocess(settings)
    serve(settings, create_guard)


def _run_prepare(_: argparse.Namespace, settings: ModelSettings) -> None:
    print(prepare_models(settings))


def _prepare_in_subprocess(settings: ModelSettings) -> None:
    """A missing model is then one line at start, and the master loads no onnxruntime before it forks."""
    values = settings.model_dump(include=set(ModelSettings.model_fields), exclude_none=True)
    flags = [f"{format_flag(name)}={value}" for name, value in values.items()]
    command = [sys.executable, "-P", "-m", "lexmend_service", "prepare", *flags]
    # With the variables it would repeat their warnings, and read the config file again.
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ENV_PREFIX)}
    if subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=False).returncode:
        sys.exit(1)  # it has printed the cause


SERVE = Command("serve", "run the proxy and the guard API", "[SETTINGS]", ServeSettings, _run_serve)
PREPARE = Command(
    "prepare", "fetch and convert the models ahead of time", "[SETTINGS]", ModelSettings, _run_prepare
)
