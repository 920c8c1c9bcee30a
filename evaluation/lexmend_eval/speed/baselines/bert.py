"""One float32 pass of BERT: the minimum cost of a NeuSpell-like corrector or a model-based guard."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from lexmend_eval.backends.loading import load_pretrained, load_tokenizer
from lexmend_eval.speed.metrics import Timings, time_calls
from lexmend_eval.speed.texts import WARM_UP


def time_bert(name: str, batches: Sequence[Sequence[str]]) -> tuple[list[Timings], int]:
    """Each batch's timings, and torch's threads. In a process that lexmend's settings do not reach."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time_in_process, name, batches).result()


def _time_in_process(name: str, batches: Sequence[Sequence[str]]) -> tuple[list[Timings], int]:
    import torch
    from transformers import AutoModel, logging

    logging.set_verbosity_error()  # it would list the unused weights of the pre-training heads
    tokenizer, bert = load_tokenizer(name), load_pretrained(AutoModel, name, dtype="float32").eval()

    @torch.inference_mode()
    def run_forward_pass(text: str) -> None:
        bert(**tokenizer(text, return_tensors="pt", truncation=True))

    run_forward_pass(WARM_UP)
    return [time_calls(run_forward_pass, texts) for texts in batches], torch.get_num_threads()
