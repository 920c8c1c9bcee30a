"""Prompts of about 50 words through the library, beside symspellpy and one pass of BERT."""

from collections.abc import Iterator

from lexmend_eval.defenses.spellcheck import apply_spellcheck
from lexmend_eval.errors import BenchError
from lexmend_eval.speed.baselines.bert import time_bert
from lexmend_eval.speed.guards import EFFORTS, THREADS, create_guard
from lexmend_eval.speed.metrics import Measurement, TableRow, Target, Timings, format_number, time_calls
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.speed.texts import WARM_UP, Corpus

_MIN_SPEEDUP = {"clean": 50, "noisy": 8}
_PROMPTS = {"clean": 400, "noisy": 100}  # a clean prompt's mean rests on the few that need the model
_BERT_PROMPTS = 40


def measure(settings: SpeedSettings, corpus: Corpus) -> Iterator[Measurement]:
    texts = corpus.create_texts()
    prompts = {
        kind: texts.take_prompts(kind, settings.scale_count(default_count))
        for kind, default_count in _PROMPTS.items()
    }
    sample = {kind: batch[: settings.scale_count(_BERT_PROMPTS)] for kind, batch in prompts.items()}

    def cell(side: str, threads: int, kind: str, timings: Timings, seen: str = "unseen") -> TableRow:
        words = sum(len(text.split()) for text in prompts[kind][: len(timings.values)]) / len(timings.values)
        labels = {"side": side, "text": kind, "cache": seen}
        return TableRow("Library", {**labels, "threads": threads, "words": words, **timings.to_columns()})

    actual = {}
    for effort in EFFORTS:
        guard = create_guard(effort)
        for kind, batch in (prompts if effort == "standard" else sample).items():
            actual[effort, kind] = time_calls(guard.repair, batch)
            yield cell(f"lexmend, {effort}", THREADS, kind, actual[effort, kind])
            if effort == "standard":
                yield cell(
                    f"lexmend, {effort}", THREADS, kind, time_calls(guard.repair, batch), "seen before"
                )

    apply_spellcheck(WARM_UP)
    for kind, batch in prompts.items():
        yield cell("symspellpy", 1, kind, time_calls(apply_spellcheck, batch))

    names = {kind: f"Library, {kind} prompt: times faster than a BERT pass" for kind in prompts}
    try:
        passes, threads = time_bert(settings.bert, list(sample.values()))
    except BenchError as error:
        yield from (Target(names[kind], None, str(error), _MIN_SPEEDUP[kind]) for kind in prompts)
        return
    for kind, baseline in zip(prompts, passes, strict=True):
        yield cell("BERT pass", threads, kind, baseline)
        mean = actual["standard", kind].mean
        basis = (
            f"mean {format_number(mean)} ms on {THREADS} threads, "
            f"against {format_number(baseline.mean)} ms on {threads}"
        )
        yield Target(names[kind], baseline.mean / mean, basis, at_least=_MIN_SPEEDUP[kind])
