"""The exception that the command prints as one line."""


class BenchError(Exception):
    """An invalid input or option. The message names the value and the remedy."""


def get_first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
