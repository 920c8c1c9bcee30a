import subprocess

import pytest


@pytest.fixture
def repositories_directory(tmp_path):
    return tmp_path / "repositories"


@pytest.fixture
def create_repository(repositories_directory):
    """Return a function that commits files, given as text by path, to a new clone."""

    def create_repository(repository, files):
        clone = repositories_directory / repository.replace("/", "+") / "repo"
        for name, text in files.items():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            (clone / name).write_text(text, encoding="utf-8")
        git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Add files"]):
            subprocess.run([*git, *arguments], check=True, capture_output=True)
        return clone

    return create_repository
