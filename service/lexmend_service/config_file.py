"""The TOML file as a source of settings."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, InitSettingsSource

from lexmend_service.errors import UsageError, format_suggestion
from lexmend_service.files import BYTE_ORDER_MARK, read_text

CONFIG_FIELD = "config"


class ConfigFileSource(InitSettingsSource):
    """Reads the file that a stronger source names in `CONFIG_FIELD`.

    `TomlConfigSettingsSource` would ignore a missing file and refuse a byte-order mark.
    """

    def __init__(self, settings_class: type[BaseSettings], all_fields: Mapping[str, FieldInfo]) -> None:
        """`all_fields` are the settings of every command, since one file serves them all."""
        super().__init__(settings_class, {})
        self._fields = {name: field for name, field in all_fields.items() if name != CONFIG_FIELD}

    def __call__(self) -> dict[str, Any]:
        if not (file_name := self.current_state.get(CONFIG_FIELD)):
            return {}
        path = expand_user(Path(file_name))
        try:
            values = tomllib.loads(read_text(path).removeprefix(BYTE_ORDER_MARK))
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{path} is not valid TOML: {error}") from error
        for name in values:
            if name not in self._fields:
                raise UsageError(
                    f"{path} has the unknown setting {name}{format_suggestion(name, self._fields)}"
                )
        return {
            name: self._resolve_path(path.parent, name, value) if value and isinstance(value, str) else value
            for name, value in values.items()
            if name in self.settings_cls.model_fields
        }

    def _resolve_path(self, directory: Path, name: str, value: str) -> str:
        """Return `value`, relative to `directory` if it is a path. A tokenizer may be a Hugging Face name."""
        is_path = Path in get_args(self._fields[name].annotation)
        if name == "tokenizer":
            is_path = value.endswith(".json") or (directory / value).exists()
        return str(directory / expand_user(Path(value))) if is_path else value


def expand_user(path: Path) -> Path:
    """No shell expands the ~ in a config file, or in a container's variable."""
    try:
        return path.expanduser()
    except RuntimeError:  # the user is unknown
        return path
