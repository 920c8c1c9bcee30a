"""Finds the turns of Bedrock's Converse requests. A content block has one key and no `type`."""

from collections.abc import Iterator

from lexmend_service.protocols.json_splice import JsonPath
from lexmend_service.protocols.turns import (
    JsonObject,
    Turn,
    enumerate_objects,
    find_message_turns,
    find_parts_turn,
    get_field,
    prefix_paths,
)


def find_converse_turns(body: JsonObject) -> Iterator[Turn]:
    return find_message_turns(body, _find_blocks_turn, lambda _: ("toolResult", "content"))


def find_count_tokens_turns(body: JsonObject) -> Iterator[Turn]:
    if isinstance(request := get_field(body, "input", "converse"), dict):
        yield from prefix_paths(("input", "converse"), find_converse_turns(request))


def _find_blocks_turn(role: str, path: JsonPath, blocks: object) -> Iterator[Turn]:
    return find_parts_turn(role, (((*path, index), block) for index, block in enumerate_objects(blocks)))
