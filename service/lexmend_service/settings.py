"""Every setting, defined once. Each is a flag, a `LEXMEND_*` variable and a key in a TOML file."""

import re
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from lexmend_service.config_file import ConfigFileSource, expand_user

ENV_PREFIX = "LEXMEND_"
LOCAL = "local"
_SERVER_URL = re.compile(r"https?://(\S*@)?(\[[\da-fA-F:.]+\]|[\w.-]+)(:\d+)?([/?#]\S*)?")


def _validate_key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", key.get_secret_value()):
        raise ValueError("a key is one or more ASCII characters, with no space or line end")
    return key


def _validate_tag(name: str) -> str:
    if not re.fullmatch(r"[\w:.-]+", name):
        raise ValueError("give a tag's bare name, such as question for <question>")
    return name


class SettingRole(Enum):
    """Metadata of a field."""

    GUARD_OPTION = auto()
    """It is an argument of `Guard`, and so a part of the guard's fingerprint if it affects a repair."""
    FINGERPRINT = auto()
    """It decides what the service repairs."""


_GUARD, _FINGERPRINT = SettingRole.GUARD_OPTION, SettingRole.FINGERPRINT
Key = Annotated[SecretStr, AfterValidator(_validate_key)]
TagName = Annotated[str, AfterValidator(_validate_tag)]


