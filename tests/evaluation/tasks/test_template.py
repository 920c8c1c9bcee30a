import pytest

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import corrupt_item
from lexmend_eval.tasks.registry import load_task
from lexmend_eval.tasks.template import apply_template
from tests.evaluation.support.files import write_jsonl

ROW = {
    "prompt": "Who won {plan}?",
    "noisy": "Who wom?",
    "passage": "Ann won.",
    "answer": "Ann",
    "plan": "Pro",
}


@pytest.fixture
def render_item(tmp_path):
    def render(content):
        (tmp_path / "template.txt").write_bytes(content)
        task = load_task(str(write_jsonl(tmp_path / "task.jsonl", [ROW])))
        return apply_template(task, tmp_path / "template.txt").items[0]

    return render


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Q: {prompt}\nA:", "Q: Ann won.\n\nWho won {plan}?\nA:"),
        (b"\xef\xbb\xbfQ: {Question}\r\n<doc>{context}</doc>\r\n", "Q: Who won {plan}?\n<doc>Ann won.</doc>"),
        (b"{{ context }} {{plan}}: {{ prompt }}", "Ann won. Pro: Who won {plan}?"),
        (b"{context}{prompt}", "Ann won.Who won {plan}?"),
    ],
)
def test_placeholders_are_filled_and_only_prompt_is_corruptible(content, expected, render_item):
    item = render_item(content)
    assert item.text == expected
    assert item.typed == expected.replace(ROW["prompt"], ROW["noisy"])
    prefix, suffix = expected.split(ROW["prompt"])
    noisy = corrupt_item(item, "keyboard", 1, 0).text
    assert noisy != expected
    assert noisy.startswith(prefix)
    assert noisy.endswith(suffix)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Answer the question.", "exactly once, found 0"),
        (b"{prompt} {prompt}", "exactly once, found 2"),
        (b"{prompt} {tier}", "{tier} is not available"),
        (b"{prompt} {answer}", "{answer} is not available"),
        (b"R\xe9ponds: {prompt}", "not UTF-8"),
        ("{prompt}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_template_names_cause(content, message, render_item):
    with pytest.raises(BenchError, match=message):
        render_item(content)
