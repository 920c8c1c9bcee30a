"""The cache directory, whose entries are built once, atomically, and checked when they are opened."""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from lexmend_models.errors import ModelUnavailableError

_CHECKSUMS_FILE = "checksums.json"


def get_cache_directory(configured: str | Path | None = None) -> Path:
    return Path(configured or os.environ.get("LEXMEND_CACHE_DIR") or user_cache_path("lexmend")).expanduser()


def get_or_build(directory: Path, build: Callable[[Path], None]) -> Path:
    """Return `directory`, having `build` fill it first if it does not exist.

    The directory appears whole or not at all. A prepared cache is only read, so it may be read-only.
    """
    try:
        if not directory.is_dir():
            _build_atomically(directory, build)
    except OSError as error:
        raise ModelUnavailableError(
            f"cannot prepare {directory}: {error.strerror or error}. "
            "Set LEXMEND_CACHE_DIR to a writable directory with 1 GB free."
        ) from error
    _verify_checksums(directory)
    return directory


def download_file(repository: str, filename: str, revision: str | None = None) -> Path:
    from huggingface_hub import hf_hub_download  # slow to import, and unused once prepared

    try:
        return Path(hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # the hub's client raises its own, httpx's and built-in errors
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise ModelUnavailableError(
            f"cannot fetch {filename} of {repository!r} from Hugging Face ({cause}). "
            "Check the name and the network, or copy a cache directory made by `lexmend prepare`."
        ) from error


def report_progress(message: str) -> None:
    print(f"lexmend: {message}", file=sys.stderr)


def _build_atomically(directory: Path, build: Callable[[Path], None]) -> None:
    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(directory.with_name(f"{directory.name}.lock")):
        if not directory.is_dir():
            partial = directory.with_name(f"{directory.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)  # left by a build that was killed
            partial.mkdir()
            build(partial)
            checksums = {path.name: _compute_crc(path) for path in sorted(partial.iterdir())}
            (partial / _CHECKSUMS_FILE).write_text(json.dumps(checksums), encoding="utf-8")
            partial.rename(directory)


def _verify_checksums(directory: Path) -> None:
    path = directory / _CHECKSUMS_FILE
    try:
        for name, expected in json.loads(path.read_bytes()).items():
            path = directory / name
            if _compute_crc(path) != expected:
                raise ValueError("checksum mismatch")
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(
            f"the cached file {path} is missing or damaged. Delete {directory} and run `lexmend prepare`."
        ) from error


def _compute_crc(path: Path) -> int:
    """CRC-32 detects accidental damage, and is several times faster than SHA-256."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
