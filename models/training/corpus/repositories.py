"""Reads files from git clones, bare or not, laid out as `owner+name/repo`."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path


class MissingInputError(Exception):
    """A repository, or a file that it should contain, is absent."""


def find_git_directory(repositories_directory: Path, repository: str) -> Path:
    """Return the git directory of the clone of `repository`, which is given as `owner/name`."""
    clone = repositories_directory / repository.replace("/", "+") / "repo"
    if not clone.is_dir():
        raise MissingInputError(f"no clone of https://github.com/{repository} at {clone}")
    return clone / ".git" if (clone / ".git").exists() else clone


def read_files(repositories_directory: Path, repository: str, path_pattern: str) -> Iterator[bytes]:
    """Yield each file of HEAD whose path contains a match of `path_pattern`.

    The order is a seeded shuffle, so that a caller that stops early has a sample of the whole repository.
    Files that a partial clone lacks are skipped.
    """
    git = ["git", "--git-dir", str(find_git_directory(repositories_directory, repository))]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", "HEAD"]).decode(errors="replace")
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
    object_ids = [header.split()[2] for header, _, path in entries if re.search(path_pattern, path)]
    random.Random(0).shuffle(object_ids)

    file_count = 0
    command = [*git, "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        for object_id in object_ids:
            process.stdin.write(f"{object_id}\n".encode())
            process.stdin.flush()
            header = process.stdout.readline().split()
            if header[1] == b"blob":
                file_count += 1
                yield process.stdout.read(int(header[2]) + 1)[:-1]
    if not file_count:
        raise MissingInputError(f"{repository} has no file whose path matches {path_pattern!r}")
