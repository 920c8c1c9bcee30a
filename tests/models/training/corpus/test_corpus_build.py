import bz2
import json
import re

import pytest

from training.corpus import shards
from training.corpus.__main__ import main
from training.corpus.build import build_source
from training.corpus.exclusion import ExclusionIndex
from training.corpus.sources import SOURCES, Dataset, Source


def parse_lines(content):
    return content.decode().split("\n")


def format_conversation(*texts):
    turns = [{"role": ("user", "model")[index % 2], "content": text} for index, text in enumerate(texts)]
    return json.dumps({"opening_prompt": texts[0], "conversation_history": turns})


@pytest.fixture
def arguments(create_repository, repositories_directory, tmp_path):
    """Arguments that build the `prompts` source into `tmp_path / "corpus"`."""
    create_repository(
        "PolyAI-LDN/task-specific-datasets",
        {"banking_data/train.csv": 'text,category\n"My card\r\nis lost",card\nshort,card\n'},
    )
    create_repository(
        "clinc/oos-eval",
        {"data/data_full.json": json.dumps({"train": [["set a timer please", "timer"]] * 2})},
    )
    conversations = [
        format_conversation("Is tea good for me?", "A reply of the model.", "And what about coffee?"),
        format_conversation("An evaluation prompt", "Another reply.", "A later turn of that conversation"),
    ]
    create_repository("HannahKirk/prism-alignment", {"data/conversations.jsonl": "\n".join(conversations)})
    (tmp_path / "set.jsonl").write_text(json.dumps({"noisy": "An evaluation prompt"}))
    return [
        *("--repositories", str(repositories_directory)),
        *("--exclude", str(tmp_path / "set.jsonl")),
        *("--out", str(tmp_path / "corpus"), "prompts"),
    ]


def test_command_writes_distinct_documents_without_excluded_conversations(arguments, tmp_path):
    main(arguments)
    (shard,) = (tmp_path / "corpus").iterdir()
    assert shard.name == "prompts-00.bz2"
    assert sorted(bz2.decompress(shard.read_bytes()).decode().split("\n")) == [
        "And what about coffee?",
        "Is tea good for me?",
        "My card\x0bis lost",
        "set a timer please",
    ]


def test_command_is_reproducible_and_skips_a_complete_source(arguments, tmp_path):
    shard = tmp_path / "corpus/prompts-00.bz2"
    main(arguments)
    expected = shard.read_bytes()
    shard.rename(shard.with_name("prompts-01.bz2"))
    main(arguments)
    assert [path.read_bytes() for path in shard.parent.iterdir()] == [expected]

    shard.write_bytes(b"unchanged")
    main(arguments)
    assert shard.read_bytes() == b"unchanged"


def test_command_reports_a_missing_clone(arguments):
    with pytest.raises(SystemExit, match=r"error: no clone of .*MedQuAD"):
        main([*arguments, "medical"])


def test_size_limits_apply_to_datasets_and_sources(create_repository, repositories_directory, tmp_path):
    create_repository(
        "owner/name", {name: "\n".join(name * 17 + f"{index:02}" for index in range(50)) for name in "ab"}
    )
    datasets = (
        Dataset("owner/name", "MIT", "a", parse_lines, 50e-6),
        Dataset("owner/name", "MIT", "b", parse_lines),
    )
    build_source(Source("sample", 190e-6, datasets), repositories_directory, ExclusionIndex([]), tmp_path)
    assert sorted(document[0] for document in shards.read_documents(tmp_path, "sample")) == list("aaabbbbbbb")


def test_documents_are_divided_among_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_SIZE_BYTES", 100)
    documents = [f"document {index:02}" for index in range(28)]
    shards.write_shards(tmp_path, "sample", documents)
    assert len(shards.list_shards(tmp_path, "sample")) == 3
    assert sorted(shards.read_documents(tmp_path, "sample")) == documents


@pytest.mark.parametrize(
    ("document", "expected"),
    [("a \x02b\x03 c \x02d\x03", True), ("a \x02b", False), ("\x02a \x02b\x03\x03", False)],
)
def test_markers_must_be_balanced(document, expected):
    assert shards.has_balanced_markers(document) is expected


def test_sources_are_neither_non_commercial_nor_evaluation_sets():
    for dataset in (dataset for source in SOURCES.values() for dataset in source.datasets):
        assert "-NC" not in dataset.licence
        location = f"{dataset.repository} {dataset.path_pattern}".lower()
        assert not re.search(r"boolq|piqa|hellaswag|squad|jfleg|\bmedqa|meqsum|oasst|dolly|arena", location)
