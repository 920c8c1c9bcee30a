"""How a turn's own context uses the words that its repair would edit."""

import re
from typing import NamedTuple

from lexmend.messages.evidence import MAX_EVIDENCE_CHARS, extract_words
from lexmend.messages.typed_text import TypedText
from lexmend.protection.code_lines import find_code_lines
from lexmend.protection.fences import find_fenced_blocks, find_inline_code
from lexmend.protection.machine_tokens import is_machine_token

_TAG_OR_DIFF_MARKER = re.compile(r"""</?[\w:.-]++>?|(?<=["'])>|^[-+](?! [^ ])""", re.MULTILINE)
_QUOTED_PROSE = re.compile(r"""(["'])(?:[^"'\s]++ ){3,}+[^"'\n]*+\1""")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONE_WORD = re.compile(r"^[ \t]*+[a-z]++\r?$", re.MULTILINE)  # as in a listing of files
_PATH = re.compile(r"(?<![\w./-])[\w.-]*+/[\w./-]++")
_MODIFIER = re.compile(
    r"\b(?:the|an?) (\w++)(?= (?!(?:class|component|directory|file|folder|module|package|script)\b)\w)"
)


class ContextWords(NamedTuple):
    words: frozenset[str]
    """The keys that the context has anywhere. They are evidence for later turns."""
    identifiers: frozenset[str]
    """Those that it has in code or in an identifier. They are evidence for the turn itself too."""


def find_context_words(typed: TypedText, keys: set[str]) -> ContextWords:
    """Look up `keys`, which are from `get_lookup_keys`, in the context of `typed`."""
    context = typed.extract_context().text[:MAX_EVIDENCE_CHARS]
    lowercase = context.lower()
    if not any(key.lower() in lowercase for key in keys):
        return ContextWords(frozenset(), frozenset())
    code = _extract_code(context).lower()  # a capital in code marks no name
    identifiers = keys.intersection(extract_words(code))
    # In "the settings page", the word is English and does not refer to the file settings.ts.
    if modifiers := identifiers.intersection(_MODIFIER.findall(typed.text.lower())):
        identifiers -= modifiers.difference(extract_words(_PATH.sub(" ", code)))
    return ContextWords(frozenset(keys.intersection(extract_words(context))), frozenset(identifiers))


def _extract_code(context: str) -> str:
    """Return the code and identifiers of `context`, with spaces between the words of a camel-case name."""
    text = _QUOTED_PROSE.sub('""', _TAG_OR_DIFF_MARKER.sub("\n", context))
    spans = [*find_fenced_blocks(text), *find_inline_code(text), *find_code_lines(text)]
    tokens = [
        token for token in set(text.split()) if is_machine_token(token) or _CAMEL_CASE_BOUNDARY.search(token)
    ]
    code = "\n".join([*(text[start:end] for start, end in spans), *tokens, *_LONE_WORD.findall(text)])
    return f"{code}\n{_CAMEL_CASE_BOUNDARY.sub(' ', code)}"
