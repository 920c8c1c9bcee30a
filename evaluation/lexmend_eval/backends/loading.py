"""Loading from the Hugging Face hub or a directory, with one-line errors."""

from functools import cache
from typing import Any

from lexmend_eval.errors import BenchError, get_first_line


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot load '{name}': {get_first_line(error)}") from error


@cache
def load_tokenizer(name: str) -> Any:
    """`name` is a Hugging Face name, a model directory or a tokenizer.json file."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    if name.endswith(".json"):
        try:
            return PreTrainedTokenizerFast(tokenizer_file=name)
        except Exception as error:  # tokenizers raises the base class
            raise BenchError(f"cannot load '{name}': {get_first_line(error)}") from error
    return load_pretrained(AutoTokenizer, name)
