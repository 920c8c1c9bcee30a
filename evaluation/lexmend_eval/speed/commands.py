"""Timing a subprocess."""

import subprocess
import sys
from time import perf_counter
from typing import NamedTuple

from lexmend_eval.errors import BenchError

LEXMEND = (sys.executable, "-m", "lexmend_service")
BENCH = (sys.executable, "-m", "lexmend_eval")


class CommandResult(NamedTuple):
    seconds: float
    output: str


def run_command(*command: object, stdin: str = "") -> CommandResult:
    words, started = list(map(str, command)), perf_counter()
    done = subprocess.run(words, input=stdin, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise BenchError(f"{' '.join(words[1:4])} failed: {done.stderr[-500:]}")
    return CommandResult(perf_counter() - started, done.stdout)
