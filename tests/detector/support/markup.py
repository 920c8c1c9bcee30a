"""Test inputs in which «a word» must be skipped and ‹a word› must be checked."""

import re

_MARKED = re.compile("[«‹]([^»›]*)[»›]")


def find_violations(marked_text, get_skipped_spans):
    """Return the marked words that `get_skipped_spans(text)` treats otherwise than their marks say."""
    matches = list(_MARKED.finditer(marked_text))
    assert matches
    skipped = get_skipped_spans(_MARKED.sub(r"\1", marked_text))
    violations = []
    for index, match in enumerate(matches):
        start = match.start() - 2 * index
        is_skipped = any(span.start < start + len(match[1]) and start < span.end for span in skipped)
        if is_skipped != match[0].startswith("«"):
            violations.append(match[0])
    return violations
