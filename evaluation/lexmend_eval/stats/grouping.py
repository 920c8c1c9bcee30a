"""Grouping by a key."""

from collections.abc import Callable, Hashable, Iterable


def group_by[Member, Key: Hashable](
    members: Iterable[Member], get_key: Callable[[Member], Key]
) -> dict[Key, list[Member]]:
    groups: dict[Key, list[Member]] = {}
    for member in members:
        groups.setdefault(get_key(member), []).append(member)
    return groups
