"""Parsers of Stack Exchange and other forums."""

import csv
import gzip
import html
import io
import json
import pickletools
from collections.abc import Iterator
from xml.etree import ElementTree

from training.corpus.parsers.markup import mark_inline_code, split_markdown


def parse_stack_exchange_dump(content: bytes) -> Iterator[str]:
    """Yield the titles and paragraphs of the Posts.xml of a Stack Exchange data dump."""
    for _event, element in ElementTree.iterparse(io.BytesIO(content)):
        yield from _split_post(element.get("Title", ""), element.get("Body", ""))
        element.clear()


def parse_stack_exchange_titles(content: bytes) -> Iterator[str]:
    """Yield the titles of a Posts table in gzipped CSV."""
    return (row["Title"] for row in _read_csv(gzip.decompress(content)))


def parse_stack_exchange_questions(content: bytes) -> Iterator[str]:
    """Yield the titles and paragraphs of a CSV file with the columns `title` and `content`."""
    for row in _read_csv(content):
        yield from _split_post(row["title"], row["content"])


def parse_skeptics(content: bytes) -> Iterator[str]:
    for row in map(json.loads, content.splitlines()):
        yield from _split_post(row["question"], row["answer"])


def parse_staqc_titles(content: bytes) -> Iterator[str]:
    """Yield the strings of a pickled dictionary of titles. Reading its opcodes executes nothing."""
    for _opcode, argument, _offset in pickletools.genops(content):
        if isinstance(argument, str):
            yield mark_inline_code(html.unescape(argument))


def parse_codenn_titles(content: bytes) -> Iterator[str]:
    for line in content.splitlines():
        match line.decode(errors="ignore").split("\t"):
            case [_answer_id, _question_id, title, *_code]:
                yield mark_inline_code(title)


def parse_counsel_chat(content: bytes) -> Iterator[str]:
    for row in _read_csv(content):
        yield from (row["questionTitle"], row["questionText"], row["answerText"])


def parse_convincing_arguments(content: bytes) -> Iterator[str]:
    for line in content.splitlines()[1:]:
        yield line.decode().split("\t")[-1].replace(" <br/> ", "\n")


def _read_csv(content: bytes) -> Iterator[dict[str, str]]:
    return csv.DictReader(io.StringIO(content.decode(), newline=""))


def _split_post(title: str, body: str) -> Iterator[str]:
    yield mark_inline_code(title)
    yield from split_markdown(body)
