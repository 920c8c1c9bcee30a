"""`--template`: a team's own user message around each item."""

import re
from dataclasses import replace
from pathlib import Path

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.base import Item, Task
from lexmend_eval.text.spans import Span

# Other braces, as in JSON, \boxed{total} or \frac{a}{b}, are literal text.
_PLACEHOLDER = re.compile(r"\{\{ *([^\W\d][\w -]*?) *\}\}|(?<![\w{])(?<!\{\w\})\{([^\W\d][\w -]*)\}")
_PROMPT_NAMES = {"prompt", "question"}
_CONTEXT_NAMES = {"context", "passage"}
_REFERENCE_NAMES = {"answer", "answers", "clean", "noisy"}


def apply_template(task: Task, path: Path) -> Task:
    """Return `task` with the template rendered into each item's text. Noise changes only {prompt}."""
    try:
        template = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise BenchError(f"--template {path} is not UTF-8: save it as UTF-8") from error
    except OSError as error:
        raise BenchError(f"cannot read --template {path}: {error.strerror}") from error
    names = [_get_name(match) for match in _PLACEHOLDER.finditer(template)]
    if (count := sum(name in _PROMPT_NAMES for name in names)) != 1:
        raise BenchError(f"--template {path} must contain {{prompt}} exactly once, found {count}")
    available = {name for item in task.items for name in item.columns if name} - _REFERENCE_NAMES | {"prompt"}
    if unknown := [name for name in names if name not in available | _PROMPT_NAMES]:
        raise BenchError(
            f"--template {path}: {{{unknown[0]}}} is not available for the task {task.name}; "
            f"the placeholders are {', '.join(sorted(available))}"
        )
    has_context = not _CONTEXT_NAMES.isdisjoint(names)
    description = task.description.replace("columns ignored", "other columns")
    return replace(
        task,
        items=[_render_item(item, template, has_context) for item in task.items],
        description=description and f"{description}; the template uses: {', '.join(dict.fromkeys(names))}",
    )


def _get_name(match: re.Match[str]) -> str:
    return (match[1] or match[2]).strip().lower()


def _render_item(item: Item, template: str, has_context: bool) -> Item:
    """Unless the template `has_context`, {prompt} includes the item's context."""
    [match] = [match for match in _PLACEHOLDER.finditer(template) if _get_name(match) in _PROMPT_NAMES]
    prefix, suffix = (
        _PLACEHOLDER.sub(lambda placeholder: item.columns.get(_get_name(placeholder), ""), part)
        for part in (template[: match.start()], template[match.end() :])
    )
    start = item.corruptible_spans[0][0] if has_context else 0

    def shift_span(span: Span) -> Span:
        return span[0] - start + len(prefix), span[1] - start + len(prefix)

    return replace(
        item,
        text=prefix + item.text[start:] + suffix,
        typed=item.typed and prefix + item.typed[start:] + suffix,
        corruptible_spans=tuple(map(shift_span, item.corruptible_spans)),
        irrelevant_span=item.irrelevant_span and shift_span(item.irrelevant_span),
    )
