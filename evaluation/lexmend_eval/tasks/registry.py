"""Loading a task by name, and sampling its items."""

import random
from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.base import Item, Split, Task, is_in_split
from lexmend_eval.tasks.builtin import DATA_SETS, load_builtin_task
from lexmend_eval.tasks.custom import load_custom_task

SAMPLE_PATH = Path(__file__).with_name("sample.jsonl")
"""48 short reading questions, model-written and model-labelled."""
TASK_NAMES = ", ".join(("sample", *DATA_SETS))


def load_task(name: str, data_directory: Path | None = None) -> Task:
    if name in DATA_SETS:
        return load_builtin_task(name, data_directory)
    if name != "sample" and not Path(name).suffix:
        raise BenchError(f"unknown --task '{name}': pass a .jsonl or .csv file, or one of {TASK_NAMES}")
    return load_custom_task(SAMPLE_PATH if name == "sample" else Path(name))


def sample_items(task: Task, count: int | None, seed: int, split: Split) -> list[Item]:
    """Return up to `count` items. The result for a smaller `count` is a prefix of that for a larger one."""
    items = [item for item in task.items if is_in_split(item.corruptible_text, split)]
    random.Random(seed).shuffle(items)
    return items[:count]
