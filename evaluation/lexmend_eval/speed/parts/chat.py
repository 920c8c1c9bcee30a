"""Turn 50 of a chat, beside its last message alone."""

from collections.abc import Iterator
from itertools import product

from lexmend_eval.speed.http import servers
from lexmend_eval.speed.http.load import require_success, run_interleaved, run_load
from lexmend_eval.speed.http.routes import build_chat_call, build_user_message
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, format_number
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import Corpus, Texts

_TURNS = 50
_REPLY_WORDS = 100
_LAST_MESSAGES = 25
_MAX_RATIO = 2
_CHATS = (("clean", "clean"), ("noisy", "noisy"), ("noisy", "clean"))
"""The kind of the history, and that of the last message."""


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts = corpus.create_texts()
    # Two services, so that both sides can get the same message and neither has seen it.
    with (
        servers.start_upstream(settings) as upstream,
        servers.start_lexmend(settings, upstream) as chat_service,
        servers.start_lexmend(settings, upstream) as single_service,
    ):
        ratios = []
        for mode, (earlier, kind) in product(("score", "repair"), _CHATS):
            history = _build_history(texts, earlier)
            cold = require_success(run_load(chat_service.url, [build_chat_call("", mode, messages=history)]))
            servers.wait_until_idle(chat_service)
            last = texts.take_prompts(kind, settings.scale_count(_LAST_MESSAGES))
            whole, alone = run_interleaved(
                [
                    (
                        chat_service.url,
                        [
                            build_chat_call("", mode, messages=[*history, build_user_message(text)])
                            for text in last
                        ],
                    ),
                    (single_service.url, [build_chat_call(text, mode) for text in last]),
                ]
            )
            labels = {"mode": mode, "history": earlier, "last_message": kind}
            measurements = {
                "turn_50_ms": whole.median,
                "alone_ms": alone.median,
                "unseen_history_ms": cold.median,
            }
            yield TableRow("Chat", {**labels, "n": len(last), **measurements})
            case = f"{mode} mode, {earlier} history, {kind} last message"
            basis = f"{case}: median {format_number(whole.median)} against {format_number(alone.median)} ms"
            ratios.append((whole.median / alone.median, f"{basis}; each {servers.LEXMEND_THREADS}"))
    yield Target("Turn 50: times its last message alone, in the worst chat", *max(ratios), at_most=_MAX_RATIO)


def _build_history(texts: Texts, kind: str) -> list[dict[str, object]]:
    history: list[dict[str, object]] = []
    for asked in texts.take_prompts(kind, _TURNS - 1):
        [reply] = texts.take_sized("one line", _REPLY_WORDS, 1)
        history += [build_user_message(asked), {"role": "assistant", "content": reply}]
    return history
