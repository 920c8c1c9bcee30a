"""Log formats and vendors' shapes. Table syntax is tested with `lexmend.tabular`."""

import csv
import gzip
import io
import json
import sys
from compression import zstd

import pyarrow
import pyarrow.parquet
import pytest

from lexmend.tabular import RowError
from lexmend_service.audit.log_reader import LogReader
from lexmend_service.errors import CommandError
from lexmend_service.settings import RequestSettings

SYSTEM, QUESTION = "Be brief.", 'Où is "teh" door, then?'
MESSAGES = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
LITELLM_TRUNCATED_TEXT = "Tell me abou... (litellm_truncated skipped 5000 chars) ...ortant things"
BODY = {"model": "m", "messages": MESSAGES}
LANGCHAIN_MESSAGES = [
    {"lc": 1, "type": "constructor", "id": ["langchain", "schema", name], "kwargs": {"content": content}}
    for name, content in (("SystemMessage", SYSTEM), ("HumanMessage", QUESTION))
]
SPAN_ATTRIBUTES = {
    "gen_ai.operation.name": "chat",
    "gen_ai.system_instructions": [{"type": "text", "content": SYSTEM}],
    "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": QUESTION}]}],
}
ENCODED_ATTRIBUTES = {
    name: value if isinstance(value, str) else json.dumps(value) for name, value in SPAN_ATTRIBUTES.items()
}
# For each vendor, an LLM call and a record that is none.
VENDOR_RECORDS = {
    "OpenAI batch": [
        {"custom_id": "1", "method": "POST", "url": "/v1/chat/completions", "body": BODY},
        {"custom_id": "2", "method": "POST", "url": "/v1/embeddings", "body": {"input": "A document"}},
    ],
    "LiteLLM": [
        {"call_type": "acompletion", "model": "m", "messages": {}, "proxy_server_request": BODY},
        {"call_type": "aembedding", "model": "m", "messages": {}, "proxy_server_request": {"input": "A"}},
    ],
    "Langfuse": [
        {"type": "GENERATION", "input": json.dumps(MESSAGES), "output": "ok"},
        {"type": "SPAN", "input": QUESTION, "output": "ok"},
    ],
    "LangSmith": [
        {"run_type": "llm", "inputs": {"messages": [LANGCHAIN_MESSAGES]}},
        {"run_type": "chain", "inputs": {"input": QUESTION}},
    ],
    "OpenTelemetry": [ENCODED_ATTRIBUTES, ENCODED_ATTRIBUTES | {"gen_ai.operation.name": "invoke_agent"}],
}


def open_log(content, name="log", *, column=None, **settings):
    file = io.BufferedReader(io.BytesIO(content if isinstance(content, bytes) else content.encode()))
    return LogReader(file, name, RequestSettings(**settings), column=column)


def read_texts(content, name="log", **options):
    """Return the new user texts of each prompt, or its `RowError`."""
    with open_log(content, name, **options) as log:
        return [
            entry
            if isinstance(entry, RowError)
            else [entry.messages[index].text for index in entry.new_indices]
            for entry in log.read_prompts()
        ]


def format_jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def encode_cells(rows, encode=json.dumps):
    return [
        {name: cell if isinstance(cell, str) else encode(cell) for name, cell in row.items()} for row in rows
    ]


def format_csv(rows, encode=json.dumps):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]))
    writer.writeheader()
    writer.writerows(encode_cells(rows, encode))
    return buffer.getvalue()


def format_parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def encode_any_value(value):
    if isinstance(value, dict):
        pairs = [{"key": key, "value": encode_any_value(item)} for key, item in value.items()]
        return {"kvlistValue": {"values": pairs}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(encode_any_value, value))}}
    return {"stringValue": value}


def build_otlp_span(attributes):
    return {"spanId": "1", "attributes": encode_any_value(attributes)["kvlistValue"]["values"]}


def build_user_message(content):
    return {"role": "user", "content": content}


