"""Extracts paragraphs from Markdown, with code marked as protected."""

import html
import re
import zlib
from collections.abc import Iterator

from training.corpus.shards import mark_protected

MIN_PARAGRAPH_LENGTH = 31
MAX_CODE_LENGTH = 600
CODE_BLOCK_PERCENT = 25
DELIMITED_CODE_PERCENT = 60

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MDN_REFERENCE = re.compile(r"""\{\{[^}]*?\(\s*["']([^"']+)["'][^}]*\}\}""")
_GITHUB_PRODUCT_NAME = re.compile(r"\{% data variables[^%]*%\}")
_TEMPLATE_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\[AUTOTITLE\]\([^)]*\)")
_IMAGE = re.compile(r"!\[[^\]\n]*\](?:\([^)]*\)|\[[^\]\n]*\])")
_LINK = re.compile(r"\[([^\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\]\n]*\])")
_CODE_BLOCK = re.compile(r"(?:```[^\n]*\n|<pre[^>]*>(?:<code>)?)(.*?)(?:```|(?:</code>)?</pre>)", re.DOTALL)
_INLINE_CODE = re.compile(r"``?([^`\n]+)``?")
_CODE_TAG = re.compile(r"</?(?:code|kbd|tt)>")
_HTML_TAG = re.compile(
    r"</?(?:p|a|li|ul|ol|em|strong|br|hr|blockquote|h\d|img|td|tr|th|table|div|span|b|i|sup|sub)\b[^>]*>"
)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_NOT_PROSE = re.compile(r" {4}|\t|\s*(?:[|<]|:::|!!!|\.\. |import |\[[^\]]*\]:|- posted|- tagged|## Answer)")
_SOFT_LINE_BREAK = re.compile(r"(?<=[^\n]{50})[ \t]*\n[ \t]*(?![-*+>|] |\d+\. )(?=\S)")


def is_sampled(text: str, percent: int) -> bool:
    """Select `percent` percent of all texts, reproducibly."""
    return zlib.crc32(text.encode(errors="replace")) % 100 < percent


def parse_markdown(content: bytes) -> Iterator[str]:
    """Yield the paragraphs of a Markdown file, and a sample of its code blocks."""
    return split_markdown(content.decode(errors="ignore"))


def split_markdown(text: str) -> Iterator[str]:
    """Yield the paragraphs of `text`, which may contain HTML, and a sample of its code blocks."""
    text = _COMMENT.sub("", _FRONT_MATTER.sub("", text.replace("\r", "")))
    for index, section in enumerate(_CODE_BLOCK.split(text)):
        if index % 2 == 0:
            yield from _split_paragraphs(section)
        elif is_sampled(section, CODE_BLOCK_PERCENT):
            code = html.unescape(section)[:MAX_CODE_LENGTH].rstrip()
            yield mark_protected(f"```\n{code}\n```" if is_sampled(code, DELIMITED_CODE_PERCENT) else code)


def mark_inline_code(paragraph: str) -> str:
    """Protect each code span. Some paragraphs lose their backticks, since users often type none."""
    delimiter = "`" if is_sampled(paragraph, DELIMITED_CODE_PERCENT) else ""
    return _INLINE_CODE.sub(lambda match: mark_protected(delimiter + match[1] + delimiter), paragraph)


def _split_paragraphs(text: str) -> Iterator[str]:
    text = _MDN_REFERENCE.sub(r"`\1`", text)
    text = _TEMPLATE_TAG.sub("", _GITHUB_PRODUCT_NAME.sub("GitHub", text))
    text = _LINK.sub(r"\1", _IMAGE.sub("", text))
    text = html.unescape(_HTML_TAG.sub("", _CODE_TAG.sub("`", text)))
    for paragraph in _PARAGRAPH_BREAK.split(text):
        paragraph = paragraph.strip("\n")
        if len(paragraph.strip()) >= MIN_PARAGRAPH_LENGTH and not _NOT_PROSE.match(paragraph):
            paragraph = _SOFT_LINE_BREAK.sub(" ", paragraph).lstrip("#> ").replace("**", "")
            yield mark_inline_code(paragraph)
