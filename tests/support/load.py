"""Distinct prompts for load tests, and a client that sends them."""

import json
import random
from collections import Counter

from lexmend_eval.speed.http.load import Call, run_load
from tests.support.server_process import CHAT, ROOT, TIMEOUT_SECONDS, build_chat_body

SERVED = {(200, "scored"), (200, "repaired"), (200, "pending")}
"""The keys of `send_chats` for requests that neither failed nor failed open."""
SUBJECTS = ("capital", "population", "history", "climate", "size", "economy", "future", "culture")
COUNTRIES = ("Peru", "France", "Japan", "Canada", "Egypt", "India", "Brazil", "Kenya", "Spain", "China")


def generate_prompts(count, *, hard_share=0.05, noisy_share=0.05, long_share=0.001):
    """Mostly a plain question. Some have rare words or two letters swapped, and a few are pasted pages."""
    rows = (ROOT / "data/prompts.jsonl").read_text().splitlines()
    hard = [json.loads(row)["text"] for row in rows]
    rng = random.Random(0)
    for number in range(count):
        kind = rng.random()
        if kind < hard_share:
            words = " ".join(rng.choices(hard, k=80 if kind < long_share else 1)).split(" ")
        else:
            words = f"What is the {rng.choice(SUBJECTS)} of {rng.choice(COUNTRIES)}?".split(" ")
        if rng.random() < noisy_share:
            index = rng.randrange(len(words))
            word, offset = words[index], rng.randrange(max(1, len(words[index]) - 1))
            words[index] = word[:offset] + word[offset : offset + 2][::-1] + word[offset + 2 :]
        yield f"{' '.join(words)} ({number})"


def send_chats(url, prompts, *, clients, after_each=lambda done: None):
    """Send every prompt once, half of them streamed. Counts (HTTP status, x-lexmend-status) and errors."""
    rng = random.Random(0)  # not in turns, or a round-robin balancer would give one replica every stream
    calls = (Call(CHAT, build_chat_body(prompt, stream=rng.random() < 0.5)) for prompt in prompts)
    answers = run_load(url, calls, clients=clients, timeout=TIMEOUT_SECONDS, after_each=after_each)
    return Counter((answer.outcome, answer.status) for answer in answers)
