"""Parts that an agent fills with a tool's output, under a label such as "Observation:"."""

import re
from collections.abc import Iterator, Sequence

from lexmend.protection.spans import Span

AGENT_LABEL_PATTERN = r"""(?:\#{1,4}\ |\*\*|\[[^\n\]]{1,60}+\]\ |\[)?(?:
      observations?(?:\ \d++)? | stdout | stderr | call\ id | exit\ ?code | return\ ?code
    | \[[^\n]{1,1000}?\]\ (?:result|output)
    | (?:tool|function|command|execution|action|code|api|step\ \d++)[\ _](?:call[\ _]|execution\ )?
        (?:output|result|response|logs?)s?(?:\ (?:of|from|for|\()[^\n:]{1,100}+)?
    | (?:the\ )?(?:tool|function|command)\ (?:\S{1,60}+\ )?returned
    | (?:here\ is\ the\ (?:\w++\ )?)?(?:answer|result|output|response)\ (?:of|from)
        \ [^\n:]{0,60}?\b(?:tool|function|command|agent)\b[^\n:]{0,60}+
    ) (?:\*\*)? [:\]] (?:\*\*)?"""
_AGENT_LABEL = re.compile(
    rf"\s*+(?:{AGENT_LABEL_PATTERN}|(?:output|result):(?=\ \S))", re.VERBOSE | re.IGNORECASE
)
_PERSONAL_QUESTION = re.compile(r" (?:i|my)\b[^\n]*+(?<=\?)\s*+\Z", re.IGNORECASE)
_NEW_TASK = re.compile(r"\nNew task:(?=\r?\n)")
_NON_SPACE = re.compile(r"\S")


def is_personal_question(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]`, which follows a label on its line, is one question in the first person."""
    return _PERSONAL_QUESTION.match(text, start, end) is not None


def find_agent_output(text: str, part_spans: Sequence[Span]) -> Iterator[Span]:
    """Yield each part that starts with an agent's label, and the next part if the label stands alone."""
    for index, (start, end) in enumerate(part_spans):
        label = _AGENT_LABEL.match(text, start, end)
        if not label or is_personal_question(text, label.end(), end):
            continue
        if not _NON_SPACE.search(text, label.end(), end) and index + 1 < len(part_spans):
            end = part_spans[index + 1][1]
        new_task = _NEW_TASK.search(text, start, end)
        yield start, new_task.start() if new_task else end
