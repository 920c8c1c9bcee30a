"""The plain way to run a benchmark: one greedy `generate` call for each record.

Arguments: the model and the limit on a reply. It reads a JSON list of prompts, and prints the replies
and the seconds that went on prompts it had answered before.
"""

import json
import sys
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from lexmend_eval.backends.loading import load_pretrained, load_tokenizer
from lexmend_eval.backends.local_model import resolve_dtype


def _generate_replies(name: str, max_tokens: int, prompts: list[str]) -> Iterator[str]:
    tokenizer = load_tokenizer(name)
    is_encoder_decoder = load_pretrained(AutoConfig, name).is_encoder_decoder
    kind = AutoModelForSeq2SeqLM if is_encoder_decoder else AutoModelForCausalLM
    model = load_pretrained(kind, name, dtype=resolve_dtype("auto", "cpu"))
    for prompt in prompts:
        inputs = _encode_prompt(tokenizer, prompt)
        [output] = model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        new = output if is_encoder_decoder else output[inputs["input_ids"].shape[1] :]
        yield tokenizer.decode(new, skip_special_tokens=True)


def _encode_prompt(tokenizer: Any, prompt: str) -> Any:
    if tokenizer.chat_template is None:
        return tokenizer(prompt, return_tensors="pt")
    turn = [{"role": "user", "content": prompt}]
    return tokenizer.apply_chat_template(
        turn, add_generation_prompt=True, enable_thinking=False, return_dict=True, return_tensors="pt"
    )


def main(name: str, max_tokens: int, prompts: list[str]) -> None:
    replies, on_repeats = [], 0.0
    pending_replies = _generate_replies(name, max_tokens, prompts)
    for index, prompt in enumerate(prompts):
        started = perf_counter()
        replies.append(next(pending_replies))
        if prompt in prompts[:index]:
            on_repeats += perf_counter() - started
    print(
        json.dumps({"replies": replies, "seconds_on_repeats": on_repeats, "threads": torch.get_num_threads()})
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), json.load(sys.stdin))
