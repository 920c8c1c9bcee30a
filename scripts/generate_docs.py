"""Write docs/commands.md and docs/settings.md from the code, and the figures of other pages.

.venv/bin/python -m scripts.generate_docs
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

from lexmend_service.cli import COMMANDS
from lexmend_service.cli.config import SETTINGS_HEADING
from lexmend_service.settings import GuardSettings, ModelSettings, RequestSettings, ServeSettings
from scripts.benchmark_pages import render_attention_metrics, render_benchmark_metrics, render_reproduction
from scripts.pipelines_page import render_pipeline_measurements
from scripts.speed_page import render_speed_tables

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- From here on written by: make docs -->\n"
SECTIONS = {
    "Every command": ModelSettings,
    "`repair`, `score`, `audit` and `serve`": GuardSettings,
    "`audit` and `serve`": RequestSettings,
    "`serve`": ServeSettings,
}


def format_row(name, field):
    default = "" if field.default in (None, []) else f"`{json.dumps(field.default)}`"
    meaning = field.description
    if get_origin(field.annotation) is Literal:
        meaning = " or ".join(f"`{choice}`" for choice in get_args(field.annotation)) + f": {meaning}"
    elif get_origin(field.annotation) is list:
        meaning = f"a list; each is {meaning}"
    return f"| `{name}` | {default} | {meaning} |\n"


def render_settings():
    text, listed = "", set()
    for title, kind in SECTIONS.items():
        text += f"\n## {title}\n\n| Setting | Default | Meaning |\n|---|---|---|\n"
        text += "".join(
            format_row(name, field) for name, field in kind.model_fields.items() if name not in listed
        )
        listed |= set(kind.model_fields)
    return text


def get_command_help(name):
    """A command's --help, without the settings, which have their own page."""
    command = [sys.executable, "-m", "lexmend_service", name, "--help"]
    printed = subprocess.check_output(
        command, text=True, env=os.environ | {"COLUMNS": "110", "PYTHON_COLORS": "0"}
    )
    return printed.partition(f"\n{SETTINGS_HEADING}:\n")[0]


def render_commands():
    return "".join(f"\n## lexmend {name}\n\n```text\n{get_command_help(name)}```\n" for name in COMMANDS)


PAGES = {
    DOCS / "benchmarks.md": render_benchmark_metrics,
    DOCS / "mechanism.md": render_attention_metrics,
    DOCS / "reproduction.md": render_reproduction,
    DOCS / "commands.md": render_commands,
    DOCS / "pipelines.md": render_pipeline_measurements,
    DOCS / "settings.md": render_settings,
    DOCS / "speed.md": render_speed_tables,
}


def render_page(page):
    return page.read_text().partition(MARK)[0] + MARK + PAGES[page]()


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(render_page(page))
