"""The calls that the service makes to a `Guard`. They pickle, so they can run in another process."""

import hashlib
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from cachetools import LRUCache, cached

from lexmend import Guard, Repair
from lexmend_service.scoring.steps import create_single_step
from lexmend_service.scoring.text_score import TextScore

type GuardCall[Result] = Callable[[Guard], Generator[None, None, Result]]

_VOCABULARY_CACHE_ENTRIES = 200_000
_GUARD_COST_ENTRIES = 50
"""An extended guard without any entry takes about the memory of this many."""


@dataclass(frozen=True, slots=True)
class RequestVocabulary:
    """The words that a caller adds for one request."""

    digest: bytes = b""
    entries: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def from_entries(cls, entries: Sequence[str]) -> RequestVocabulary:
        return cls(compute_digest(entries), tuple(entries)) if entries else cls()


def compute_digest(texts: Iterable[str]) -> bytes:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(b"%d:%b" % (len(text), text.encode(errors="surrogatepass")))
    return digest.digest()


def score_typed_text(
    guard: Guard, *, text: str, vocabulary: RequestVocabulary, keep_repair: bool
) -> Generator[None, None, TextScore]:
    repair = yield from _apply_vocabulary(guard, vocabulary).repair_stepwise(text, all_typed=True)
    return TextScore.from_repair(text, repair, keep_repair=keep_repair and bool(repair.edits))


def repair_text(
    guard: Guard, *, text: str, vocabulary: RequestVocabulary, all_typed: bool
) -> Generator[None, None, tuple[Repair, TextScore]]:
    repair = yield from _apply_vocabulary(guard, vocabulary).repair_stepwise(text, all_typed=all_typed)
    return repair, TextScore.from_repair(text, repair, keep_repair=False)


def measure_obfuscation(guard: Guard, *, texts: Sequence[str]) -> Generator[None, None, float]:
    """It takes no request vocabulary, with which a caller could exempt words from `max_obfuscation`."""
    return create_single_step(lambda: guard.measure_obfuscation(*texts))


def find_token_spans(guard: Guard, *, text: str) -> Generator[None, None, Sequence[tuple[int, int]]]:
    return create_single_step(lambda: guard.pieces(text))


def _apply_vocabulary(guard: Guard, vocabulary: RequestVocabulary) -> Guard:
    return _extend_vocabulary(guard, vocabulary)[0] if vocabulary.entries else guard


@cached(LRUCache(_VOCABULARY_CACHE_ENTRIES, getsizeof=itemgetter(1)), condition=threading.Condition())
def _extend_vocabulary(guard: Guard, vocabulary: RequestVocabulary) -> tuple[Guard, int]:
    """Return the guard and its cost in the cache. A thread waits for one that another thread is building."""
    return guard.extend_vocabulary(vocabulary.entries), _GUARD_COST_ENTRIES + len(vocabulary.entries)
