"""The trained artifact: weights, word lists, and a config with their checksums and the thresholds."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from lexmend_models.errors import ModelUnavailableError
from lexmend_models.thresholds import Thresholds

ASSETS = Path(__file__).parent / "assets"
CONFIG_FILE = "config.json"
_REMEDY = "Install lexmend again."


@dataclass(frozen=True, slots=True)
class ArtifactConfig:
    version: str
    thresholds: Thresholds
    checksums: dict[str, str]
    """SHA-256 by file name."""

    def compute_digest(self) -> str:
        return _hash_json(asdict(self))

    def compute_files_digest(self) -> str:
        """Return a digest that does not depend on the thresholds."""
        return _hash_json(self.checksums)


def read_config(directory: Path) -> ArtifactConfig:
    path = directory / CONFIG_FILE
    try:
        fields = json.loads(path.read_bytes())
        return ArtifactConfig(
            fields["version"], Thresholds(**fields["thresholds"]), dict(fields["checksums"])
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelUnavailableError(f"the model file {path} is missing or damaged. {_REMEDY}") from error


def write_config(directory: Path, config: ArtifactConfig) -> None:
    (directory / CONFIG_FILE).write_text(json.dumps(asdict(config), indent=2) + "\n", encoding="utf-8")


def verify_files(directory: Path, config: ArtifactConfig) -> None:
    for name, expected in config.checksums.items():
        path = directory / name
        if not path.is_file() or compute_checksum(path) != expected:
            raise ModelUnavailableError(f"the model file {path} is missing or damaged. {_REMEDY}")


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
