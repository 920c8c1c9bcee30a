"""Runs every protection rule on a text."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from lexmend.protection.citations import find_cited_words
from lexmend.protection.code_lines import find_code_lines
from lexmend.protection.commands import find_commands
from lexmend.protection.credentials import find_credentials
from lexmend.protection.delimiters import find_delimited_spans
from lexmend.protection.error_messages import find_error_messages
from lexmend.protection.fences import find_fenced_blocks, find_inline_code
from lexmend.protection.hyphenation import find_hyphenated_words
from lexmend.protection.identifiers import find_identifiers
from lexmend.protection.lexicon import Lexicon
from lexmend.protection.machine_tokens import find_machine_tokens
from lexmend.protection.mentioned_words import find_mentioned_words
from lexmend.protection.people import find_people
from lexmend.protection.proofreading import find_proofreading_spans
from lexmend.protection.quantities import find_quantities
from lexmend.protection.quotations import find_quotations
from lexmend.protection.scanning import ScannedText
from lexmend.protection.search_terms import find_search_terms
from lexmend.protection.spans import ProtectedSpans, Span, mask_spans
from lexmend.protection.sql import find_sql
from lexmend.protection.variants import find_spelling_variants
from lexmend.results import Edit

_MAX_REQUEST_CHARS = 200
_NUMBER = re.compile(r"\W{0,3}+\d[\W\d]*+")


def find_protected_spans(
    text: str, lexicon: Lexicon, patterns: Iterable[re.Pattern[str]] = ()
) -> ProtectedSpans:
    """Return the spans of `text` that must not be edited. `patterns` are the operator's own."""
    marked_code, prose = _split_marked_code(text)
    tokens = list(find_machine_tokens(prose, lexicon))
    numbers = {span for span in tokens if _NUMBER.fullmatch(text, *span)}
    literals = chain(
        numbers,
        find_quotations(prose.text),
        find_hyphenated_words(prose.text),
        find_quantities(prose.text),
        find_people(prose, lexicon),
        find_credentials(prose, lexicon),
        find_identifiers(prose, lexicon),
        find_search_terms(prose, lexicon),
        find_spelling_variants(prose),
    )
    code = chain(
        marked_code,
        find_code_lines(prose.text),
        find_error_messages(prose.text),
        find_commands(prose),
        find_sql(prose),
        (span for span in tokens if span not in numbers),
        find_delimited_spans(prose.text),
    )
    protected = ProtectedSpans(len(text))
    protected.add(literals, "literal")
    protected.add(code, "code")
    protected.add(chain(find_proofreading_spans(prose), find_mentioned_words(prose, lexicon)), "proofreading")
    protected.add((match.span() for pattern in patterns for match in pattern.finditer(text)), "custom")
    protected.add(find_cited_words(text, protected, lexicon), "literal")
    return protected


def find_proofread_edits(repaired_text: str, edits: Sequence[Edit]) -> list[Edit]:
    """Return the `edits` of a request to proofread that is legible only once repaired, and of its text."""
    protected = ProtectedSpans(len(repaired_text))
    protected.add(find_proofreading_spans(_split_marked_code(repaired_text)[1]), "proofreading")
    shifts = accumulate((len(edit.replacement) - len(edit.original) for edit in edits), initial=0)
    starts = [edit.start + shift for edit, shift in zip(edits, shifts, strict=False)]
    if not any(protected.overlaps(start, start + 1) for start in starts):
        return []
    return [
        edit
        for edit, start in zip(edits, starts, strict=True)
        if protected.overlaps(start, start + _MAX_REQUEST_CHARS)
    ]


def _split_marked_code(text: str) -> tuple[list[Span], ScannedText]:
    """Return the fenced and inline code, and `text` with it masked so that its wording triggers no rule."""
    spans = list(find_fenced_blocks(text))
    spans += find_inline_code(mask_spans(text, spans))
    return spans, ScannedText(mask_spans(text, spans))
