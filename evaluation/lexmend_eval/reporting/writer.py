"""Writing `summary.json`, `report.html`, `report.md` and the plots."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, PackageLoader

from lexmend_eval.files import write_atomically
from lexmend_eval.reporting.elements import Plot, Report, Section, Table, TokenHeatmap


def write_report(directory: Path, summary: Mapping[str, object], report: Report, subtitle: str) -> str:
    """Write the files, and return the conclusion and the main tables as Markdown."""
    title = f"lexmend-bench {summary['study']}"
    sections = [
        section
        for section in (*report.main_tables, *report.details)
        if not isinstance(section, Table) or section.rows
    ]
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    html = environment.get_template("report.html.jinja").render(
        title=title, subtitle=subtitle, conclusion=report.conclusion, sections=sections
    )
    conclusion = "## Conclusion\n\n" + "".join(f"- {_escape_markdown(line)}\n" for line in report.conclusion)
    markdown = [f"# {title}\n", conclusion, f"{subtitle}\n", *map(_format_markdown, sections)]
    write_atomically(directory / "summary.json", format_json(summary))
    write_atomically(directory / "report.html", html)
    write_atomically(directory / "report.md", "\n".join(markdown))
    for plot in (section for section in sections if isinstance(section, Plot)):
        write_atomically(directory / _get_file_name(plot), plot.svg)
    return "\n".join([conclusion, *(_format_markdown(table) for table in report.main_tables if table.rows)])


def format_json(summary: Mapping[str, object]) -> str:
    """Each list element is one line, which keeps diffs of a summary short."""

    def format_value(value: object) -> str:
        if isinstance(value, list) and value:
            return (
                "[\n" + ",\n".join(f"  {json.dumps(element, allow_nan=False)}" for element in value) + "\n ]"
            )
        return json.dumps(value)

    return (
        "{\n"
        + ",\n".join(f" {json.dumps(name)}: {format_value(value)}" for name, value in summary.items())
        + "\n}\n"
    )


def _format_markdown(section: Section) -> str:
    heading = f"## {_escape_markdown(section.title)}\n\n" + (
        section.note and f"{_escape_markdown(section.note)}\n\n"
    )
    if isinstance(section, Plot):
        return f"{heading}![{section.title}]({_get_file_name(section)})\n"
    if isinstance(section, TokenHeatmap):
        tokens = " ".join(
            f"{f'**{text}**' if token.is_corrupted else text} ({100 * token.attention_share:.0f})"
            for token in section.tokens
            if (text := _escape_markdown(token.text))
        )
        return f"{heading}Tokens (% of attention): {tokens}\n\nAnswer: {_escape_markdown(section.output)}\n"
    header, *rows = [list(map(_escape_markdown, row)) for row in (section.header, *section.rows)]
    widths = [min(40, max(3, *map(len, column))) for column in zip(header, *rows, strict=True)]
    formats = [f"{'<' if index < section.label_count else '>'}{width}" for index, width in enumerate(widths)]
    rule = [
        "-" * (width - 1) + ("-" if index < section.label_count else ":")
        for index, width in enumerate(widths)
    ]
    lines = "".join(
        f"| {' | '.join(map(format, row, formats, strict=True))} |\n" for row in (header, rule, *rows)
    )
    legend = "".join(f"- {term}: {_escape_markdown(text)}\n" for term, text in section.legend.items())
    return heading + lines + (legend and f"\n{legend}")


def _escape_markdown(text: str) -> str:
    """Prevent tags, links, emphasis and table cells. The brackets of an interval stay unescaped."""
    pattern = r"[\\`*|<>&~$]|(?<=\])[(:\[]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(pattern, r"\\\g<0>", " ".join(text.split()))


def _get_file_name(plot: Plot) -> str:
    return f"{plot.title.lower().replace(' ', '-')}.svg"
