"""The real service with a fake detector.

Run as `python -m tests.support.fake_guard` with the flags of `lexmend serve`.
"""

import copy
import re
import sys
import time
from collections import deque
from pathlib import Path

from lexmend_service import cli
from lexmend_service.server.master import serve
from lexmend_service.settings import ServeSettings
from lexmend_service.telemetry.logs import log

TYPOS = {"teh": "the", "Waht": "What", "captal": "capital", "cafee": "café"}
DISGUISED_WORD = "s3cr3t"
_TYPO = re.compile(rf"\b({'|'.join(TYPOS)})\b")


def _compute_disguised_share(text):
    return text.count(DISGUISED_WORD) / max(1, len(text.split()))


class FakeGuard:
    """Repairs `TYPOS`. CRASH in a text raises, ENDLESS never ends, and a `FileBarrier`'s word blocks."""

    fingerprint = "fake"

    def __init__(self):
        log.info("detector loaded")
        self.repaired_texts, self.vocabularies, self._vocabulary = deque(maxlen=100), [], ()

    def extend_vocabulary(self, vocabulary):
        self.vocabularies.append(vocabulary)
        guard = copy.copy(self)
        guard._vocabulary = vocabulary
        return guard

    def repair_stepwise(self, text, *, all_typed=False):
        from lexmend import Edit, Finding, Repair

        self.repaired_texts.append(text)
        vocabulary = self._vocabulary
        while "ENDLESS" in text:
            time.sleep(0.001)
            yield
        if "CRASH" in text:
            raise RuntimeError(text)
        if barrier := re.search(r"WAIT:(\S+)", text):
            FileBarrier(Path(barrier[1])).wait()
        typos = [typo for typo in _TYPO.finditer(text) if typo[0] not in vocabulary]
        return Repair(
            score=len(typos) / max(1, len(text.split())),
            findings=tuple(Finding(*t.span(), t[0], 0.99, 9.0, 0.5, None, (TYPOS[t[0]],)) for t in typos),
            text=_TYPO.sub(lambda typo: typo[0] if typo[0] in vocabulary else TYPOS[typo[0]], text),
            edits=tuple(Edit(*typo.span(), typo[0], TYPOS[typo[0]], 0.99) for typo in typos),
            obfuscation=_compute_disguised_share(text),
        )

    def measure_obfuscation(self, *texts):
        text = " ".join(texts)
        if "FAIL_SCAN" in text:
            raise RuntimeError(text)
        return _compute_disguised_share(text)

    def pieces(self, text):
        """Words with the space before them. Like a byte-level tokenizer, it has two for an emoji."""
        words = re.finditer(r"\s*\S+", text)
        return tuple(word.span() for word in words for _ in range(1 + ("🦙" in word[0])))


class FileBarrier:
    """Blocks a scoring thread of any process until the test opens it."""

    def __init__(self, directory):
        self._directory = directory
        self.word = f"WAIT:{directory}"

    def wait(self):
        (self._directory / "reached").touch()
        deadline = time.monotonic() + 60
        while not (self._directory / "open").exists() and time.monotonic() < deadline:
            time.sleep(0.01)

    def is_reached(self):
        return (self._directory / "reached").exists()

    def open(self):
        (self._directory / "open").touch()


if __name__ == "__main__":
    serve(cli.config.load_settings(ServeSettings, cli.parse_arguments(["serve", *sys.argv[1:]])), FakeGuard)
