"""Whether a request is left unread, scored or repaired."""

import hashlib
from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from lexmend_service.errors import InvalidHeaderError
from lexmend_service.protocols.identity import RequestIdentity
from lexmend_service.protocols.option_headers import MODE_HEADER
from lexmend_service.settings import ServeSettings

_BODY_SIGNATURES = frozenset({"content-digest", "content-md5", "digest", "repr-digest", "x-amz-date"})


class Mode(StrEnum):
    OFF = auto()
    SCORE = auto()
    REPAIR = auto()


class Cohort(StrEnum):
    NONE = auto()
    CANARY = auto()
    CONTROL = auto()


class ModeDecision(NamedTuple):
    mode: Mode
    cohort: Cohort = Cohort.NONE
    is_provisional: bool = False
    """Whether the canary cohort is still to be assigned from the request's body."""

    @property
    def may_repair(self) -> bool:
        return self.mode is Mode.REPAIR or self.is_provisional


def choose_mode(settings: ServeSettings, headers: Mapping[str, str]) -> ModeDecision:
    requested = headers.get(MODE_HEADER, "").lower()
    if requested and requested not in Mode:
        raise InvalidHeaderError(f"{MODE_HEADER} must be off, score or repair.")
    if requested == Mode.OFF:
        # A caller must not be able to disable the operator's limit.
        return ModeDecision(Mode.OFF if settings.max_obfuscation is None else Mode.SCORE)
    if requested == Mode.SCORE or not _BODY_SIGNATURES.isdisjoint(headers):
        return ModeDecision(Mode.SCORE)
    if requested == Mode.REPAIR and settings.allow_repair_header:
        return ModeDecision(Mode.REPAIR)
    if settings.canary is None:
        return ModeDecision(Mode(settings.mode))
    if settings.canary_header and (conversation_id := headers.get(settings.canary_header.lower())):
        return assign_canary_cohort(conversation_id, settings.canary)
    return ModeDecision(Mode.SCORE, is_provisional=True)


def build_conversation_key(identity: RequestIdentity, first_text: str) -> str:
    """A user id is not used alone: an application may send the same one for all its traffic."""
    return identity.conversation_id or identity.user_id + first_text


def assign_canary_cohort(conversation_key: str, share: float) -> ModeDecision:
    """The same on every replica, and a larger share keeps all the conversations of a smaller one."""
    digest = hashlib.sha256(conversation_key.encode(errors="surrogatepass")).digest()
    if int.from_bytes(digest[:8]) < share * 2**64:
        return ModeDecision(Mode.REPAIR, Cohort.CANARY)
    return ModeDecision(Mode.SCORE, Cohort.CONTROL)
