"""The flags of the settings, and one-line errors for flags, variables and the config file."""

import argparse
import difflib
import os
import re
import sys
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import SettingsError

from lexmend_service.errors import UsageError
from lexmend_service.settings import ENV_PREFIX, ModelSettings, ServeSettings

SETTINGS_HEADING = "settings"
_SET_BY_KUBERNETES = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_\d+_")  # for a service named lexmend


def add_setting_flags(parser: argparse.ArgumentParser, settings_class: type[ModelSettings]) -> None:
    group = parser.add_argument_group(SETTINGS_HEADING, "each is also a LEXMEND_* variable and a TOML key")
    for name, field in settings_class.model_fields.items():
        group.add_argument(format_flag(name), default=argparse.SUPPRESS, **_describe_flag(field))


def load_settings[Settings: ModelSettings](
    settings_class: type[Settings], arguments: argparse.Namespace
) -> Settings:
    _check_variable_names()
    flags = {name: value for name, value in vars(arguments).items() if name in settings_class.model_fields}
    try:
        return settings_class(**flags)
    except SettingsError as error:
        raise UsageError(f'{error}; a list in a variable is JSON, such as ["one", "two"]') from error
    except ValidationError as error:
        # pydantic's own message repeats the value, which may be a key.
        first_error = error.errors()[0]
        location = f"setting {first_error['loc'][0]}: " if first_error["loc"] else ""
        raise UsageError(location + first_error["msg"].removeprefix("Value error, ")) from None


def format_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _describe_flag(field: FieldInfo) -> dict[str, Any]:
    if field.annotation is bool:
        return {"action": argparse.BooleanOptionalAction, "help": field.description}
    if get_origin(field.annotation) is list:
        return {"action": "append", "metavar": "VALUE", "help": f"{field.description} (may repeat)"}
    text = field.description if field.default is None else f"{field.description} (default: {field.default})"
    if get_origin(field.annotation) is Literal:
        return {"choices": get_args(field.annotation), "help": text}
    return {"metavar": "PATH" if Path in get_args(field.annotation) else "VALUE", "help": text}


def _check_variable_names() -> None:
    known_names = ServeSettings.model_fields
    for variable in os.environ:
        name = variable.removeprefix(ENV_PREFIX).lower()
        if not variable.startswith(ENV_PREFIX) or name in known_names or _SET_BY_KUBERNETES.search(variable):
            continue
        if matches := difflib.get_close_matches(name, list(known_names), n=1, cutoff=0.7):
            raise UsageError(f"unknown variable {variable}; did you mean {ENV_PREFIX}{matches[0].upper()}?")
        # No error: it may be a client's, such as the address of this service.
        print(f"lexmend: ignoring {variable}, which is not a setting", file=sys.stderr)