CONTAINERS = {
    "log.jsonl": lambda rows: format_jsonl(*rows),
    "array.json": json.dumps,
    "page.json": lambda rows: json.dumps({"data": rows, "meta": {}}, indent=2),
    "log.csv": format_csv,
    "pandas.csv": lambda rows: format_csv(rows, repr),
    "log.csv.gz": lambda rows: gzip.compress(format_csv(rows).encode()),
    "standard input": lambda rows: zstd.compress(format_jsonl(*rows).encode()),
    "log.parquet": lambda rows: format_parquet(encode_cells(rows)),
}


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("vendor", VENDOR_RECORDS)
def test_vendor_log_gives_its_llm_calls_in_every_container(vendor, name):
    with open_log(CONTAINERS[name](VENDOR_RECORDS[vendor]), name) as log:
        [prompt] = log.read_prompts()
    assert [(message.role, message.text) for message in prompt.messages] == [
        ("system", SYSTEM),
        ("user", QUESTION),
    ]
    assert log.other_record_count == 1
    assert log.description.endswith(f"{vendor} records")


@pytest.mark.parametrize(
    "row",
    [
        {
            "resourceSpans": [
                {"scopeSpans": [{"spans": [{"spanId": "0"}, build_otlp_span(ENCODED_ATTRIBUTES)]}]}
            ]
        },
        {"resourceLogs": [{"scopeLogs": [{"logRecords": [build_otlp_span(SPAN_ATTRIBUTES)]}]}]},
        {"parent_id": None, "attributes": {}, "events": [{"attributes": SPAN_ATTRIBUTES}]},
        {"attributes": {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": QUESTION}},
        {"attributes": ENCODED_ATTRIBUTES | {"gen_ai.operation.name": "acompletion"}},
        {"attributes": {"gen_ai.operation.name": "chat", "gen_ai.prompt": json.dumps(BODY)}},
        {"spanId": "1", "attributes": {}, "events": [{"attributes": {"gen_ai.prompt": QUESTION}}]},
        {
            "attributes": {"gen_ai.operation.name": "chat"},
            "events": [
                {"name": "gen_ai.user.message", "attributes": {"content": json.dumps([{"text": QUESTION}])}}
            ],
        },
        {"run_type": "llm", "inputs": {"messages": [["system", SYSTEM], ["human", QUESTION]]}},
        {"messages": [build_user_message([QUESTION])]},
        {"messages": [build_user_message([{"type": "text", "content": QUESTION}])]},
        {"type": "GENERATION", "input": [{"role": "user", "parts": [QUESTION]}]},
        {"type": "GENERATION", "input": QUESTION},
        {"input": json.dumps(QUESTION)},
        {"input": json.dumps(json.dumps(BODY))},
        {"run_type": "llm", "inputs": {"prompts": [QUESTION]}},
        {"inputs": {"messages": [{"type": "human", "data": {"content": QUESTION}}]}},
        {"messages": [{"type": "ai", "content": "Hi"}, {"type": "human", "content": QUESTION}]},
        {"call_type": "", "messages": MESSAGES},
        {"call_type": "ACOMPLETION", "messages": MESSAGES},
        {"custom_id": "1", "url": "/v1/responses", "body": {"input": QUESTION}},
        {"prompt": json.dumps(MESSAGES)},
        {"prompt": MESSAGES},
        {"messages": ["not a message", *MESSAGES]},
        {"contents": [{"role": "user", "parts": [{"text": QUESTION}]}]},
        {"messages": [build_user_message([{"text": QUESTION}])]},
        {"text": QUESTION},
        {" Prompt": QUESTION, "TEXT": "its answer"},
        {"prompt": "", "text": QUESTION},
        {"messages": [{"role": "User", "content": QUESTION}]},
        {"input": [build_user_message([{"type": "input_text", "text": QUESTION}])], "text": {"format": {}}},
    ],
)
def test_known_shape_needs_no_column(row):
    assert read_texts(format_jsonl(row)) == [[QUESTION]]


def test_message_events_are_merged_by_span():
    events = [("1", "system", SYSTEM), ("2", "user", "b"), ("1", "user", "a"), ("", "user", "c")]
    records = [
        {
            "spanId": span_id,
            "eventName": f"gen_ai.{role}.message",
            "body": encode_any_value({"content": text}),
        }
        for span_id, role, text in events
    ]
    with open_log(format_jsonl({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})) as log:
        conversations = [[message.text for message in prompt.messages] for prompt in log.read_prompts()]
    assert conversations == [[SYSTEM, "a"], ["b"], ["c"]]


@pytest.mark.parametrize("name", CONTAINERS)
def test_openllmetry_embedding_is_not_a_prompt(name):
    rows = [
        {"llm.request.type": request_type, "gen_ai.prompt.0.content": text}
        for request_type, text in (("embedding", "A document"), ("chat", QUESTION))
    ]
    assert read_texts(CONTAINERS[name](rows), name) == [[QUESTION]]


def test_truncated_turn_does_not_hide_the_later_turns():
    chats = [[LITELLM_TRUNCATED_TEXT], [LITELLM_TRUNCATED_TEXT, "b"]]
    error, later_texts = read_texts(
        format_jsonl(*({"messages": list(map(build_user_message, chat))} for chat in chats))
    )
    assert "MAX_STRING_LENGTH_PROMPT_IN_DB" in error.cause
    assert later_texts == ["b"]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"prompt": ["a", "b"]}, ["a", "b"]),
        ({"prompt": '{"id": 1}'}, ['{"id": 1}']),
        ({"prompt": '{"role": "user"} Why?'}, ['{"role": "user"} Why?']),
        ({"prompt": "Why is it [object Object]?"}, ["Why is it [object Object]?"]),
        ({"input": '{"id": 1} What is this?'}, ['{"id": 1} What is this?']),
        ({"messages": [build_user_message([{"type": "tool_result", "content": "r"}])]}, []),
        ({"input": [{"type": "function_call_output", "output": "r"}], "text": {"format": {}}}, []),
        ({"prompt": "def f(", "suffix": ")"}, []),
        ({"prompt": "[INST] a", "raw": True}, []),
        ({"prompt": "a", "echo": True}, []),
        ({"text": " "}, []),
    ],
)
def test_record_gives_the_texts_that_the_proxy_would_read(row, expected):
    assert read_texts(format_jsonl(row)) == [expected]


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("column", ["Request.turns.-1.q", "request.turns.1.q", "user.question"])
def test_column_is_a_dotted_path(column, name):
    row = {"request": {"Turns": [{"q": "first"}, {"q": QUESTION}]}, "user.question": QUESTION}
    assert read_texts(CONTAINERS[name]([row]), name, column=column) == [[QUESTION]]


