"""The defenses of table 9 that use a model. The paper does not publish its prompts."""

from collections.abc import Sequence

from lexmend_eval.backends.base import Backend, Completion, Request, RequestFailure
from lexmend_eval.backends.cache import CompletionCache
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.tasks.extraction import remove_thinking

_NOISE_WARNING = "The text below may contain typing errors. Read it as it was meant."
_REWRITE_INSTRUCTION = (
    "Correct the typing errors in the text below. Change nothing else, and do not answer it. "
    "Reply with the corrected text only.\n\n"
)


def add_noise_warning(text: str) -> DefenseResult:
    return DefenseResult(text, instruction_prefix=_NOISE_WARNING)


def rewrite_texts(
    cache: CompletionCache, backend: Backend, texts: Sequence[str]
) -> list[DefenseResult | RequestFailure]:
    # English has about four bytes per token, so the limit is twice the length of the text.
    requests = {text: Request(_REWRITE_INSTRUCTION + text, len(text.encode()) // 2 + 16) for text in texts}
    completions = dict(cache.generate(backend, list(requests.values())))
    return [_parse_rewrite(text, completions[requests[text]]) for text in texts]


def _parse_rewrite(text: str, completion: Completion | RequestFailure) -> DefenseResult | RequestFailure:
    """An empty or truncated rewrite falls back to `text`. Excluding its item would favour the defense."""
    if isinstance(completion, RequestFailure):
        return completion
    rewrite = remove_thinking(completion.text).strip()
    return (
        DefenseResult(rewrite)
        if rewrite and not completion.truncated
        else DefenseResult(text, used_fallback=True)
    )
