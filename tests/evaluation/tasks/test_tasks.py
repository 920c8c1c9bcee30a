import zlib
from pathlib import Path

import datasets
import pytest

from lexmend_eval.errors import BenchError
from lexmend_eval.runner.prompts import PromptTemplate
from lexmend_eval.tasks import answer_formats
from lexmend_eval.tasks.builtin import DATA_SETS
from lexmend_eval.tasks.registry import load_task, sample_items
from tests.evaluation.support.files import write_jsonl
from tests.evaluation.support.public_rows import GSM_IC_ROW, ROWS


@pytest.mark.parametrize("name", ROWS)
def test_hub_and_data_directory_give_same_item(name, tmp_path, monkeypatch):
    (row, text, answer), source = ROWS[name], DATA_SETS[name]
    write_jsonl(tmp_path / "data" / name / f"{source.split}.jsonl", [row])
    # `datasets` takes a directory with the hub's name and layout in place of the hub.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    repository = Path(source.hub_id)
    repository.mkdir(parents=True)
    datasets.Dataset.from_list([row]).to_parquet(repository / "rows.parquet")
    files = f"[{{split: {source.split}, path: rows.parquet}}]"
    card = f"---\nconfigs:\n- config_name: {source.hub_config or 'default'}\n  data_files: {files}\n---\n"
    (repository / "README.md").write_text(card)

    [item] = load_task(name).items
    assert (item.corruptible_text, item.answers) == (text, (answer,))
    assert load_task(name, tmp_path / "data").items == [item]


def test_gsm_ic_in_its_authors_columns(tmp_path):
    write_jsonl(tmp_path / "gsm_ic/test.jsonl", [GSM_IC_ROW] * 2)
    first, second = load_task("gsm_ic", tmp_path).items
    assert first.text[slice(*first.irrelevant_span)] == "Bo's aunt has 9."
    assert first.cluster == second.cluster
    with pytest.raises(BenchError, match="--data-dir"):
        load_task("gsm_ic")


def test_unlabelled_split_is_refused(tmp_path):
    write_jsonl(tmp_path / "piqa/validation.jsonl", [ROWS["piqa"][0] | {"label": -1}])
    with pytest.raises(BenchError, match="row 1 of piqa"):
        load_task("piqa", tmp_path)


def test_samples_are_nested_and_within_split():
    task = load_task("sample")
    assert (
        sample_items(task, 5, 42, "all")
        == sample_items(task, 20, 42, "all")[:5]
        != sample_items(task, 5, 43, "all")
    )
    for half, parity in (("development", 0), ("test", 1)):
        assert {zlib.crc32(item.text.encode()) % 2 for item in sample_items(task, None, 42, half)} == {parity}


def test_endings_are_listed_or_scored(tmp_path):
    write_jsonl(tmp_path / "hellaswag/validation.jsonl", [ROWS["hellaswag"][0]])
    task = load_task("hellaswag", tmp_path)
    [item] = task.items
    listed, _ = PromptTemplate(task.answer_format, "direct", "generation").build_request(
        item, "A mna sits. he"
    )
    assert listed.prompt.startswith("A mna sits. he\nA. flies.\nB. melts.\nC. reads.\nD. rains.\n\nWhich")
    template = PromptTemplate(task.answer_format, "direct", "likelihood")
    scored, _ = template.build_request(item, "A mna sits. he")
    assert (scored.prompt, scored.choices, scored.use_chat_template) == (
        "A mna sits. he",
        item.endings,
        False,
    )
    assert template.grade_output(item, "reads.") == ("C", True)


