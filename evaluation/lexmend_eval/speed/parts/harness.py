"""lexmend-bench's own commands, and `run` beside a loop of one `generate` call for each record."""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.runner.store import read_run
from lexmend_eval.speed.commands import BENCH, run_command
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus
from lexmend_eval.tasks.registry import load_task

_ITEMS = 48
_STUDY_ITEMS = 1
_MIN_SPEEDUP = 3
_DATA = ("--task", "sample", "--seed", "42")
_LOOP = (sys.executable, "-m", "lexmend_eval.speed.baselines.generate_loop")
_TABLE = "The benchmark's commands"


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    model = ("--model", f"hf:{settings.model}")
    inside = (
        "--model",
        f"hf:{settings.decoder}",
        "--device",
        "cpu",
        "--noise",
        "keyboard",
        "--max-tokens",
        8,
    )
    items, few = settings.scale_count(_ITEMS), settings.scale_count(_STUDY_ITEMS)
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)

        def timed(name: str, *arguments: object) -> float:
            return run_command(*BENCH, name, *arguments, "--out", directory / name).seconds

        seconds = timed("run", *model, "--device", "cpu", *_DATA, "-n", items)
        yield TableRow(_TABLE, {"command": "run", "items": items, "seconds": seconds})
        yield from _compare_with_loop(settings, directory / "run", seconds)
        studies: dict[str, tuple[int, Sequence[object]]] = {
            "tokens": (items, (*model, *_DATA, "-n", items)),
            "detect": (items, ("--defense", "lexmend", *_DATA, "-n", items)),
            "diversion": (few, (*inside, *_DATA, "-n", few)),
            "intervene": (few, (*inside, *_DATA, "-n", few)),
            "case": (1, ("Which river flows through the capital of France?", *inside)),
            "regress": (items, ("--from", directory / "run")),
            "report": (items, (directory / "run",)),
        }
        for name, (number, arguments) in studies.items():
            yield TableRow(_TABLE, {"command": name, "items": number, "seconds": timed(name, *arguments)})


def _compare_with_loop(settings: SpeedSettings, run: Path, seconds: float) -> Iterator[Target]:
    """Both are whole processes, with the same weights, number format and prompts."""
    task, records = load_task("sample"), read_run(run).records
    prompts = [record.prompt for record in records]
    loop = run_command(
        *_LOOP, settings.model, task.answer_format.direct_max_tokens, stdin=json.dumps(prompts)
    )
    printed = json.loads(loop.output)

    template, items = PromptTemplate(task.answer_format), {item.id: item for item in task.items}
    pairs = list(zip(records, printed["replies"], strict=True))
    actual = sum(bool(record.correct) for record in records)
    baseline = sum(template.grade_output(items[record.item], reply)[1] for record, reply in pairs)
    same = sum(record.output == reply for record, reply in pairs)
    without_repeats = loop.seconds - printed["seconds_on_repeats"]
    basis = (
        f"{format_number(seconds)} against {format_number(loop.seconds)} s for {len(records)} records with "
        f"{len(set(prompts))} different prompts; {format_number(without_repeats / seconds)} "
        f"times without the loop's "
        f"repeats; {printed['threads']} threads each"
    )
    name = "lexmend-bench run against a loop of generate calls"
    yield Target(f"{name}: times faster", loop.seconds / seconds, basis, at_least=_MIN_SPEEDUP)
    basis = f"{actual} against {baseline} right of {len(records)}; {same} replies are the same to the letter"
    yield Target(f"{name}: difference in right answers", abs(actual - baseline), basis, at_most=0)
