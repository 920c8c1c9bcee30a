import json
from pathlib import Path

from lexmend_eval.tasks.base import Item

FIXTURES = Path(__file__).parents[1] / "fixtures"


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_summary(directory):
    return json.loads((directory / "summary.json").read_text(encoding="utf-8"))


def create_item(text, **fields):
    return Item("0", text, ((0, len(text)),), ("yes",), "0", **fields)
