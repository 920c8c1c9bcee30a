"""The retrieved text of a template such as "Context: ... Question: ... Answer:"."""

import re
from itertools import pairwise

from lexmend.messages.labels import DOCUMENT_NOUN_PATTERN
from lexmend.protection.spans import Span, invert_spans

_MAX_PREAMBLE_CHARS = 400

_LABEL_START = r"(?:^[ \t]{0,16}+|(?<=[.!?]\ ))(?:\#{1,4}\ ?|\*\*)?"
_LABEL_END = r"(?:\*\*)?(?::(?:\*\*)?|(?<=\w)(?=\r?\n))"
_FLAGS = re.VERBOSE | re.MULTILINE | re.IGNORECASE
_QUESTION_LABEL = re.compile(
    rf"""{_LABEL_START}(?:
        (?P<request>(?<=\#\ )my\ request(?:\ for\ \w++)?)
      | (?:(?:the|my|user|user's|customer|current|new|original|follow[-\ ]?up)\ ){{0,2}}(?:question|query)
      | (?:user|customer|follow[-\ ]?up)\ (?:input|message|request|prompt) | (?:q|user|human|customer)(?=:)
    ){_LABEL_END}
    | \b(?:answer|to)\ (?:the|this)\ (?:following\ |user's\ )?(?:question|query):(?=\ \S)
    | \boriginal\ (?:question|query)\ is(?:\ as\ follows)?:""",
    _FLAGS,
)
_TASK_LABEL = re.compile(rf"{_LABEL_START}(?:task|instructions?|request){_LABEL_END}", _FLAGS)
_CONTEXT_LABEL = re.compile(
    rf"""^\[(?:context|document|source|passage)(?:\ \d++)?\]
    | {_LABEL_START}(?!(?:my|our|note)\b)
      (?:(?:retrieved|relevant|provided|reference|source|additional)\ |\w++\ (?=[\w\ ]{{1,24}}+:))??
      (?:{DOCUMENT_NOUN_PATTERN}|background)(?:\ ?\[?\d++\]?)?{_LABEL_END}""",
    _FLAGS,
)
_CONTEXT_MENTION = re.compile(
    r"""\b(?:
      (?:following|provided|retrieved|given|below|above)\ (?:pieces\ of\ |extracted\ |retrieved\ )?
        (?:context|documents|excerpts|passages|sources|search\ results)
    | following\ (?:\w++\ ){1,2}of\ an?\ (?:\w++\ )?document | text\ is\ provided\ below | existing\ summary
    | context\ (?:information|below|above|provided) | (?:some|more|new)\ context
    | (?:on|using|from|use)\ (?:only\ )?(?:the|this)\ context\b(?!\ of)
    )""",
    _FLAGS,
)
_ANSWER_LABEL = re.compile(
    rf"{_LABEL_START}(?:(?:\w++\ )?(?:answer|response)|a|ai|assistant|(?P<thought>thought)"
    r"|standalone\ question)(?:\ in\ \w++)?(?:\*\*)?:(?:\*\*)?(?P<empty>\s*+\Z)?"
    r"|^[^\n]{0,40}?\bexisting\ answer:",
    _FLAGS,
)
_FINAL_LABEL = re.compile(r"^[^\n:]{1,40}+:\s*+\Z", re.MULTILINE)
_FINAL_SUMMARY_LABEL = re.compile(r"\n(?:\w++ )?summary:[\s\0]*+\Z", re.IGNORECASE)
_QUESTION_AT_END = re.compile(r"\bquestion at the end\b", re.IGNORECASE)
_RULE_LINE = re.compile(r"^[ \t]{0,16}+(?:-{3,}+|={3,}+)[ \t]*+\r?$", re.MULTILINE)


def find_template_context(text: str) -> list[Span]:
    """Return all but the question if `text` is a template, or the fenced-off context if it has no label."""
    if question := _find_question(text):
        return invert_spans([question], len(text))
    if _FINAL_SUMMARY_LABEL.search(text):  # a template for summaries has a document and no question
        return [(0, len(text))]
    if ("---" in text or "===" in text) and (mention := _CONTEXT_MENTION.search(text)):
        rules = [rule.span() for rule in _RULE_LINE.finditer(text, mention.end())]
        if len(rules) > 1:
            return [(mention.start(), rules[-1][1])]
    return []


def _find_question(text: str) -> Span | None:
    labels = list(_QUESTION_LABEL.finditer(text))
    if labels and labels[-1]["request"]:  # an editor's context, then the request
        return labels[-1].end(), len(text)
    context_label = _CONTEXT_LABEL.search(text)
    if context_label and not labels:
        labels = list(_TASK_LABEL.finditer(text, context_label.end()))
    if not labels:
        return None
    if not (label := _select_question_label(text, labels, context_label)):
        return None
    answer_label = _ANSWER_LABEL.search(text, label.end())
    ends_in_answer_label = answer_label and (answer_label["empty"] is not None or answer_label["thought"])
    if not (context_label or ends_in_answer_label or _CONTEXT_MENTION.search(text)):
        return None
    terminators = (
        answer_label,
        _FINAL_LABEL.search(text, label.end()),
        _CONTEXT_LABEL.search(text, label.end()),
        _RULE_LINE.search(text, label.end()),
    )
    end = min((match.start() for match in terminators if match), default=len(text))
    if (
        not context_label
        and label.start() < _MAX_PREAMBLE_CHARS
        and _CONTEXT_MENTION.search(text, 0, label.start())
    ):
        # The context that the preamble announces may follow the question without a label.
        paragraph_end = text.find("\n\n", label.end() + len("\n\n"), end)
        return label.end(), end if paragraph_end < 0 else paragraph_end
    return label.end(), end


def _select_question_label(
    text: str, labels: list[re.Match[str]], context_label: re.Match[str] | None
) -> re.Match[str] | None:
    """Return the user's label among `labels`, since retrieved text and examples have questions too."""
    if len(labels) == 1 or _QUESTION_AT_END.search(text, 0, labels[0].start()):
        return labels[-1]
    starts = [*(label.start() for label in labels), len(text)]
    unanswered = [
        label for label, span in zip(labels, pairwise(starts), strict=True) if not _has_answer(text, *span)
    ]
    if not unanswered and not _FINAL_LABEL.search(text, labels[-1].end()):
        return None
    candidates = unanswered or labels
    # The user's is the outermost on its side of the retrieved text.
    precedes_context = context_label and candidates[0].start() < context_label.start()
    return candidates[0] if precedes_context else candidates[-1]


def _has_answer(text: str, start: int, end: int) -> bool:
    """Whether the question at `start` has an answer before `end`, and no answer label that is left open."""
    answers = list(_ANSWER_LABEL.finditer(text, start, end))
    return bool(answers) and not any(answer["thought"] or answer["empty"] is not None for answer in answers)
