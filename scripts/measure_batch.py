"""Times `Guard.repair_batch` against a loop over `Guard.repair`, and checks that the results are equal.

    python -m scripts.measure_batch PROMPTS.jsonl... --out docs/results/batch.json

Every run has a new `Guard`, so none gains from another's caches. The time of `repair_batch` includes
starting and stopping its workers. Run it on an idle machine.
"""

import argparse
import json
import platform
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import loky

from lexmend import Guard, Repair, __version__

PROMPT_FIELDS = ("text", "noisy", "question")
METHODS: dict[str, Callable[[Guard, Sequence[str]], Iterable[Repair]]] = {
    "loop": lambda guard, prompts: map(guard.repair, prompts),
    "repair_batch": Guard.repair_batch,
}


def read_prompts(path: Path) -> Iterator[str]:
    for line_number, line in enumerate(path.read_bytes().splitlines(), start=1):
        if line.strip():
            row = json.loads(line)
            if not (fields := [field for field in PROMPT_FIELDS if field in row]):
                sys.exit(f"{path}, line {line_number}, has none of the fields {', '.join(PROMPT_FIELDS)}")
            yield row[fields[0]]


def measure_methods(prompts: Sequence[str], repeat_count: int) -> dict[str, Any]:
    """The methods alternate, so that a drift in the machine's speed affects both."""
    seconds: dict[str, list[float]] = {name: [] for name in METHODS}
    expected = None
    for name, method in repeat_count * list(METHODS.items()):
        guard = Guard()
        start_time = time.perf_counter()
        repairs = list(method(guard, prompts))
        seconds[name].append(round(time.perf_counter() - start_time, 3))
        print(f"{name}: {seconds[name][-1]} s", file=sys.stderr)
        if repairs != (expected := expected or repairs):
            sys.exit(f"the results of {name} differ from those of the first loop")
    speedup = statistics.median(seconds["loop"]) / statistics.median(seconds["repair_batch"])
    return {"fingerprint": guard.fingerprint, "seconds": seconds, "speedup": round(speedup, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help=f"JSON Lines, with one of {PROMPT_FIELDS}")
    parser.add_argument("--count", type=int, default=10_000, help="distinct prompts to sample (%(default)s)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each method (%(default)s)")
    parser.add_argument("--out", type=Path, help="also write the summary to this JSON file")
    arguments = parser.parse_args()
    distinct_prompts = sorted({prompt for path in arguments.files for prompt in read_prompts(path)})
    if not 1 <= arguments.count <= len(distinct_prompts):
        parser.error(f"--count must be from 1 to {len(distinct_prompts)}, the number of distinct prompts")
    if arguments.repeats < 1:
        parser.error(f"--repeats must be at least 1, not {arguments.repeats}")
    prompts = random.Random(0).sample(distinct_prompts, arguments.count)
    summary = {
        "version": __version__,
        "machine": f"{platform.system()} {platform.machine()}, {loky.cpu_count()} CPUs",
        "files": [f"{path.parent.name}/{path.name}" for path in arguments.files],
        "prompt_count": len(prompts),
        "character_count": sum(map(len, prompts)),
    }
    output = json.dumps(summary | measure_methods(prompts, arguments.repeats), indent=1)
    print(output)
    if arguments.out:
        arguments.out.write_text(output + "\n")


if __name__ == "__main__":
    main()
