"""The description of a subcommand."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lexmend_service.settings import ModelSettings


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    usage: str
    settings_class: type[ModelSettings]
    run: Callable[[argparse.Namespace, Any], None]
    """Its second argument is an instance of `settings_class`."""
    add_arguments: Callable[[argparse.ArgumentParser], None] = lambda parser: None
