"""Answer extraction. It is the same for every back end."""

import re

_BARE_ANSWER = r"-?[\d.,/]+|(?i:yes|no)|[A-D]"
FINAL_ANSWER_LINE = rf"####[ $]*(?:{_BARE_ANSWER})\.? *\n"
"""Ends a chain of thought. Only a bare answer does, since `####` also starts a Markdown heading."""
NUMBER_PATTERN = re.compile(
    r"(?:(?<![\w)])-)?\$?(?:\d+(?:,\d{3})*(?:\.\d+)?|(?<![\w.])\.\d+)(?:/\d+)?", re.ASCII
)

_THINKING = re.compile(r"\A(?:.*</think>|\s*<think>.*)", re.DOTALL)
_ANSWER_MARKER = re.compile(r"\banswer(?: is\b(?!\W*not\b):?|\**:)|答案[是为：:]", re.IGNORECASE)
_PREAMBLE = re.compile(r"\b(?:find|get|calculate|determine) the (?:final )?answer:", re.IGNORECASE)
_LEADING_ANSWER = re.compile(rf"[ $*(]*(?:{_BARE_ANSWER})[*)]*(?:[.,;]?(?: because| since| *\n)|[.,;] )")
# Before most words "no" is a determiner, and "A" is an article.
_YES_OR_NO = re.compile(
    r"\b(?:not true|yes|true|false|(?<=yes or )no"
    r"|no(?! (?!(?:it|i|he|she|they|there|the|because|since|as|and|or)\b)\w))\b",
    re.IGNORECASE,
)
_ARTICLE = re.compile(
    r"\bA (?!(?:is|was|seems|looks|sounds|fits|works|would|because|since|and|or)\b)(?=[a-z])"
)
_NEGATED_LABEL = re.compile(
    r"(?i:\bnot|n['’]t|cannot be|can['’]t be|\bneither|\bnor)[ *\"(]+"
    r"(?:(?i:option) )?(?:[A-D]|(?i:yes|no(?! \w)))\b"
    r"|\b[A-D][*)]* is (?:wrong|incorrect|not)\b"
)
_HEADING = re.compile(r"\W*(?:step\b|\d+[.)] +[a-z*])", re.IGNORECASE)
_THOUSANDS_SEPARATOR = re.compile(
    r"(?<=\d)(?:,?\\[,!;: ]|\{,\}|[\u00a0\u2007\u2009\u202f])+ ?(?=\d{3}(?!\d))"
)
_SPACED_NUMBER = re.compile(r"\W*\d{1,3}(?: \d{3})+(?:\.\d+)?\W*")


def remove_thinking(output: str) -> str:
    return _THINKING.sub("", output)


def find_stop_offset(output: str, stop_pattern: str | None) -> int | None:
    """Return the end of the first match of `stop_pattern` after any thinking, if that match ends a line."""
    visible = remove_thinking(output)
    match = re.search(stop_pattern, visible) if stop_pattern else None
    return len(output) - len(visible) + match.end() if match and match[0].endswith("\n") else None


def _find_conclusion(output: str) -> tuple[str, bool]:
    """Return the part of `output` that contains the answer, and whether the model marked it."""
    output = _PREAMBLE.sub("", remove_thinking(output))
    parts = [part for part in output.split("####")[1:] if part.strip()] or _ANSWER_MARKER.split(output)[1:]
    if not parts:
        return output, False
    if _LEADING_ANSWER.match(parts[-1]) and not _HEADING.match(parts[-1]):
        return parts[-1], True
    return _ANSWER_MARKER.split(parts[-1])[-1], True  # "#### Final answer: 7" has both markers


def extract_boxed(text: str) -> str | None:
    """Return the content of the last `\\boxed{...}`."""
    _, marker, rest = text.rpartition("\\boxed{")
    depth = 1
    for index, char in enumerate(rest if marker else ""):
        depth += (char == "{") - (char == "}")
        if depth == 0:
            return rest[:index]
    return None


def extract_yes_no(output: str) -> str | None:
    label = _select_label(_YES_OR_NO, *_find_conclusion(output))
    return label and ("yes" if label in {"yes", "true"} else "no")


def extract_letter(letters: str, output: str) -> str | None:
    conclusion, is_marked = _find_conclusion(output)
    # A lower-case letter is a choice only if it is the whole text.
    pattern = re.compile(rf"\b[{letters}]\b|\A\W*[{letters.lower()}]\W*\Z")
    label = _select_label(pattern, conclusion if is_marked else _ARTICLE.sub("a ", conclusion), is_marked)
    return label and re.sub(r"\W", "", label).upper()


def _select_label(pattern: re.Pattern[str], text: str, is_marked: bool) -> str | None:
    """Return the label that starts `text` or follows a marker; else the last labelled line's only one."""
    text = _NEGATED_LABEL.sub("excluded", text)
    first = pattern.search(text)
    if first is None or is_marked or not re.search(r"\w", text[: first.start()]):
        return first[0].lower() if first else None
    labels_by_line = [{label.lower() for label in pattern.findall(line)} for line in text.splitlines()]
    labels: set[str] = next(filter(None, reversed(labels_by_line)), set())
    return labels.pop() if len(labels) == 1 else None


def extract_number(output: str) -> str | None:
    """Return the boxed number, else the one after `####` as in the paper, else the last number."""
    conclusion, is_marked = _find_conclusion(output)
    if numbers := _find_numbers(extract_boxed(conclusion) or ""):
        return numbers[-1]
    line = next(filter(_find_numbers, conclusion.splitlines()), "")
    if is_marked and line and not _HEADING.match(line):
        return (_find_numbers(line.rpartition("=")[2]) or _find_numbers(line))[0]
    numbers = _find_numbers(remove_thinking(output))
    return numbers[-1] if numbers else None


def _find_numbers(text: str) -> list[str]:
    if _SPACED_NUMBER.fullmatch(text):  # in a longer text, a space may separate two numbers
        text = text.replace(" ", "")
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", _THOUSANDS_SEPARATOR.sub("", text))
    return [re.sub("[$,]", "", number) for number in NUMBER_PATTERN.findall(text.replace("−", "-"))]


def extract_expression(output: str) -> str | None:
    from math_verify import parse

    output = _THOUSANDS_SEPARATOR.sub("", output)
    if boxed := extract_boxed(remove_thinking(output)):
        return boxed
    conclusion, is_marked = _find_conclusion(output)
    parsed = parse(conclusion)
    return str(parsed[-1]) if parsed else (extract_text(output) if is_marked else None)


def extract_text(output: str) -> str | None:
    return _find_conclusion(output)[0].strip().partition("\n")[0].strip() or None
