"""Validates the `texts` argument of `Guard.repair_batch`."""

from collections.abc import Iterable, Iterator, Mapping


def validate_texts(texts: Iterable[str]) -> Iterable[str]:
    """Return a list if `texts` is in memory, and otherwise an iterator that checks each text as it is read.

    Raises:
        TypeError: `texts` is one string, a mapping or a table, or an element is not a str.
    """
    type_name = type(texts).__name__
    if isinstance(texts, str | bytes):
        raise TypeError(f"texts must be an iterable of str, not one {type_name}; call repair(text) instead")
    # Iterating over either gives its keys or column names, which are strings too.
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"texts must be an iterable of str, not a {type_name}; pass one column of it")
    checked_texts = _check_element_types(iter(texts))
    is_in_memory = isinstance(texts, list | tuple) or hasattr(type(texts), "__array__")
    return list(checked_texts) if is_in_memory else checked_texts


def _check_element_types(texts: Iterator[object]) -> Iterator[str]:
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            is_missing = text is None or str(text) in ("nan", "<NA>")
            description = f"{text}; drop or fill missing values first" if is_missing else type(text).__name__
            raise TypeError(f"the element of texts at position {index} must be a str, not {description}")
        yield text
