"""The effect of noise on a text's tokens (appendix L)."""

from collections import Counter
from typing import Any


def compare_tokens(tokenizer: Any, clean_text: str, noisy_text: str) -> dict[str, float]:
    clean, noisy = (
        Counter(tokenizer.encode(text, add_special_tokens=False, verbose=False))
        for text in (clean_text, noisy_text)
    )
    clean_count = max(1, clean.total())
    return {
        "tokens": noisy.total(),
        "token_change": (noisy.total() - clean.total()) / clean_count,
        "fragmentation": (noisy - clean).total() / clean_count,
        "overlap": len(clean.keys() & noisy.keys()) / max(1, len(clean)),
    }
