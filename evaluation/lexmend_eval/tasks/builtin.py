"""The paper's data sets: their locations, and the conversion of a row to an item."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from string import Formatter

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.answer_formats import EXPRESSION, NUMBER, YES_NO, create_letter_format
from lexmend_eval.tasks.base import AnswerFormat, Item, Task
from lexmend_eval.tasks.extraction import extract_boxed
from lexmend_eval.tasks.rows import Row, read_rows


@dataclass(frozen=True)
class DataSet:
    answer_format: AnswerFormat
    parse_row: Callable[[Row], Item]
    split: str
    hub_id: str | None
    """None for GSM-IC, whose copy on the hub lacks the irrelevant sentences."""
    hub_config: str | None = None
    default_noises: tuple[str, ...] = Task.default_noises


def _render_item(layout: str, row: Row, answer: str) -> Item:
    """The fields of the format string `layout` are corruptible, and its literal text is not."""
    text, spans = "", []
    for literal, name, _, _ in Formatter().parse(layout):
        text += literal
        if name is not None:
            spans.append((len(text), len(text) + len(row[name])))
            text += row[name]
    return Item("", text, tuple(spans), (answer,))


def _parse_boolq(row: Row) -> Item:
    return _render_item("{passage}\nQuestion: {question}?", row, {True: "yes", False: "no"}[row["answer"]])


def _parse_piqa(row: Row) -> Item:
    return _render_item("Goal: {goal}\nA. {sol1}\nB. {sol2}", row, dict(enumerate("AB"))[int(row["label"])])


def _parse_hellaswag(row: Row) -> Item:
    """As in lm-evaluation-harness, the activity precedes the context and wikiHow's markup is removed."""
    context = f"{row['ctx_a']} {row['ctx_b'].capitalize()}" if "ctx_b" in row else row["ctx"]
    activity = f"{row['activity_label']}: "
    text, *endings = map(_remove_markup, (activity + context, *row["endings"]))
    answer = dict(enumerate("ABCD"))[int(row["label"])]
    return Item("", text, ((len(activity), len(text)),), (answer,), endings=tuple(endings))


def _remove_markup(text: str) -> str:
    without_markup = re.sub(r"( \[title])|\[.*?]", lambda match: ". " if match[1] else "", text.strip())
    return without_markup.replace("  ", " ")


def _parse_gsm8k(row: Row) -> Item:
    answer = row["answer"].rpartition("####")[2].strip().replace(",", "")
    return replace(_render_item("{question}", row, answer), solution=row["answer"])


def _parse_gsm_ic(row: Row) -> Item:
    item = _render_item("{new_question}", row, str(row["answer"]).replace(",", ""))
    sentence = row.get("injected_sentence") or row["sentence_template"].format_map(row)
    start = item.text.lower().index(sentence.lower())  # a role such as "the farmer" may start the sentence
    return replace(item, cluster=row["original_question"], irrelevant_span=(start, start + len(sentence)))


def _parse_math(row: Row) -> Item:
    solution = row["solution"]  # a few have `\boxed 9`, without braces
    answer = extract_boxed(solution) or solution.rsplit("\\boxed ", 1)[1].partition("$")[0].strip()
    return replace(_render_item("{problem}", row, answer), solution=solution)


def _parse_cmath(row: Row) -> Item:
    return _render_item("{question}", row, str(row["golden"]))


_PIQA_FORMAT = create_letter_format("Which is the better way to reach the goal?", 2)
_HELLASWAG_FORMAT = create_letter_format("Which ending fits best?", 4)

DATA_SETS = {
    "boolq": DataSet(YES_NO, _parse_boolq, "validation", "google/boolq"),
    "piqa": DataSet(_PIQA_FORMAT, _parse_piqa, "validation", "baber/piqa"),
    "hellaswag": DataSet(_HELLASWAG_FORMAT, _parse_hellaswag, "validation", "Rowan/hellaswag"),
    "gsm8k": DataSet(NUMBER, _parse_gsm8k, "test", "openai/gsm8k", "main"),
    "gsm_ic": DataSet(
        NUMBER, _parse_gsm_ic, "test", None, None, ("typoswap-relevant", "typoswap-irrelevant")
    ),
    "math_algebra": DataSet(EXPRESSION, _parse_math, "test", "EleutherAI/hendrycks_math", "algebra"),
    "cmath": DataSet(NUMBER, _parse_cmath, "test", "weitianwen/cmath", None, ("zh-keyboard", "zh-typoswap")),
}


def load_builtin_task(name: str, data_directory: Path | None) -> Task:
    data_set, items = DATA_SETS[name], []
    rows = read_rows(data_directory / name / f"{data_set.split}.jsonl") if data_directory else _download(name)
    for index, row in enumerate(rows):
        try:
            item = data_set.parse_row(row)
        except (LookupError, ValueError, TypeError, AttributeError) as error:
            raise BenchError(f"row {index + 1} of {name} has a missing or invalid column: {error}") from error
        items.append(replace(item, id=str(index), cluster=item.cluster or str(index)))
    return Task(name, data_set.answer_format, items, data_set.default_noises)


def _download(name: str) -> Iterable[Row]:
    import datasets

    data_set = DATA_SETS[name]
    remedy = f"save it as DIR/{name}/{data_set.split}.jsonl and pass --data-dir DIR"
    if data_set.hub_id is None:
        raise BenchError(f"{name} is not on the Hugging Face hub: {remedy}")
    if not sys.stderr.isatty():
        datasets.disable_progress_bars()
    try:
        return list(datasets.load_dataset(data_set.hub_id, data_set.hub_config, split=data_set.split))
    except (OSError, ValueError, datasets.exceptions.DatasetsError) as error:
        raise BenchError(f"cannot load {data_set.hub_id} from the hub ({error}): {remedy}") from error
