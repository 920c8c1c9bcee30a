"""JSON logs on standard error, with neither prompts nor credentials."""

import json
import logging
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

log = logging.getLogger("lexmend")


class JsonFormatter(logging.Formatter):
    """One object per line. Pass more keys as `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": format_timestamp(record.created),
            "level": record.levelname.lower(),
            "logger": record.name,
            # asyncio puts the repr of tasks and their exceptions on the later lines.
            "message": record.getMessage().partition("\n")[0],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            # Never an exception's message: it may quote a prompt, a key or a URL.
            entry["error"] = record.exc_info[0].__name__
            entry["stack"] = [
                f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(record.exc_info[2])
            ]
        return json.dumps(entry)


def log_request(fields: Mapping[str, object]) -> None:
    """`log.info` would also walk the stack to find its caller, which no line shows."""
    log.handle(log.makeRecord(log.name, logging.INFO, "", 0, "request", (), None, extra={"fields": fields}))


def log_exception(message: str, request_id: str) -> None:
    """Log the type and stack of the exception that is being handled."""
    log.exception(message, extra={"fields": {"request_id": request_id}})


def format_timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def build_log_config(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. Other libraries stay at warning: their debug lines have bodies."""
    logger_config = {"level": level.upper(), "handlers": ["json"], "propagate": False}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"json": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"level": "WARNING", "handlers": ["json"]},
        "loggers": {
            "lexmend": logger_config,
            "gunicorn.error": logger_config | {"level": "INFO" if level == "debug" else level.upper()},
            "gunicorn.access": {"handlers": [], "propagate": False},
        },
    }
