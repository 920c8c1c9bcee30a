"""The labels of a cell in tables, plots and conclusions."""

from collections.abc import Sequence

from lexmend_eval.reporting.elements import Columns
from lexmend_eval.studies.schema import Cell

_MAX_CONCLUSION_LINES = 4


def format_model(cell: Cell) -> str:
    model, effort = cell.condition.model, cell.condition.reasoning_effort
    return (model.partition(":")[2] or model) + (f" (effort {effort})" if effort else "")


def format_task(cell: Cell) -> str:
    modes = [mode for mode in (cell.condition.style, cell.condition.choices) if mode in {"cot", "likelihood"}]
    return ", ".join((cell.condition.task, *modes))


def format_noise_type(cell: Cell) -> str:
    return cell.condition.noise + (", letters" if cell.condition.letters_only else "")


def format_noise(cell: Cell) -> str:
    return format_noise_type(cell) + (f", r = {cell.condition.rate:g}" if cell.condition.rate else "")


def format_defense(cell: Cell) -> str:
    return cell.condition.defense


def limit_conclusion(lines: Sequence[str]) -> list[str]:
    omitted_count = len(lines) - _MAX_CONCLUSION_LINES
    if omitted_count < 2:
        return list(lines)
    return [*lines[:_MAX_CONCLUSION_LINES], f"The tables have {omitted_count} more conditions."]


CONDITION_LABELS: Columns[Cell] = {"Model": format_model, "Task": format_task, "Noise": format_noise}
DEFENSE_LABELS: Columns[Cell] = {**CONDITION_LABELS, "Defense": format_defense}
