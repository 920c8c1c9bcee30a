"""Lines of code, logs and tables that have no fence."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lexmend.protection.machine_tokens import is_machine_token
from lexmend.protection.request_wording import is_addressed_to_model
from lexmend.protection.spans import MASK, Span, find_matches

_MAX_EXAMINED_CHARS = 1000
_MAX_EXAMINED_TOKENS = 30

# CommonMark's indented block, but for lines that read as a list or a paragraph.
_INDENTED_BLOCK = re.compile(
    r"\n[ \t]{0,80}+\r?\n"
    r"(?P<literal>(?:(?: {4}|\t)[ \t]*+[a-z_][^\n]{0,100}+(?<![.?!])(?<![.?!]\r)(?:\n|\Z))++)"
)
_LINE = re.compile(r"[^\r\n]++")
_PLAIN_SENTENCE = re.compile(r"(?!Select )(?:[A-Z][a-z]*+|i) (?:[\w '’$%.?!-]++|, |,\d{3})*+(?<=[.?!])")
_CODE_START = re.compile(
    r"""\s*+(?:
      (?:\$|>>>|//|/\*|\#!|\#include|\#define|@@|PS\ [A-Z]:|\w++@[\w.-]++:)(?![\d.])      # prompts, comments
    | import\ [\w.]++(?:,\ [\w.]++)*+(?:\ as\ \w++|\ from\ \S++)?;?\s*+$ | from\ [\w.]++\ import\b
    | (?:async\ )?(?:def|fn|func|function|sub)\ \w++\ ?[(<] | (?:class|struct|enum)\ \w++\ ?[(:{<]
    | (?:const|let|var|val)\ \w++\ ?[=:].*+(?<![.?])$ | (?:public|private|static)\ [^(]{1,60}+(?<=\w)\(
    | (?:if|elif|for|while|with|try|else|except)\b(?=\ \(|.*(?:[=\[_<>]|\w\()|\ \w++\ in\ \w++:|:).*:\s*+$
    | (?:if|while)\ \w++:\s*+$ | [a-z]++\ [\w.]++\ (?:[<>]=?|[=!]=)\ [\w.]++:\s*+$
    | (?=[^\s:]*?\.[a-z])[\w./\\-]++:\d++[:\ ]                                            # file:line:
    | [\w.\[\]$]++\ ?(?:[-+*/:]?=|<-)\ ?\S++(?:\ \S++){0,4}+\s*+$                         # an assignment
    | (?i:select\b(?!\ (?!distinct|case|top)[a-z]++\ (?!as\b|from\b)[a-z]++[\ ,])
        (?=[^,*(_]{0,400}+[,*(_].{0,400}?\bfrom\b)(?!\ (?:the|an?|all|one|only|any|which|from)\b))
    | (?i:select\ \w++\ from\ \w++(?:\ where\b|\ order\b|\ limit\b|;|\s*+$))
    | (?i:insert\ into\ \S++\ ?(?:\(|values)|update\ \S++\ set\ |delete\ from\ \S++\ where)
    | (?i:(?:create|alter|drop)\ table\ \S++\ ?(?:\(|;|add|drop))
    | (?:FROM|WHERE|JOIN|GROUP\ BY|ORDER\ BY|RUN|COPY|WORKDIR|ENV|CMD|EXPOSE)\ [^A-Z]
    | \[?\d{2,4}[-/:]\d\d[-/:]\d{2,4}[\ T\]:,.] | [A-Z][a-z]{2}\ ++\d++\ \d\d:\d\d:\d\d   # timestamps
    | Traceback\ \( | File\ " | at\ [\w$<>]++(?:[.(]\S|\ \(\S++(?<=\d\))) | npm\ ERR
    | \[(?i:error|warn(?:ing)?|info|debug|notice|crit|fatal)\] | -?[a-z][\w./-]*+:\ \S++(?<=:)\ \S    # logs
    | (?:commit\ |\*\ )?(?=\d*+[a-f])(?=[a-f]*+\d)[\da-f]{7,40}+(?!\S)                    # git log
    | Author:\ [^<]++<\S++\s*+$ | Date:\ ++[A-Z][a-z]{2}\ [A-Z][a-z]{2}\ \d
    | [│├└⋮] | \d++(?:→|\ \|\ )                                                           # file listings
    | [-bcdlps](?:[-r][-w][-xsStT]){3}[.+@]?\                                              # ls -l
    | (?<=\t)\S++(?<![.?!,:])\s*+$ | [a-z\ ]{1,20}+:\ {3,}+\S++\s*+$                      # a name on its own
    | \S++(?:\ {2,}+\S++){2,}+(?<![.?!])\s*+$                                             # aligned columns
    | (?:[^|]*+\|){2} | (?:[^\t]{1,60}+\t++){2}\S                                        # table rows
    )""",
    re.VERBOSE,
)
_CODE_END = re.compile(
    r"""(?![^{}]*+\{\w++\}\s*+$).*[{}]\s*+$ | .*[)\]\w];\s*+$(?<=[^a-z];) | [^=(]*+[=(].*;\s*+$
    | .*\b(?:command\ not\ found:|:\ (?:command\ )?not\ found\s*+$)""",
    re.VERBOSE,
)
_CSV_ROW = re.compile(
    r"[^,]{0,60}+(?:,(?! |\d{3}\b)[^,]{0,60}+){2,}+$|[^;]{0,60}+(?:;(?! )[^;]{0,60}+){2,}+$"
)
_PROSE_PREFIX = re.compile(
    r"(?=(?:[A-Za-z'’]++,? ){0,12}?(?i:why|what|how|this|here|my|i|you|please|fix)\b)"
    r"(?:[A-Za-z'’]++,? ){1,30}+(?:[A-Za-z'’]++[:?.] |(?=\0))"
)
_SETTING_LINE = re.compile(r"\s*+(?:-\ )?[a-z_][\w.-]*+:(?:\ ++\S++)?\s*+$|\[[\w. -]++\]\s*+$")
_TWO_COLUMNS = re.compile(r"\s*+[^\t]{1,40}+\t++\S")
_REMARK_OPENERS = ("it", "still", "that", "these", "this")
_COMMENT_LINE = re.compile(r"\s*+(?:\#|--)\ ")


def find_code_lines(text: str) -> Iterator[Span]:
    """Yield the lines that have the shape of code, and the indented or short lines that continue them."""
    if "\n" in text:
        yield from find_matches(text, _INDENTED_BLOCK)
    lines = list(_LINE.finditer(text))
    code_offsets = [_find_code_offset(line[0][:_MAX_EXAMINED_CHARS]) for line in lines]
    index_pairs = list(pairwise(range(len(lines))))
    for first, second in index_pairs:  # one such line alone may be prose
        for pattern in (_SETTING_LINE, _TWO_COLUMNS, _CSV_ROW):
            if pattern.match(lines[first][0]) and pattern.match(lines[second][0]):
                code_offsets[first] = code_offsets[second] = 0
    for code_index, index in index_pairs + [(second, first) for first, second in reversed(index_pairs)]:
        if code_offsets[code_index] is None or code_offsets[index] is not None:
            continue
        gap = text[lines[min(code_index, index)].end() : lines[max(code_index, index)].start()]
        line = lines[index][0]
        is_adjacent = gap in ("\n", "\r\n", "\r")
        if (line[0] in " \t" and index > code_index) or (is_adjacent and _is_code_continuation(line)):
            code_offsets[index] = 0
    for match, offset in zip(lines, code_offsets, strict=True):
        if offset is not None:
            yield match.start() + offset, match.end()


def _find_code_offset(line: str) -> int | None:
    """Return the offset in `line` at which code starts, or None if the line is prose."""
    if _PLAIN_SENTENCE.fullmatch(line):
        return None
    if _CODE_START.match(line):
        return 0
    # With more spaces than separators, it is a sentence whose commas lack their spaces.
    if line.count(" ") <= line.count(",") + line.count(";") and _CSV_ROW.match(line):
        return 0
    tokens = line.strip("~").split(maxsplit=_MAX_EXAMINED_TOKENS)[:_MAX_EXAMINED_TOKENS]
    is_mostly_machine_text = 2 * sum(map(is_machine_token, tokens)) > len(tokens)
    if (is_mostly_machine_text and not line.rstrip().endswith((".", "?", "!"))) or _CODE_END.match(line):
        return prefix.end() if (prefix := _PROSE_PREFIX.match(line)) else 0
    return None


def _is_code_continuation(line: str) -> bool:
    if _COMMENT_LINE.match(line) or line[0] in " \t":
        return True
    words = line.split(maxsplit=3)
    if len(words) > 3 or line.rstrip().endswith((".", "?", "!", ":", MASK)):
        return False
    if len(words) < 2 or not all(map(str.isalpha, words)):
        return True
    return not (words[0].lower() in _REMARK_OPENERS or is_addressed_to_model(line, is_strict=False))
