"""The error body that each protocol's clients parse."""

from enum import StrEnum, auto

from lexmend_service.errors import RequestError
from lexmend_service.protocols.turns import JsonObject

_ANTHROPIC_TYPES = {401: "authentication_error", 404: "not_found_error", 413: "request_too_large"}
_GEMINI_STATUSES = {
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    500: "INTERNAL",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


class ErrorFormat(StrEnum):
    OPENAI = auto()
    ANTHROPIC = auto()
    OLLAMA = auto()
    GEMINI = auto()
    BEDROCK = auto()


def build_error_body(error_format: ErrorFormat, error: RequestError, request_id: str) -> JsonObject:
    status, message = error.status, error.message
    error_type = "invalid_request_error" if status < 500 else "api_error"
    match error_format:
        case ErrorFormat.OPENAI:
            return {"error": {"message": message, "type": error_type, "param": None, "code": error.code}}
        case ErrorFormat.ANTHROPIC:
            detail = {"type": _ANTHROPIC_TYPES.get(status, error_type), "message": message}
            return {"type": "error", "error": detail, "request_id": request_id}
        case ErrorFormat.OLLAMA:
            return {"error": message}
        case ErrorFormat.GEMINI:
            status_name = _GEMINI_STATUSES.get(status, "INVALID_ARGUMENT")
            return {"error": {"code": status, "message": message, "status": status_name}}
        case ErrorFormat.BEDROCK:
            return {"message": message}
