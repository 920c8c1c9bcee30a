"""The answer formats: yes or no, a letter, a number, a maths expression and a short text."""

import re
import string
from functools import partial

from lexmend_eval.tasks import extraction
from lexmend_eval.tasks.base import AnswerFormat


def _is_same_value(reference: str, answer: str) -> bool:
    if reference.isdecimal() and answer.isdecimal():  # Math-Verify takes milliseconds for each comparison
        return reference.lstrip("0") == answer.lstrip("0")
    from math_verify import parse, verify

    return reference == answer or bool(
        verify(*(parse(f"$\\boxed{{{text}}}$") for text in (reference, answer)))
    )


def _is_same_text(reference: str, answer: str) -> bool:
    """SQuAD's exact match, which ignores letter case, punctuation and articles."""
    return _normalize_words(reference) == _normalize_words(answer)


def _normalize_words(text: str) -> list[str]:
    # Significant symbols are kept: "3.5" differs from "35", and "C++" from "C".
    ungrouped = re.sub(r"(?<=\d)[,\u00a0\u2009\u202f](?=\d{3})", "", text.casefold())
    words = re.findall(r"(?:(?<!\w)-(?=\d))?\w+(?:\.\d+)?[+#]*", ungrouped)
    return [word for word in words if word not in {"a", "an", "the"}] or words or [text.strip()]


def _format_cot_instruction(answer: str, question: str = "") -> str:
    return f'{question} Think step by step, then end with a line "#### " followed by {answer}.'.lstrip()


def create_letter_format(question: str, choice_count: int) -> AnswerFormat:
    letters = string.ascii_uppercase[:choice_count]
    choices = f"{', '.join(letters[:-1])} or {letters[-1]}"
    return AnswerFormat(
        f"{question} Answer with the letter only: {choices}.",
        _format_cot_instruction(choices, question),
        partial(extraction.extract_letter, letters),
        str.__eq__,
        labels=tuple(letters),
        stop_pattern=rf"\A\W*[{letters}][^\w ]",
    )


YES_NO = AnswerFormat(
    "Answer with yes or no only.",
    _format_cot_instruction("yes or no"),
    extraction.extract_yes_no,
    str.__eq__,
    labels=("yes", "no"),
    stop_pattern=r"(?i)\A\W*(yes|no)\W",
)
NUMBER = AnswerFormat(
    "Answer with the number only.",
    _format_cot_instruction("the final number"),
    extraction.extract_number,
    _is_same_value,
    default_style="cot",
)
EXPRESSION = AnswerFormat(
    "Give only the final answer, in \\boxed{}.",
    "Think step by step, then give the final answer in \\boxed{}.",
    extraction.extract_expression,
    _is_same_value,
    default_style="cot",
    direct_max_tokens=64,
)
SHORT_TEXT = AnswerFormat(
    "Answer in as few words as possible.",
    _format_cot_instruction("the answer in as few words as possible"),
    extraction.extract_text,
    _is_same_text,
    direct_max_tokens=64,
)
FREE_TEXT = AnswerFormat(
    "", "Think step by step.", extraction.extract_text, _is_same_text, direct_max_tokens=256
)
"""For a prompt that contains its own instruction."""
