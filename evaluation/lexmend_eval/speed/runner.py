"""Runs the chosen parts one after another, and saves after each."""

import gc
import importlib
import os
import platform
import re
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

import psutil

from lexmend import prepare
from lexmend_eval.errors import BenchError
from lexmend_eval.files import lock_directory
from lexmend_eval.speed.metrics import Value
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.summary import Summary
from lexmend_eval.speed.texts import Corpus

_PACKAGES = ("lexmend", "onnxruntime", "torch", "transformers", "symspellpy", "fastapi", "aiohttp", "uvicorn")


def run_speed(settings: SpeedSettings, output_directory: Path) -> str:
    """The table of targets. A missed target is not an error."""
    if sys.platform != "linux":
        raise BenchError("the speed benchmark needs Linux, to read a process's memory and give it one core")
    corpus, targets = Corpus(settings), ""
    with lock_directory(output_directory, "speed"):
        summary = Summary(output_directory)
        prepare()
        for part in settings.parts:
            print(f"measuring {part}", file=sys.stderr)
            environment, started, others = (
                _collect_environment(settings),
                perf_counter(),
                _get_other_cpu_seconds(),
            )
            measure = importlib.import_module(f"lexmend_eval.speed.parts.{part}").measure
            measurements = list(measure(settings, corpus))
            seconds = perf_counter() - started
            other_cores = max(0, _get_other_cpu_seconds() - others) / seconds
            summary.replace(
                part, environment | {"seconds": seconds, "cores used by others": other_cores}, measurements
            )
            targets = summary.write()
            gc.collect()  # a guard that is still alive would share pages with a worker, and lower its PSS
    return targets


def _get_other_cpu_seconds() -> float:
    """Used by other programs or withheld by the hypervisor. Timings taken beside them are too long."""
    machine, own = psutil.cpu_times(), os.times()
    busy = machine.user + machine.nice + machine.system + machine.steal
    return busy - (own.user + own.system + own.children_user + own.children_system)


def _collect_environment(settings: SpeedSettings) -> dict[str, Value]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    named = re.search(r"^model name\s*: (.+)", cpuinfo, re.MULTILINE)
    processor = (named[1] if named else platform.machine()) + (" with VNNI" if "_vnni" in cpuinfo else "")
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": f"{processor}, {len(os.sched_getaffinity(0))} cores",
        "python": platform.python_version(),
        "packages": ", ".join(f"{package} {version(package)}" for package in _PACKAGES),
        "texts": ", ".join(file.name for file in settings.texts) or "shipped",
        "foreign": ", ".join(file.name for file in settings.foreign) or "shipped",
        "half": settings.half,
        "models": f"{settings.bert}, {settings.model}, {settings.decoder}",
        "scale": settings.scale,
    }
