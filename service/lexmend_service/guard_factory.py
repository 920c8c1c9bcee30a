"""The detector, built from settings.

The process for long texts imports this module, and should not load pydantic. gunicorn's master does too,
and must not load onnxruntime before it forks. So both are imported for their types only, or late.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmend_service.errors import CommandError
from lexmend_service.files import read_vocabulary

if TYPE_CHECKING:
    from lexmend import Guard
    from lexmend_service.settings import GuardSettings, ModelSettings


def create_guard_factory(settings: GuardSettings) -> Callable[[], Guard]:
    """It pickles as plain values, and makes the same guard in any process."""
    return partial(_create_guard, _get_guard_options(load_vocabulary_file(settings)))


def build_guard(settings: GuardSettings) -> Guard:
    return create_guard_factory(settings)()


def _get_guard_options(settings: ModelSettings) -> dict[str, Any]:
    from lexmend_service.settings import SettingRole

    return settings.model_dump(include=settings.get_field_names(SettingRole.GUARD_OPTION), exclude_none=True)


def prepare_models(settings: ModelSettings) -> Path:
    from lexmend import prepare

    with _convert_library_errors():
        return prepare(**_get_guard_options(settings))


def load_vocabulary_file[Settings: GuardSettings](settings: Settings) -> Settings:
    """With the vocabulary file read, so that all workers repair alike even if it changes later."""
    from_file = read_vocabulary(settings.vocabulary_file) if settings.vocabulary_file else []
    return settings.model_copy(
        update={"vocabulary": settings.vocabulary + from_file, "vocabulary_file": None}
    )


def _create_guard(options: dict[str, Any]) -> Guard:
    from lexmend import Guard

    with _convert_library_errors():
        return Guard(**options)


@contextmanager
def _convert_library_errors() -> Iterator[None]:
    from lexmend import LexmendError

    try:
        yield
    except LexmendError as error:
        raise CommandError(str(error)) from error
