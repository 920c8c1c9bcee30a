import pytest

from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.custom import load_clean_texts
from lexmend_eval.tasks.registry import load_task

EXPECTED = [("Où, then?", ("Lima",)), ("Say\nit", ("no",))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", 'prompt,answer\n"Où, then?",Lima\n"Say\nit",no\n'),
        ("excel.CSV", '\ufeffPrompt;Answer;\r\nOù, then?;Lima;\r\n;;\r\n"Say\r\nit";no;\r\n'),
        ("titled.csv", 'My questions\n\n Question , ANSWER\n"Où, then?", Lima\n\n"Say\nit",no'),
        ("tabs.tsv", 'answer\tprompt\nLima\tOù, then?\nno\t"Say\nit"\n'),
        (
            "windows.jsonl",
            '\ufeff{"Prompt": "Où, then?", "answer": "Lima"}\r\n\r\n{"prompt": "Say\\nit", "answer": "no"}',
        ),
    ],
)
def test_file_variants_give_same_items(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    assert [(item.text, item.answers) for item in load_task(str(tmp_path / name)).items] == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"prompt,answer\nO\xf9?,Lima\n", "not UTF-8"),
        ("a.csv", b"text,label\nWhy?,no\n", "no header line with 'prompt'"),
        ("a.csv", b"prompt,answer\nWhy, then?,no\n", "line 2: more cells than columns"),
        ("a.csv", b'prompt,answer\n"Why?,no\nHow?,yes\n', "bad quoting"),
        ("a.csv", b"prompt,answer\nWhy?,no\nHow?,\n", "line 3: no value for 'answer'"),
        ("a.csv", b"prompt,answer,Answer\nWhy?,no,yes\n", "'answer' twice"),
        ("a.csv", b"prompt;answer\nHow much?;1,250\n", "decimal comma"),
        ("a.tsv", b'prompt\tanswer\n"Why\tno\nIs it 5"\tyes\n', "joins several rows"),
        ("a.jsonl", b'{"prompt": "Why?", "choices": ["x"], "answer": "A"}', "never see 'choices'"),
        ("a.csv", b"prompt,answer\n", "has no rows"),
        ("a.jsonl", b'{"prompt": "Why?", "answer": 1}\n{"prompt": "Ho', "line 2: not one JSON object"),
        ("a.jsonl", b'{"prompt": "\\ud83d", "answer": 1}', "line 1"),
        ("a.jsonl", b'{"prompt": ["Why?"], "answer": 1}', "'prompt' must be text"),
        ("a.jsonl", b'{"prompt": "Why?", "answer": {"text": "no"}}', "an answer must be"),
    ],
)
def test_invalid_file_error_names_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BenchError, match=message):
        load_task(str(tmp_path / name))


def test_single_column_keeps_its_semicolons(tmp_path):
    (tmp_path / "a.csv").write_text('text\nWait; then go\n"Stop, now"\n')
    assert [item.text for item in load_clean_texts(tmp_path / "a.csv").items] == [
        "Wait; then go",
        "Stop, now",
    ]


@pytest.mark.parametrize(
    "footer", [",Total,40,3", "TOTAL:,,,3", ',Grand total,"$1,040",', ",Sum,40,3\n,,,\n,Average,20,1.5"]
)
def test_total_rows_are_skipped_with_warning(footer, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(f"id,prompt,answer,level\n1,Six sixes?,36,1\n2,Two twos?,4,2\n{footer}\n")
    assert [item.answers for item in load_task(str(tmp_path / "a.csv")).items] == [("36",), ("4",)]
    assert "line 4: the row" in capsys.readouterr().err


@pytest.mark.parametrize("last", ["Total of 3 and 4?,7,", "Total,Gesamt,", "Total,7,Tea 3 and cake 4"])
def test_question_about_total_stays(last, tmp_path, capsys):
    (tmp_path / "a.csv").write_text(f"prompt,answer,context\nTwo twos?,4,\n{last}\n")
    assert len(load_task(str(tmp_path / "a.csv")).items) == 2
    assert not capsys.readouterr().err
