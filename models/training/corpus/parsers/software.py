"""Parsers of short descriptions of commands and packages."""

import re
from collections.abc import Iterator

from training.corpus.parsers.markup import mark_inline_code

_TLDR_LINE = re.compile(r"^(?:# (.+)\n\n> (.+)|- (.+):)$", re.MULTILINE)
_TLDR_MNEMONIC = re.compile(r"\[(\w+)\]")
_LIST_ENTRY = re.compile(r"^\s*[-*] \[([^\]]+)\]\([^)]*\) - (.+?)(?: \(\[.*| `.*)?$", re.MULTILINE)
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")


def parse_tldr_page(content: bytes) -> Iterator[str]:
    """Yield the description of a command, and the purpose of each example, each with the command's name."""
    command = ""
    for name, description, purpose in _TLDR_LINE.findall(_TLDR_MNEMONIC.sub(r"\1", content.decode())):
        command = name or command
        yield mark_inline_code(f"{command}: {description}" if name else f"{purpose} with {command}")


def parse_awesome_list(content: bytes) -> Iterator[str]:
    """Yield the name and description of each entry."""
    for name, description in _LIST_ENTRY.findall(content.decode()):
        yield mark_inline_code(f"{name} - {_LINK.sub(r'\1', description)}")
