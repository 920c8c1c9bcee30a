from functools import cache

import pytest

from lexmend_eval.attention.backend import ProbedBackend
from lexmend_eval.attention.evaluator import build_pairs
from lexmend_eval.defenses.base import DefenseResult, as_batch_defense
from lexmend_eval.noise.registry import CorruptedText
from lexmend_eval.runner.evaluator import Evaluator
from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.runner.records import Condition
from lexmend_eval.runner.trials import Trial
from lexmend_eval.tasks.answer_formats import FREE_TEXT
from lexmend_eval.text.alignment import find_mistyped_spans
from tests.evaluation.support.files import create_item

CLEAN = "The museum closes at five on weekdays, and the bees collect nectar from the flowers."
TYPED = "The musuem closes at five on weekdays, and the bees collect nectar form teh flowers."


@pytest.fixture(scope="session")
def load_probed_backend(tiny_model):
    return cache(lambda family, dtype="float32": ProbedBackend(tiny_model(family), device="cpu", dtype=dtype))


@pytest.fixture
def create_pair(load_probed_backend):
    """A typed prompt beside the clean one, for a tiny model of the given family."""

    def create(family, typed=TYPED, clean=CLEAN, dtype="float32"):
        defenses = {"none": as_batch_defense(DefenseResult)}
        template = PromptTemplate(FREE_TEXT, max_tokens=12)
        evaluator = Evaluator(family, template, load_probed_backend(family, dtype), None, defenses)
        condition = Condition(model=family, task="task", noise="typed", rate=None, defense="none")
        corrupted = CorruptedText(typed, tuple(find_mistyped_spans(typed, clean)))
        [pair], _ = build_pairs(evaluator, [Trial(condition, 0, create_item(clean), corrupted)])
        return pair

    return create
