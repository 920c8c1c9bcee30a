"""The steps of `Guard.repair_messages` before and after the model, for callers that schedule it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmend.messages.analysis import CHECKED_ROLES, MessageAnalysis, analyze_message
from lexmend.messages.cache import DigestCache, compute_key
from lexmend.messages.context_words import ContextWords, find_context_words
from lexmend.messages.evidence import get_lookup_keys, withdraw_attested_edits, withdraw_edits
from lexmend.messages.message import Message
from lexmend.messages.selection import TypedTextSelector
from lexmend.messages.spelling_requests import RequestScope
from lexmend.messages.steps import Steps, run_steps
from lexmend.messages.typed_text import TypedText
from lexmend.results import FindingReason, Repair
from lexmend_models.errors import SettingError

DEFAULT_MAX_TYPED_CHARS = 4000
DEFAULT_CACHE_SIZE = 20_000
_ITEMS_PER_CACHE_UNIT = 50


class UserTurn(NamedTuple):
    message_index: int
    typed: TypedText
    """Its `text` is for `Guard.repair(..., all_typed=True)`; `context_length` counts the rest."""
    restriction: FindingReason | None
    """Why the turn is only scored, or None if it may be edited."""
    digest: bytes
    """Of the message's role and parts, for use as a cache key."""


@dataclass(frozen=True, slots=True)
class Conversation:
    turns: Sequence[UserTurn]
    _message_words: Sequence[tuple[str, ...]] = field(repr=False)
    _context_cache: DigestCache[ContextWords] = field(repr=False, compare=False)

    def resolve(self, repairs: Mapping[int, Repair]) -> dict[int, Repair]:
        """Return the result for each message in `repairs`, given the earlier messages.

        `repairs` maps a turn's `message_index` to the repair of its typed text, of which `text` is not
        read. It must have each turn whose repair has edits, unless that turn has a `restriction`.
        A result's `obfuscation` is that of the typed text; `Guard.measure_obfuscation` can add the context.
        """
        turns = {turn.message_index: turn for turn in self.turns}
        # Only the words that some turn would edit are tracked, so a history without typos costs nothing.
        turn_keys = {
            index: get_lookup_keys(repair.edits) for index, repair in repairs.items() if repair.edits
        }
        lookup_keys = set[str]().union(*turn_keys.values())
        earlier_words: set[str] = set()
        results = {}
        for index, words in enumerate(self._message_words):
            new_words = lookup_keys.intersection(words) if lookup_keys else set()
            if repair := repairs.get(index):
                if restriction := turns[index].restriction:
                    repair = withdraw_edits(repair, repair.edits, restriction)
                elif repair.edits:
                    repair, typos = self._apply_evidence(
                        turns[index], repair, turn_keys[index], earlier_words
                    )
                    new_words -= typos
                results[index] = turns[index].typed.map_repair(repair)
            earlier_words |= new_words
        return results

    def _apply_evidence(
        self, turn: UserTurn, repair: Repair, keys: set[str], earlier_words: set[str]
    ) -> tuple[Repair, set[str]]:
        """Return `repair` without its attested edits, and the `keys` that the turn has only as typos."""
        result = withdraw_attested_edits(repair, earlier_words & keys, "earlier_message")
        context_words: frozenset[str] = frozenset()
        if turn.typed.context_length:
            cache_key = turn.digest + compute_key(*sorted(keys))
            context_words, identifiers = self._context_cache.get(cache_key) or self._context_cache.put(
                cache_key, find_context_words(turn.typed, keys)
            )
            result = withdraw_attested_edits(result, identifiers, "name")
        return result, (keys if result is repair else get_lookup_keys(result.edits)) - context_words


class ConversationReader:
    """Finds the user turns of conversations. Threads may share it. The arguments are those of `Guard`."""

    def __init__(
        self,
        *,
        typed_tags: Iterable[str] = (),
        context_tags: Iterable[str] = (),
        max_typed_chars: int = DEFAULT_MAX_TYPED_CHARS,
        cache_size: int = DEFAULT_CACHE_SIZE,
    ) -> None:
        for name, value in (("max_typed_chars", max_typed_chars), ("cache_size", cache_size)):
            if value < 0:
                raise SettingError(f"{name} must be at least 0, not {value!r}")
        self.selector = TypedTextSelector(typed_tags, context_tags)
        self._max_typed_chars = max_typed_chars
        self._cache = DigestCache[MessageAnalysis](cache_size, _get_cache_cost)
        self._context_cache = DigestCache[ContextWords](cache_size, _get_context_cost)

    def read(self, messages: Iterable[Message]) -> Conversation:
        return run_steps(self.read_stepwise(messages))

    def read_stepwise(self, messages: Iterable[Message]) -> Steps[Conversation]:
        """Return what `read` returns, yielding after each message that was not cached."""
        turns, message_words = [], []
        request_scope: RequestScope | None = None
        for index, message in enumerate(messages):
            key = compute_key(message.role, *message.parts)
            if not (analysis := self._cache.get(key)):
                analysis = self._cache.put(
                    key, analyze_message(message, self.selector, self._max_typed_chars)
                )
                yield
            if message.role in CHECKED_ROLES:
                if request_scope == "follow_up" and not analysis.is_follow_up:
                    request_scope = None
                restriction = "proofreading" if request_scope else analysis.restriction
                if request_scope == "next_turn":
                    request_scope = "follow_up"
                typed = TypedText(message.text, analysis.typed_spans)
                turns.append(UserTurn(index, typed, restriction, key))
            message_words.append(analysis.words)
            if request_scope != "conversation":
                request_scope = analysis.request_scope or request_scope
        return Conversation(turns, message_words, self._context_cache)


def _get_cache_cost(analysis: MessageAnalysis) -> int:
    return 1 + (len(analysis.words) + len(analysis.typed_spans)) // _ITEMS_PER_CACHE_UNIT


def _get_context_cost(context: ContextWords) -> int:
    return 1 + (len(context.words) + len(context.identifiers)) // _ITEMS_PER_CACHE_UNIT
