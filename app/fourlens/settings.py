"""The one table of settings. Each is read from an environment variable, `FOURLENS_<NAME>`."""

import os
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FilePath,
    HttpUrl,
    SecretStr,
    ValidationError,
)

from fourlens.errors import InvalidOption

_PACKAGE = Path(__file__).resolve().parent
_IN_CHECKOUT = not (_PACKAGE / "templates").is_dir()
RESOURCES = _PACKAGE.parents[1] if _IN_CHECKOUT else _PACKAGE
"""Where the pages and starter models are: inside an installed wheel, or atop a checkout."""


def _default_home() -> Path:
    if _IN_CHECKOUT:
        return RESOURCES / "models" / "local"
    return platformdirs.user_data_path("fourlens")


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseModel, frozen=True):
    home: Path = Field(default_factory=_default_home)
    api_key: SecretStr | None = None
    api_key_file: FilePath | None = None
    public_url: HttpUrl | None = None
    allowed_origins: Annotated[list[str], BeforeValidator(_split_at_commas)] = []
    face_weights: Path | None = None
    text_encoder: Path | None = None
    workers: int = Field(1, ge=1)
    cores: int | None = Field(None, ge=1)
    scheduler: str | None = None
    jobs_at_once: int = Field(2, ge=1)
    keep_jobs_hours: float = Field(72, ge=0)
    work_memory_mb: int = Field(1200, ge=1)
    max_request_seconds: float = Field(45, gt=0)
    max_queued_jobs: int = Field(200, ge=1)
    min_free_mb: int = Field(200, ge=0)
    max_upload_mb: int = Field(4096, ge=1)
    max_megapixels: float = Field(250, gt=0)
    max_scene_megapixels: float = Field(100_000, gt=0)
    max_video_seconds: float = Field(600, gt=0)
    max_video_megapixels: float = Field(9, gt=0)
    max_decode_seconds: float = Field(10, gt=0)
    max_decode_mb: int = Field(1024, ge=1)
    max_pages: int = Field(5000, ge=1)
    max_bands: int = Field(512, ge=1)
    max_archive_files: int = Field(100_000, ge=1)
    max_unpacked_mb: int = Field(16_384, ge=1)

    @cached_property
    def key(self) -> str | None:
        """Space around it is no part of it: a header cannot hold any."""
        if self.api_key_file:
            name, key = "FOURLENS_API_KEY_FILE", self.api_key_file.read_text("utf-8-sig", "replace")
        elif self.api_key:
            name, key = "FOURLENS_API_KEY", self.api_key.get_secret_value()
        else:
            return None
        key = key.strip()
        if not (key and key.isprintable()) or "\N{REPLACEMENT CHARACTER}" in key:
            raise InvalidOption(f"{name} is not usable: a key is one line of text, in UTF-8.")
        return key


@cache
def settings() -> Settings:
    values = {name: os.getenv(f"FOURLENS_{name.upper()}") for name in Settings.model_fields}
    try:
        return Settings.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"FOURLENS_{problem['loc'][0]}".upper()
        raise InvalidOption(f"{name} is not usable: {problem['msg']}.") from None