@pytest.mark.parametrize(
    ("answers", "answer_format", "expected"),
    [
        (["Yes.", "no"], answer_formats.YES_NO, [("yes",), ("no",)]),
        (["9 + 9 = 18\n#### 18", 2], answer_formats.NUMBER, [("18",), ("2",)]),
        (["['Washington', 'DC']", "[1, 2]"], answer_formats.SHORT_TEXT, [("Washington", "DC"), ("[1, 2]",)]),
        ([True, "No"], answer_formats.YES_NO, [("yes",), ("no",)]),
        (["1.2E+03", "−３"], answer_formats.NUMBER, [("1200",), ("-3",)]),
        ([0, "$1,200"], answer_formats.NUMBER, [("0",), ("1200",)]),
        (
            [7, ["Lima", "Ciudad de los Reyes"]],
            answer_formats.SHORT_TEXT,
            [("7",), ("Lima", "Ciudad de los Reyes")],
        ),
    ],
)
def test_answers_determine_format(answers, answer_format, expected, tmp_path):
    task = load_task(
        str(write_jsonl(tmp_path / "own.jsonl", ({"prompt": "?", "answer": a} for a in answers)))
    )
    assert task.answer_format is answer_format
    assert [item.answers for item in task.items] == expected


def test_user_is_told_how_file_was_read(run_bench_cli, run_arguments, tmp_path, capsys):
    row = {"question": "Is it open?", "passage": "It is open.", "answer": True, "notes": "easy"}
    assert (
        run_bench_cli(
            *run_arguments, "--task", write_jsonl(tmp_path / "own.jsonl", [row]), "--defense", "none"
        )
        == 0
    )
    notice = "1 items; answers checked as yes or no; columns ignored: notes. The first prompt: 'It is open."
    assert notice in capsys.readouterr().err


def test_passage_is_shown_but_only_question_was_typed(tmp_path):
    row = {"clean": "Who won?", "noisy": "Who wom?", "context": "Ann won.", "answers": ["Ann"]}
    task = load_task(str(write_jsonl(tmp_path / "own.jsonl", [row])))
    [item] = task.items
    assert (item.text, item.typed, item.corruptible_text) == (
        "Ann won.\n\nWho won?",
        "Ann won.\n\nWho wom?",
        "Who won?",
    )
    assert task.default_noises == ("typed",)


@pytest.mark.parametrize(
    "answer", ["3,5", "0,125", "15%", "1.200,5", "1\xa0200", "(3)", "3-", "n/a", "#DIV/0!", float("nan")]
)
def test_ambiguous_number_raises_error(answer, tmp_path):
    path = write_jsonl(tmp_path / "own.jsonl", ({"prompt": "?", "answer": a} for a in (4, answer)))
    with pytest.raises(BenchError, match="not a plain number"):
        load_task(str(path))


@pytest.mark.parametrize("answers", [["1.500", "36"], ["-12.250", "1.500"], ["1.500.000", "36"]])
def test_thousands_point_is_reported_as_ambiguous(answers, tmp_path):
    (tmp_path / "task.csv").write_text(
        "prompt;answer\n" + "".join(f"How many?;{answer}\n" for answer in answers)
    )
    with pytest.raises(BenchError, match=f"the answer '{answers[0]}' is (ambiguous|not a plain number)"):
        load_task(str(tmp_path / "task.csv"))


@pytest.mark.parametrize("answers", [["3.142", "2.5"], ["0.125"], ["3.1420"], [3.142]])
def test_unambiguous_decimal_point_is_read(answers, tmp_path):
    path = write_jsonl(tmp_path / "task.jsonl", ({"prompt": "?", "answer": answer} for answer in answers))
    assert load_task(str(path)).items[0].answers == (str(answers[0]),)


def test_hellaswag_markup_is_removed_as_in_lm_evaluation_harness(tmp_path):
    row = {
        "activity_label": "Home",
        "ctx": "[header] How to mop [title] Fill a bucket. [step] Use soap.",
        "label": "0",
    }
    write_jsonl(tmp_path / "hellaswag/validation.jsonl", [row | {"endings": ["Stir. [substeps] Wait."] * 4}])
    [item] = load_task("hellaswag", tmp_path).items
    assert item.text == "Home: How to mop. Fill a bucket. Use soap."
    assert item.corruptible_text == "How to mop. Fill a bucket. Use soap."
    assert item.endings[0] == "Stir. Wait."
