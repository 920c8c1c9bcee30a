"""Tasks from a user's files."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.answer_formats import NUMBER, SHORT_TEXT, YES_NO
from lexmend_eval.tasks.base import AnswerFormat, Item, Task
from lexmend_eval.tasks.extraction import NUMBER_PATTERN, extract_number
from lexmend_eval.tasks.rows import Row, get_text, is_blank, read_rows

_PROMPT_COLUMNS = ("prompt", "question", "clean")
_ANSWER_COLUMNS = ("answer", "answers")
_CONTEXT_COLUMNS = ("context", "passage")
_ASCII_NUMERALS = str.maketrans("０１２３４５６７８９．－−", "0123456789.--")
_AMBIGUOUS_NUMBER = re.compile(
    r"""-?\d[\d.\s]*,\d+ | -?\d{1,3}([\s'.]\d{3})+(\.\d+)?  # a decimal comma, or a thousands separator
    | -?[\d.]+\ ?%  # 15% may mean 15 or 0.15
    | \([\d.,]+\) | [\d.,]+-  # negative numbers in accounting notation
    | nan | -?inf | n/a | \#[\w/]+[!?]?  # a spreadsheet's missing or error value""",
    re.VERBOSE | re.IGNORECASE,
)
_THOUSANDS_POINT = re.compile(r"-?\$?[1-9]\d{0,2}\.\d{3}")
_BOOLEANS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_FORMAT_NAMES = {YES_NO: "yes or no", NUMBER: "numbers", SHORT_TEXT: "exact short texts"}


def load_custom_task(path: Path) -> Task:
    rows = read_rows(path, _PROMPT_COLUMNS, _ANSWER_COLUMNS)
    columns = {name for row in rows for name, value in row.items() if name and not is_blank(value)}
    if choice_columns := columns & {"choices", "options", "endings"}:
        raise BenchError(
            f"{path}: the model would never see '{min(choice_columns)}'; write them into the prompt"
        )
    answer_format, answers = _infer_format([_parse_answers(row, path) for row in rows], path)
    if answer_format is NUMBER:
        _reject_thousands_points(rows, path)
    ignored = sorted(columns - {*_PROMPT_COLUMNS, *_CONTEXT_COLUMNS, *_ANSWER_COLUMNS, "noisy"})
    description = (
        f"{len(rows)} items; answers checked as {_FORMAT_NAMES[answer_format]}; "
        f"columns ignored: {', '.join(ignored) or 'none'}"
    )
    return replace(_build_task(path, rows, answers), answer_format=answer_format, description=description)


def load_typo_pairs(path: Path) -> Task:
    """Load the columns `noisy` and `clean`, without answers or context."""
    rows = read_rows(path, ("clean",), ("noisy",))
    return _build_task(path, [{"prompt": row["clean"], "noisy": row["noisy"]} for row in rows])


def load_clean_texts(path: Path) -> Task:
    return _build_task(path, [{"prompt": row["text"]} for row in read_rows(path, ("text", *_PROMPT_COLUMNS))])


def _build_task(path: Path, rows: list[Row], answers: Sequence[tuple[str, ...]] = ()) -> Task:
    has_typed = any(not is_blank(row.get("noisy")) for row in rows)
    cluster_by_text: dict[str, str] = {}
    items = []
    for index, row in enumerate(rows):
        prompt = get_text(row, "prompt", path)
        context = next(filter(None, (get_text(row, name, path) for name in _CONTEXT_COLUMNS)), "")
        prefix = f"{context}\n\n" if context else ""
        text = prefix + prompt
        columns = {name: "" if value is None else str(value) for name, value in row.items()}
        item = Item(
            str(index),
            text,
            ((len(prefix), len(text)),),
            answers[index] if answers else (),
            cluster=cluster_by_text.setdefault(text, str(index)),  # a repeated prompt is one problem
            typed=prefix + (get_text(row, "noisy", path) or prompt) if has_typed else None,
            columns=columns
            | dict.fromkeys(_CONTEXT_COLUMNS if columns.keys() & _CONTEXT_COLUMNS else (), context),
        )
        items.append(item)
    return Task(path.stem, SHORT_TEXT, items, ("typed",) if has_typed else Task.default_noises)


def _parse_answers(row: Row, path: Path) -> tuple[str, ...]:
    answer = row["answer"]
    if isinstance(answer, str) and re.fullmatch(r"\[['\"].*['\"]\]", answer):  # a list, as pandas writes it
        with suppress(ValueError, SyntaxError):
            answer = ast.literal_eval(answer)
    values = answer if isinstance(answer, list) else [answer]
    if not all(isinstance(value, str | int | float) for value in values):
        raise BenchError(f"{path}: an answer must be a text, a number or a list of them, got {row['answer']}")
    # A worked solution ends with "#### " and its answer, as in GSM8K.
    return tuple(str(value).rpartition("#### ")[2].strip() for value in values)


def _infer_format(answers: list[tuple[str, ...]], path: Path) -> tuple[AnswerFormat, list[tuple[str, ...]]]:
    """Return the first of YES_NO, NUMBER and SHORT_TEXT that fits all answers, and the normalized answers."""
    values = [value for alternatives in answers for value in alternatives]
    booleans = {value: boolean for value in values if (boolean := _BOOLEANS.get(value.lower().rstrip(".!")))}
    numbers = {value: number for value in values if (number := _parse_number(value))}
    for answer_format, normalized in ((YES_NO, booleans), (NUMBER, numbers)):
        if all(value in normalized for value in values):
            return answer_format, [
                tuple(map(normalized.__getitem__, alternatives)) for alternatives in answers
            ]
    # One such cell would silently change the format of the task from NUMBER to SHORT_TEXT.
    non_numbers = [value for value in values if value not in numbers]
    if all(map(_AMBIGUOUS_NUMBER.fullmatch, non_numbers)):
        raise BenchError(
            f"{path}: the answer '{non_numbers[0]}' is not a plain number; write it like -1234.5"
        )
    return SHORT_TEXT, answers


def _parse_number(answer: str) -> str | None:
    text = answer.translate(_ASCII_NUMERALS)
    if re.fullmatch(r"-?\d+(\.\d+)?[eE][+-]?\d{1,3}", text):
        return format(Decimal(text), "f")
    return extract_number(text) if NUMBER_PATTERN.fullmatch(text) and not re.match(r"-?0,", text) else None


def _reject_thousands_points(rows: list[Row], path: Path) -> None:
    """The string "1.500" is ambiguous, unless another answer such as "2.5" shows that "." is decimal."""
    values = [
        value
        for row in rows
        for value in (row["answer"] if isinstance(row["answer"], list) else [row["answer"]])
    ]
    with_point = [value.strip() for value in values if isinstance(value, str) and "." in value]
    if with_point and all(
        _THOUSANDS_POINT.fullmatch(value.translate(_ASCII_NUMERALS)) for value in with_point
    ):
        value = with_point[0]
        raise BenchError(
            f"{path}: the answer '{value}' is ambiguous: write {value.replace('.', '')} if its point "
            f"separates thousands, or {value}0 if it is a decimal point"
        )
