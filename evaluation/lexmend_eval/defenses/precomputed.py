"""Other correctors, represented by their stored outputs on a `--typos` file."""

from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.rows import get_text, read_rows


def read_stored_outputs(path: Path, typos_path: Path) -> dict[str, dict[str, str]]:
    """Return the outputs by corrector (a column of `path`) and input text, or {} if no `id` is shared."""
    rows = {str(row["id"]): row for row in read_rows(path, ("id",))}
    inputs = {str(row["id"]): row["noisy"] for row in read_rows(typos_path, ("noisy",)) if "id" in row}
    if inputs.keys().isdisjoint(rows):
        return {}
    correctors = [
        column for column in next(iter(rows.values())) if column not in {"id", "noisy", "clean", ""}
    ]
    for id in inputs:
        if missing := [corrector for corrector in correctors if corrector not in rows.get(id, {})]:
            raise BenchError(f"{path} has no output of {missing[0]} for the id {id} of {typos_path}")
    return {
        name: {text: get_text(rows[id], name, path) for id, text in inputs.items()} for name in correctors
    }
