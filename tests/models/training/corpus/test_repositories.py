import subprocess

import pytest

from training.corpus.repositories import MissingInputError, read_files

FILES = {"docs/a.md": "first\n", "docs/é b.md": "second", "notes.txt": "third"}


def test_reads_matching_files_of_a_clone(create_repository, repositories_directory):
    create_repository("owner/name", FILES)
    assert sorted(read_files(repositories_directory, "owner/name", r"\.md$")) == [b"first\n", b"second"]


def test_reads_a_bare_clone(create_repository, repositories_directory):
    clone = create_repository("owner/name", FILES)
    (repositories_directory / "owner+bare").mkdir()
    (clone / ".git").rename(repositories_directory / "owner+bare/repo")
    assert list(read_files(repositories_directory, "owner/bare", "notes")) == [b"third"]


def test_skips_an_absent_blob(create_repository, repositories_directory):
    clone = create_repository("owner/name", FILES)
    object_id = subprocess.check_output(
        ["git", "-C", clone, "rev-parse", "HEAD:docs/a.md"], text=True
    ).strip()
    (clone / ".git/objects" / object_id[:2] / object_id[2:]).unlink()
    assert list(read_files(repositories_directory, "owner/name", r"\.md$")) == [b"second"]


def test_error_names_a_missing_clone(repositories_directory):
    with pytest.raises(MissingInputError, match=r"github\.com/owner/name"):
        list(read_files(repositories_directory, "owner/name", "."))


def test_error_names_a_pattern_without_matches(create_repository, repositories_directory):
    create_repository("owner/name", FILES)
    with pytest.raises(MissingInputError, match="'csv'"):
        list(read_files(repositories_directory, "owner/name", "csv"))
