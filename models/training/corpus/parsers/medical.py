"""Parsers of consumer-health and clinical text."""

import csv
import html
import io
import json
import re
from collections.abc import Iterator

_MEDQUAD_ELEMENT = re.compile(r"<(?:Question|Answer)(?: [^>]*)?>(.*?)</", re.DOTALL)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_SPEAKER = re.compile(r"^\s*\w+:\s*")
_JATS_PARAGRAPH = re.compile(r"<p(?: [^>]*)?>(.*?)</p>", re.DOTALL)
_JATS_NOT_PROSE = re.compile(r"<(table-wrap|fig|back)\b.*?</\1>", re.DOTALL)
_XML_TAG = re.compile(r"<[^>]*>")
_NUMERIC_CITATION = re.compile(r" ?\[[\d,\s–-]+\]")
_COCHRANE_BOILERPLATE_HEADINGS = ("Search methods", "Data collection and analysis")


def parse_medquad(content: bytes) -> Iterator[str]:
    for element in _MEDQUAD_ELEMENT.findall(content.decode(errors="ignore")):
        for paragraph in _PARAGRAPH_BREAK.split(element):
            yield " ".join(html.unescape(paragraph).split())


def parse_mts_dialog(content: bytes) -> Iterator[str]:
    """Yield each clinical note and the turns of its conversation."""
    for row in csv.DictReader(io.StringIO(content.decode(), newline="")):
        yield row["section_text"]
        yield from (_SPEAKER.sub("", turn) for turn in row["dialogue"].splitlines())


def parse_cochrane(content: bytes) -> Iterator[str]:
    """Yield the title, abstract and plain-language summary of each review."""
    for review in json.loads(content):
        yield review["name"] or ""
        summary = review["pls"]
        sections = [{"heading": "", "text": summary}] if isinstance(summary, str) else summary
        for section in (*review["abstract"], *sections):
            if section["heading"] not in _COCHRANE_BOILERPLATE_HEADINGS:
                yield from section["text"].split("\n")


def parse_pubmed_central(content: bytes) -> Iterator[str]:
    """Yield the paragraphs of an article in JATS XML, if its front matter links to the CC BY licence."""
    front_matter, _, body = content.decode().partition("</front>")
    if "creativecommons.org/licenses/by/" in front_matter and "/by-nc" not in front_matter:
        for paragraph in _JATS_PARAGRAPH.findall(_JATS_NOT_PROSE.sub("", body)):
            text = html.unescape(_XML_TAG.sub("", paragraph))
            yield " ".join(_NUMERIC_CITATION.sub("", text).split())
