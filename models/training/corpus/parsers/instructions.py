"""Parsers of instructions, questions and their answers."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator

from training.corpus.parsers.markup import split_markdown

MAX_TASK_LENGTH = 2_500_000
MIN_TASK_LINE_LENGTH = 26
MIN_FUNCTION_WORD_SHARE = 0.08

_FUNCTION_WORDS = frozenset(("and", "for", "is", "of", "that", "the", "to", "with", "you"))
_FIELD_LABEL = re.compile(r"^\s*[A-Z][\w ]{1,12}\s?:\s*")
_GSM8K_ANNOTATION = re.compile(r"<<.*?>>|\n####.*")


def parse_gpteacher(content: bytes) -> Iterator[str]:
    for row in json.loads(content):
        yield f"{row['instruction']}\n\n{row.get('input') or ''}"
        if "{" not in (response := str(row["response"])):
            yield response


def parse_self_instruct(content: bytes) -> Iterator[str]:
    for row in map(json.loads, content.splitlines()):
        yield from (row["instruction"], row["input"], row["output"])


def parse_unnatural_instructions(content: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        lines = archive.read("core_data.jsonl").splitlines()
    for row in map(json.loads, lines):
        instance = row["instances"][0]
        yield from (row["instruction"], instance["input"], instance["output"])


def parse_natural_questions(content: bytes) -> Iterator[str]:
    return (json.loads(line)["question"] for line in content.splitlines())


def parse_gsm8k(content: bytes) -> Iterator[list[str]]:
    for row in map(json.loads, content.splitlines()):
        yield [row["question"], _GSM8K_ANNOTATION.sub("", row["answer"])]


def parse_natural_instructions(content: bytes) -> Iterator[str]:
    """Yield the definition of a task, then up to MAX_TASK_LENGTH characters of its instances."""
    task = json.loads(content)
    yield from _wrap_in_list(task["Definition"])
    total_length = 0
    for instance in task["Instances"]:
        text = "\n".join(map(str, [instance["input"], *_wrap_in_list(instance["output"])[:1]]))
        for labelled_line in text.split("\n"):
            line = _FIELD_LABEL.sub("", labelled_line)
            is_tokenized = " ." in line or " ," in line
            if len(line) >= MIN_TASK_LINE_LENGTH and not is_tokenized:
                total_length += len(line)
                yield line
        if total_length > MAX_TASK_LENGTH:
            return


def parse_prompt_library(content: bytes) -> Iterator[str]:
    """Yield the English paragraphs of the `prompt` column of a CSV file."""
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    for row in csv.DictReader(io.StringIO(content.decode(), newline="")):
        yield from filter(_is_english_prose, split_markdown(row["prompt"]))


def _is_english_prose(text: str) -> bool:
    words = text.lower().split()
    function_word_count = sum(word in _FUNCTION_WORDS for word in words)
    return '":' not in text and function_word_count >= MIN_FUNCTION_WORD_SHARE * len(words)


def _wrap_in_list(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]
