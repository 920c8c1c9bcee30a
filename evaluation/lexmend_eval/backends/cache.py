"""`replies.sqlite`: completions by exact request."""

import hashlib
import json
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from lexmend_eval.backends.base import Backend, Completion, Request, Response
from lexmend_eval.errors import BenchError


class CompletionCache:
    """The file survives `kill -9`, and several runs may use it concurrently."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.hit_count = self.miss_count = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, text TEXT, truncated INT)"
            )
        except (OSError, sqlite3.Error) as error:
            raise BenchError(f"cannot open the reply cache {path}: {error}") from error

    def generate(self, backend: Backend, requests: Sequence[Request]) -> Iterator[Response]:
        """Yield one response for each distinct request. Only cache misses reach `backend`."""
        misses = []
        for request in dict.fromkeys(requests):
            query = "SELECT text, truncated FROM replies WHERE key = ?"
            if row := self._database.execute(query, (_compute_key(backend, request),)).fetchone():
                self.hit_count += 1
                yield request, Completion(row[0], bool(row[1]))
            else:
                misses.append(request)
        self.miss_count += len(misses)
        for request, completion in backend.generate(misses):
            if isinstance(completion, Completion):
                values = (_compute_key(backend, request), completion.text, completion.truncated)
                self._database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", values)
            yield request, completion


def _compute_key(backend: Backend, request: Request) -> str:
    """A keyword-only field counts only if it is set, so that adding one leaves stored keys valid."""
    values = vars(request)
    positional = [values[field.name] for field in fields(request) if not field.kw_only]
    named = [
        {field.name: values[field.name]} for field in fields(request) if field.kw_only and values[field.name]
    ]
    return hashlib.sha256(json.dumps([backend.identity, *positional, *named]).encode()).hexdigest()
