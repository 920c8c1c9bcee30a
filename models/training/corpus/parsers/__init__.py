"""Parsers that convert the bytes of one file of a repository into records."""

from collections.abc import Callable, Iterable

type Record = str | list[str]
"""One document, or the documents of one conversation, which are kept or excluded together."""

type Parser = Callable[[bytes], Iterable[Record]]
