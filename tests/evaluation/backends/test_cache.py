import shutil
from types import SimpleNamespace

from lexmend_eval.attention.backend import PatchedRequest
from lexmend_eval.backends.base import Completion
from lexmend_eval.backends.cache import CompletionCache
from lexmend_eval.backends.openai_api import OpenAIBackend
from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.tasks.answer_formats import NUMBER, SHORT_TEXT, YES_NO, create_letter_format
from tests.evaluation.support.files import FIXTURES, create_item


def test_replies_of_release_0_1_are_all_found(tmp_path):
    """Commit d943743 wrote the fixture. Each reply is the index of its request."""
    formats = (YES_NO, NUMBER, SHORT_TEXT, create_letter_format("Which?", 2))
    templates = [
        PromptTemplate(answer_format, style) for answer_format in formats for style in ("direct", "cot")
    ]
    templates.append(PromptTemplate(YES_NO, choices="likelihood"))
    requests = [template.build_request(create_item("Où?"), "Où?")[0] for template in templates]
    requests.append(
        PatchedRequest("Où?", 3, token_ids=(4, 5), clean_ids=(4,), positions=(0, 0), key_bias=(0.5, 0.0))
    )
    with_system, _ = PromptTemplate(YES_NO, system="Be brief.").build_request(create_item("Où?"), "Où?")
    backend = SimpleNamespace(
        identity=OpenAIBackend("mock", base_url="http://127.0.0.1:1/v1").identity,
        generate=lambda misses: ((request, Completion("new")) for request in misses),
    )
    cache = CompletionCache(shutil.copy(FIXTURES / "replies-0.1.0.sqlite", tmp_path / "replies.sqlite"))
    completions = [completion.text for _, completion in cache.generate(backend, [*requests, with_system])]
    assert completions == [*map(str, range(len(requests))), "new"]