def test_column_may_hold_a_text_or_a_request():
    rows = format_jsonl({"Body": "a"}, {"body": {"messages": [build_user_message("b")]}}, {"text": "c"})
    assert read_texts(rows, column="BODY") == [["a"], ["b"], (3, "no text or request in the field body")]


def test_quotes_that_a_user_typed_are_kept():
    assert read_texts(format_jsonl({"question": '"teh"'}), column="question") == [['"teh"']]


def test_parquet_structs_are_read():
    assert read_texts(format_parquet([{"id": 1, "messages": MESSAGES}])) == [[QUESTION]]


def test_parquet_without_pyarrow_names_the_extra(monkeypatch):
    content = format_parquet([{"prompt": "a"}])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(CommandError, match=r"\[parquet\]"):
        read_texts(content)


def test_model_column_does_not_make_a_table_of_completions():
    with open_log("model,prompt\nm,Tell me", "log.csv") as log:
        assert [prompt.messages[0].role for prompt in log.read_prompts()] == ["user"]


def test_history_is_read_once_and_the_newest_turn_always():
    chats = [["a"], ["a", "b"], ["a", "b", "a"], ["unlogged", "c"]]
    rows = format_jsonl(*({"messages": list(map(build_user_message, chat))} for chat in chats))
    assert read_texts(rows) == [["a"], ["b"], ["a"], ["unlogged", "c"]]


