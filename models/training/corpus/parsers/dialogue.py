"""Parsers of conversations and short user queries."""

import csv
import gzip
import io
import json
import re
from collections.abc import Iterator

_PERSONA_CHAT_TURN = re.compile(r"^User \d: (.*?)\"?\r?$", re.MULTILINE)
_HUMAN_TURN = re.compile(r"\n\nHuman: (.*?)(?=\n\n(?:Assistant|Human):|\Z)", re.DOTALL)


def parse_banking77(content: bytes) -> Iterator[str]:
    return (row["text"] for row in csv.DictReader(io.StringIO(content.decode())))


def parse_clinc150(content: bytes) -> Iterator[str]:
    return (query for query, _intent in json.loads(content)["train"])


def parse_prism(content: bytes) -> Iterator[list[str]]:
    """Yield the user's turns of each conversation. The models' turns are licensed as non-commercial."""
    for row in map(json.loads, content.splitlines()):
        turns = [turn["content"] for turn in row["conversation_history"] if turn["role"] == "user"]
        yield [row["opening_prompt"], *turns]


def parse_topical_chat(content: bytes) -> Iterator[str]:
    for conversation in json.loads(content).values():
        yield from (turn["message"] for turn in conversation["content"])


def parse_persona_chat(content: bytes) -> Iterator[str]:
    return (turn.replace('""', '"') for turn in _PERSONA_CHAT_TURN.findall(content.decode()))


def parse_abcd(content: bytes) -> Iterator[str]:
    """Yield the turns of customers and agents, except those with an email address."""
    for conversation in json.loads(gzip.decompress(content))["train"]:
        for speaker, text in conversation["original"]:
            if speaker != "action" and "@" not in text:
                yield text


def parse_schema_guided_dialogue(content: bytes) -> Iterator[str]:
    """Yield the utterances of a file in the Schema-Guided Dialogue format, which MultiWOZ 2.2 shares."""
    for conversation in json.loads(content):
        yield from (turn["utterance"] for turn in conversation["turns"])


def parse_hh_rlhf(content: bytes) -> Iterator[str]:
    """Yield the human turns of preference pairs."""
    for row in map(json.loads, gzip.decompress(content).splitlines()):
        yield from _HUMAN_TURN.findall(row["chosen"])
