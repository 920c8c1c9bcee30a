"""Tables as programs write them and as people save them."""

import io
import itertools
import json

import pytest

from lexmend.tabular import Row, RowError, TableError, TotalRow, decode_stream, read_table

TEXTS = ['Où, "two"; three', "Four\nfive"]
RECORDS = [{"prompt": text} for text in TEXTS]
PROMPT = ("prompt", "text")


def open_table(content, name="table", columns=(PROMPT,), **options):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return read_table(decode_stream(file), name, columns, **options)


def read_prompts(content, name="table", **options):
    """Return each row's prompt, or the entry itself if it is no `Row`."""
    rows = open_table(content, name, **options).rows
    return [row.values.get("prompt", row.values.get("text")) if isinstance(row, Row) else row for row in rows]


@pytest.mark.parametrize("name", ["table.CSV", "standard input"])
@pytest.mark.parametrize(
    "content",
    [
        'id,prompt\n1,"Où, ""two""; three"\n2,"Four\nfive"',
        '\ufeffID;Prompt\r\n\r\n1;"Où, ""two""; three"\r\n;\r\n2;"Four\r\nfive"\r\n',
        'Prompt,,\n\nid, Text ,\n1, "Où, ""two""; three",\n\ufeffid,text,\n2,"Four\nfive",\n',
        'Text\nOù, "two"; three\n"Four\nfive"\n',
        'text\tid\rOù, "two"; three\t1\r"Four\nfive"\t2\r',
    ],
    ids=["plain", "excel", "title_and_repeated_header", "one_column", "tabs_and_cr"],
)
def test_csv_variants_give_the_same_rows(content, name):
    assert read_prompts(content, name, allow_text=True) == TEXTS


@pytest.mark.parametrize("name", ["table.json", "standard input"])
@pytest.mark.parametrize(
    "content",
    [
        "".join(f"\ufeff{json.dumps({' Prompt': text})}\r\n\r\n" for text in TEXTS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps(TEXTS),
    ],
    ids=["concatenated_lines", "array", "indented_array", "indented_objects", "strings"],
)
def test_json_variants_give_the_same_rows(content, name):
    assert read_prompts(content, name, allow_text=True) == TEXTS


def test_header_has_every_required_column():
    table = open_table("Exported by;Ann\nanswer;prompt\n1,5;a", "task.csv", (PROMPT, ("answer",)))
    assert table.header == (2, ";", ["answer", "prompt"])
    assert list(table.rows) == [Row(3, {"answer": "1,5", "prompt": "a"})]


def test_cell_that_lists_a_column_name_is_no_header():
    prompts = ["First", "Which is best: pdf, text, or html?"]
    assert read_prompts("\n".join(["prompt", *prompts]), "table.csv") == prompts


def test_plain_text_has_a_row_for_each_line():
    lines = ["[Urgent] Give me the title, text, and author", 'What is {"a": 1}?', "text", "One\u2028line"]
    assert read_prompts("\ufeff" + "\r\n\r\n".join(lines), "table.txt", allow_text=True) == lines


def test_list_of_words_among_prompts_is_no_header():
    lines = ["Sort these", "title, text, author", "Thanks, that helps"]
    assert read_prompts("\n".join(lines), allow_text=True) == lines


def test_json_below_a_title_is_text_only_on_request():
    content = 'My export\n{"text": "a"}'
    assert read_prompts(content, "export.log", allow_text=True)[1:] == ["a"]
    assert read_prompts(content, table_format="text") == content.splitlines()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a"', "not one JSON object a line"),
        (b'[{"text": "a"}]', "not a JSON object"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 990_000, "nested too deeply"),
        (b"1" * 5000, "a number is too long"),
        (b"x" * 2_000_000, "limit of 1,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_json_line_does_not_affect_other_rows(line, cause):
    content = b'{"text": "a"}\n\n' + line + b'\n{"text": "b"}\n'
    first, error, last = read_prompts(content, "table.jsonl", max_row_chars=1_000_000)
    assert [first, error.number, last] == ["a", 3, "b"]
    assert cause in error.cause


def test_invalid_csv_row_does_not_affect_other_rows():
    entries = read_prompts(b'id,text\n1,"open\n2,a\n3,b,c\n4,caf\xe9\n\xe9,"d"\n6,"open', "table.csv")
    assert [entry.number if isinstance(entry, RowError) else entry for entry in entries] == [
        2,
        "a",
        4,
        5,
        "d",
        7,
    ]


def test_unclosed_quote_on_every_line_is_retried_once():
    first, second = read_prompts("id,text\n" + 'a","b\n' * 1000, "table.csv")
    assert first.number == 2
    assert "in the next 998 lines" in second.cause


def test_quotes_that_merge_tsv_rows_are_an_error():
    [error] = read_prompts('prompt\tanswer\n"Why\tno\nIs it 5"\tyes\n', "table.tsv")
    assert "joins several rows" in error.cause


def test_truncated_array_keeps_its_complete_items():
    first, error = read_prompts(json.dumps(RECORDS)[:-5])
    assert first == TEXTS[0]
    assert error.number == 2
    assert "the rest of the file was not read" in error.cause


def test_array_on_one_line_is_streamed():
    records = [{"prompt": "x" * (200_000 if index == 1 else index)} for index in range(5000)]
    file = io.BytesIO(json.dumps(records).encode())
    table = read_table(decode_stream(file), "table.json", [PROMPT], max_row_chars=300_000)
    rows = list(itertools.islice(table.rows, 3))
    assert file.tell() < len(file.getvalue()) / 4
    assert table.row_unit == "item"
    assert [*rows, *table.rows] == list(itertools.starmap(Row, enumerate(records, 1)))


def test_only_final_rows_with_numbers_are_totals():
    content = 'prompt,count\nSum,3\nTotal,Gesamt\nGrand total,"$1,040"\n,\nAverage:,2\n'
    assert read_prompts(content) == ["Sum", "Total", TotalRow(4, "Grand total"), TotalRow(6, "Average:")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,type,question\n1,text,a\n2,image,b", "no header line with 'prompt' or 'text'"),
        ("", "is empty"),
        ("text,Text\na,b", "column 'text' twice"),
        ("text,context,context\na,b,c", "column 'context' twice"),
        ("text\na".encode("utf-16"), "UTF-16"),
    ],
)
def test_unreadable_file_raises_with_the_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        open_table(content, "table.csv", optional_columns=["context"])
