"""A request's turns as the library's conversation, and the library's edits as changes to the request."""

import sys
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lexmend import Conversation, ConversationReader, Edit, Message, Repair, UserTurn
from lexmend_service.protocols.json_splice import JsonPath
from lexmend_service.protocols.turns import VERBATIM_ROLE, Turn, check_text_count

type EditsByPath = Mapping[JsonPath, list[Edit]]


@dataclass(frozen=True, slots=True)
class RequestConversation:
    _turns: list[Turn]
    _conversation: Conversation

    @classmethod
    def read_stepwise(
        cls, turns: Iterable[Turn], reader: ConversationReader
    ) -> Generator[None, None, RequestConversation]:
        turns = list(turns)
        check_text_count(turns)
        return cls(turns, (yield from reader.read_stepwise(Message(turn.role, turn.texts) for turn in turns)))

    @property
    def user_turns(self) -> Sequence[UserTurn]:
        """Every user turn, including those that have only context."""
        return self._conversation.turns

    @property
    def typed_turns(self) -> list[UserTurn]:
        return [turn for turn in self._conversation.turns if turn.typed.text]

    def get_verbatim_texts(self) -> list[str]:
        return [Message(turn.role, turn.texts).text for turn in self._turns if turn.role == VERBATIM_ROLE]

    def estimate_bytes(self) -> int:
        """Return the memory of the strings, and of one joined copy of them."""
        return 2 * sum(sys.getsizeof(text) for turn in self._turns for _, text in turn.strings)

    def resolve_edits(self, repairs: Mapping[int, Repair]) -> EditsByPath:
        """Return the edits to make, by their string's path. `repairs` is as in `Conversation.resolve`."""
        edits: dict[JsonPath, list[Edit]] = {}
        for index, result in (self._conversation.resolve(repairs) if repairs else {}).items():
            turn = self._turns[index]
            for part_index, edit in Message(turn.role, turn.texts).locate_edits(result.edits):
                path, _ = turn.strings[part_index]
                edits.setdefault(path, []).append(edit)
        return edits
