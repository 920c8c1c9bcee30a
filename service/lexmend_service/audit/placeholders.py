"""Recognises the texts that exporters write in place of a prompt. Scoring them would report no typos."""

import re

from lexmend_service.audit.logged_request import RecordError

_CAUSE_BY_PATTERN = {
    re.compile(pattern): cause
    for pattern, cause in {
        r"\Aredacted-by-litellm\Z": "LiteLLM redacted the prompt; disable its turn_off_message_logging",
        r"\(litellm_truncated skipped \d+ chars": (
            "LiteLLM truncated the prompt; raise its MAX_STRING_LENGTH_PROMPT_IN_DB"
        ),
        r"\A<truncated due to size exceeding limit>\Z": "Langfuse dropped the prompt because of its size",
        r"\A(?:System\.(?:Object\[]|Collections\.[\w.]+)\Z|@\{(?:role|content|messages|model)=)": (
            "PowerShell flattened the messages; export them with ConvertTo-Json -Depth 100"
        ),
        r"\A\[object Object](?:,\[object Object])*\Z": (
            "JavaScript flattened the messages; export them with JSON.stringify"
        ),
    }.items()
}


def reject_placeholder(text: str) -> None:
    """Raise `RecordError` if an exporter replaced all or part of the prompt `text`."""
    for pattern, cause in _CAUSE_BY_PATTERN.items():
        if pattern.search(text):
            raise RecordError(cause)
