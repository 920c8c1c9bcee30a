"""The fingerprints of a run's inputs, for `RunHeader.inputs`. Their names are stored."""

from lexmend import __version__
from lexmend_eval.config import compute_digest
from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.base import Task


class Provenance:
    def __init__(self) -> None:
        self.inputs = {"lexmend version": __version__}
        self.notices: list[str] = []
        """Printed after planning has succeeded, before the first request."""

    def record_digest(self, name: str, content: object) -> None:
        digest = compute_digest(content)
        if self.inputs.setdefault(name, digest) != digest:
            raise BenchError(f"two different files would both be the {name}: rename one")

    def register_task(self, task: Task) -> Task:
        content = [(item.text, item.typed, item.answers, item.endings) for item in task.items]
        self.record_digest(f"task {task.name}", content)
        if task.description and task.name != "sample" and f"reading of {task.name}" not in self.inputs:
            self.inputs[f"reading of {task.name}"] = task.description
            self.notices.append(
                f"{task.name}: {task.description}. The first prompt: {task.items[0].text[:200]!r}"
            )
        return task