def test_history_is_read_once_in_a_log_sorted_newest_first():
    chats = [["a", "b", "c"], ["a", "b"], ["a"], ["a"]]
    rows = format_jsonl(*({"messages": list(map(build_user_message, chat))} for chat in chats))
    assert read_texts(rows) == [["a", "b", "c"], [], [], ["a"]]


def test_question_is_read_once_however_many_tool_calls_follow():
    round_trip = [{"role": "assistant", "tool_calls": []}, {"role": "tool", "content": "r"}]
    rows = format_jsonl(*({"messages": [build_user_message("a"), *round_trip * count]} for count in range(3)))
    assert read_texts(rows) == [["a"], [], []]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"question": "a"}, "it has question"),
        ({"body": "a"}, "--column"),
        ({"text": 5}, "--column"),
        ({"input": '{"question": "a"}'}, "it has input.question"),
        ({"input": '[{"question": "a"}]'}, "--column input.0.NAME"),
        ({"input": json.dumps(MESSAGES)[:-9]}, "truncated or invalid JSON"),
        ({"prompt": json.dumps(MESSAGES)[:-9]}, "truncated or invalid JSON"),
        ({"input": repr(MESSAGES).replace("}, {", "}\n {")}, "truncated or invalid JSON"),
        ({"input": '[{"type": "human", "content": "a'}, "truncated or invalid JSON"),
        ({"input": "[HumanMessage(content='a')]"}, "truncated or invalid JSON"),
        ({"messages": [{"from": "human", "value": "a"}]}, "unknown role or format"),
        ({"messages": [{"role": "customer", "content": "a"}]}, "unknown role or format"),
        ({"messages": [{"role": "user", "text": "a"}]}, "unknown role or format"),
        ({"messages": "System.Object[]"}, "ConvertTo-Json -Depth"),
        ({"messages": ["@{role=user; content=a}"]}, "ConvertTo-Json -Depth"),
        ({"messages": "[object Object],[object Object]"}, "JSON.stringify"),
        ({"type": "GENERATION", "input": "<truncated due to size exceeding limit>"}, "Langfuse dropped"),
        ({"call_type": "acompletion", "messages": {}, "proxy_server_request": "{}"}, "store_prompts"),
        ({"messages": [build_user_message("redacted-by-litellm")]}, "turn_off_message_logging"),
        ({"gen_ai.operation.name": "chat"}, "capture of message content"),
        ({"text": "x" * 101}, "max_text_chars"),
        ({"text": "x" * 1000}, "limit of 1,000 characters"),
    ],
)
def test_unreadable_record_is_reported_and_reading_continues(row, cause):
    content = format_jsonl({"text": "a"}, row, {"text": "b"})
    first, error, last = read_texts(content, max_body_bytes=1000, max_text_chars=100)
    assert [first, error.number, last] == [["a"], 2, ["b"]]
    assert cause in error.cause


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress], ids=["gzip", "zstd"])
def test_truncated_archive_keeps_its_complete_rows(compress):
    content = compress("".join(f"Prompt {index}\n" for index in range(500)).encode()) + compress(b"Last")[:-3]
    *prompts, error = read_texts(content)
    assert prompts == [[f"Prompt {index}"] for index in range(500)]
    assert "the rest of it was not read" in error.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,type,question\n1,text,a\n2,image,b", "name yours with --column"),
        (format_parquet([{"question": "a"}]), "name yours with --column"),
        (format_parquet([{"prompt": "a"}])[:-9], "damaged Parquet"),
        (gzip.compress(b"prompt\na")[:12], "cannot read log.csv"),
        ("", "is empty"),
        (b"PK\x03\x04\x14\0", "workbook or a ZIP archive"),
    ],
    ids=["csv_column", "parquet_column", "truncated_parquet", "truncated_gzip", "empty", "workbook"],
)
def test_unreadable_file_names_the_cause(content, cause):
    with pytest.raises(CommandError, match=cause):
        read_texts(content, "log.csv")