class ModelSettings(BaseSettings):
    """The models and their cache directory."""

    # Deferred, since a command uses one of these classes and --help none.
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    config: Path | None = Field(None, exclude=True, description="a TOML file of settings")
    cache_dir: Annotated[Path | None, _GUARD] = Field(
        None, description="directory of the models; else the user's cache directory"
    )
    tokenizer: Annotated[str | None, _GUARD] = Field(
        None, description="the target model's tokenizer, a Hugging Face name or a file; else SmolLM2's"
    )

    @classmethod
    def get_field_names(cls, role: SettingRole) -> set[str]:
        return {name for name, field in cls.model_fields.items() if role in field.metadata}

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Return the sources in order of precedence."""
        return init_settings, env_settings, ConfigFileSource(settings_cls, ServeSettings.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _refuse_coercions(cls, values: dict[str, Any]) -> dict[str, Any]:
        """pydantic would take an empty path for the current directory, and `canary = true` for 1."""
        for name, field in cls.model_fields.items():
            if values.get(name) == "":
                raise ValueError(f"setting {name} is empty; give it a value, or leave it out")
            if isinstance(values.get(name), bool) and field.annotation is not bool:
                raise ValueError(f"setting {name} takes a value, not true or false; see --help")
        return values

    @field_validator("*")
    @classmethod
    def _expand_home(cls, value: object) -> object:
        return expand_user(value) if isinstance(value, Path) else value


class GuardSettings(ModelSettings):
    """The options of the detector."""

    vocabulary: Annotated[list[str], _GUARD] = Field(
        [], description="a word that is never edited, and is a repair candidate"
    )
    vocabulary_file: Path | None = Field(None, description="a UTF-8 file with one vocabulary entry per line")
    protect: Annotated[list[re.Pattern[str]], _GUARD] = Field(
        [], description="a regular expression for text that is never edited"
    )
    typed_tags: Annotated[list[TagName], _GUARD] = Field(
        [], description="a tag around typed text; nothing else is edited"
    )
    context_tags: Annotated[list[TagName], _GUARD] = Field(
        [], description="a tag around context, even if left unclosed"
    )
    effort: Annotated[Literal["standard", "thorough"], _GUARD] = Field(
        "standard", description="thorough runs the language model on more words"
    )
    min_confidence: Annotated[float | None, _GUARD] = Field(
        None, ge=0, le=1, description="minimum confidence of an edit; else the library's default"
    )
    threads: Annotated[int, _GUARD] = Field(1, ge=1, description="threads of one pass of the language model")


class RequestSettings(GuardSettings):
    """The limits of a request, and the upstream."""

    max_typed_chars: Annotated[int, _GUARD] = Field(
        4000, ge=0, description="a user message with more typed text is only scored"
    )
    max_text_chars: int = Field(2_000_000, ge=1, description="maximum characters scored in one request")
    max_body_bytes: int = Field(64 * 2**20, ge=1, description="maximum body size, also after decompression")

    upstream: str | None = Field(
        None, description="base URL of the LLM server, or local to start a small one"
    )
    local_model: str = Field(
        "HuggingFaceTB/SmolLM2-135M-Instruct", description="the chat model that --upstream local starts"
    )
    upstream_api_key: Key | None = Field(
        None, description="key to send upstream; callers of serve must then send api_key"
    )
    connect_timeout: float = Field(10, gt=0, description="seconds to connect to the upstream")
    read_timeout: float = Field(900, gt=0, description="seconds to wait for the upstream's next byte")

    @field_validator("upstream")
    @classmethod
    def _validate_upstream(cls, upstream: str | None) -> str | None:
        if upstream is None or upstream == LOCAL:
            return upstream
        if not _SERVER_URL.fullmatch(upstream):
            raise ValueError("give a URL such as http://localhost:11434, or local")
        url = urlsplit(upstream)
        if "@" in url.netloc or url.query or url.fragment or url.port == 0:
            raise ValueError("give a URL without credentials or a query; a key goes in upstream_api_key")
        return upstream


class ServeSettings(RequestSettings):
    """The service."""

    mode: Annotated[Literal["score", "repair"], _FINGERPRINT] = Field(
        "score", description="score forwards the client's bytes"
    )
    allow_repair_header: bool = Field(False, description="let x-lexmend-mode request repair in score mode")
    canary: Annotated[float | None, _FINGERPRINT] = Field(
        None, ge=0, le=1, description="repair this share of conversations and score the rest, in either mode"
    )
    canary_header: Annotated[str | None, _FINGERPRINT] = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]+$",
        description="request header that names a conversation; else the body identifies it",
    )
    litellm_bare_texts: Annotated[bool, _FINGERPRINT] = Field(
        False, description="also repair LiteLLM calls without messages: completions, but embeddings too"
    )
    on_failure: Literal["forward", "reject"] = Field(
        "forward", description="what happens to a request that could not be scored"
    )
    max_obfuscation: float | None = Field(
        None, ge=0, le=1, description="refuse a request with a larger share of disguised words in a user turn"
    )

    host: str = Field("127.0.0.1", min_length=1, description="address to listen on")
    port: int = Field(8080, ge=1, le=65535, description="port to listen on")
    admin_port: int | None = Field(
        None, ge=1, le=65535, description="serve health, metrics and the playground on this port only"
    )
    workers: int = Field(1, ge=1, description="worker processes; use one per core")
    api_key: Key | None = Field(None, description="key that callers of the proxy and the guard API must send")

    max_queue: int = Field(1024, ge=1, description="maximum requests in each scoring queue of a worker")
    max_buffered_bytes: int = Field(
        256 * 2**20, ge=1, description="memory for a worker's request bodies; at least 4 × max_body_bytes"
    )
    cache_size: int = Field(
        20_000, ge=0, description="results that a worker caches; each text and each finding counts one"
    )
    score_wait: float = Field(0.25, ge=0, description="seconds that response headers wait for the score")
    repair_timeout: float = Field(
        1, gt=0, description="seconds that a request waits for its repair before it is forwarded anyway"
    )
    reject_timeout: float = Field(
        30, gt=0, description="the same for a request that is refused instead; at least repair_timeout"
    )
    request_timeout: float = Field(
        30, gt=0, description="seconds that a client gets for its headers, and may stall in its body"
    )
    # Over the 600 s for which Google Cloud's load balancers reuse a connection, so that they close it first.
    keep_alive_timeout: int = Field(
        620, ge=1, description="seconds that an idle client connection stays open"
    )
    shutdown_grace: int = Field(600, ge=1, description="seconds that open requests get after SIGTERM")
    scrape_grace: float = Field(
        0, ge=0, description="seconds that the admin port stays open after the last request, for a scrape"
    )

    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="info logs one line per request"
    )
    edit_log: Path | None = Field(
        None, description="append every edit, applied or not, to this file; it contains users' words"
    )

    @property
    def fail_closed_timeout(self) -> float:
        return max(self.reject_timeout, self.repair_timeout)

    @model_validator(mode="after")
    def _validate_combinations(self) -> Self:
        if self.upstream_api_key and not self.api_key:
            raise ValueError("upstream_api_key needs api_key, or any caller could use the upstream's key")
        if self.admin_port == self.port:
            raise ValueError("admin_port must differ from port")
        if self.scrape_grace and not self.admin_port:
            raise ValueError("scrape_grace needs admin_port")
        if self.canary_header and self.canary is None:
            raise ValueError("canary_header needs canary, the share of conversations to repair")
        return self
