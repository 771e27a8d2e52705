"""What a caller may choose. Forms, the OpenAPI document and CLI flags are all read from these models."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from fourlens.core.fields import fields
from fourlens.errors import InvalidOption
from fourlens.io.sources import Source, as_sources
from fourlens.store import models

T = TypeVar("T")


def _split(value: Any) -> Any:
    parts = value if isinstance(value, list | tuple) else [value]
    lists = (part.split(",") if isinstance(part, str) else [part] for part in parts)
    items = [item.strip() if isinstance(item, str) else item for part in lists for item in part]
    return [item for item in items if item != ""]


def new_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if name.casefold() == models.STARTER:
        raise ValueError("that is the name of the built-in model; choose another")
    if not models.is_name(name):
        raise ValueError(
            "use up to 64 letters and digits, in 255 bytes, with spaces, dots or dashes between"
        )
    return name


Listed = Annotated[list[T], BeforeValidator(_split)]
"""A list that may be typed with commas, or given by repeating its field."""

Files = Annotated[list[Source], BeforeValidator(as_sources)]

NewName = Annotated[str, AfterValidator(new_name)]


class Options(BaseModel):
    """What a caller may choose. Each field's docstring is its help."""

    model_config = ConfigDict(
        use_attribute_docstrings=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def files(self) -> list[Source]:
        values = (value if isinstance(value, list) else [value] for _, value in self)
        return [item for value in values for item in value if isinstance(item, Source)]

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Options from what a person typed, or an error that says what would be right."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise _explained(cls, error.errors()[0]) from None


def _explained(options: type[Options], problem: Mapping[str, Any]) -> InvalidOption:
    cause = str(problem["msg"]).removeprefix("Value error, ")
    if not problem["loc"]:
        return InvalidOption(cause)
    name, known = str(problem["loc"][0]), fields(options)
    if name not in known:
        return InvalidOption(
            f"There is no option `{name}`. The options are: {', '.join(known)}.", name
        )
    if problem["type"] == "missing":
        return InvalidOption(f"`{name}` is missing. {known[name].help}", name)
    fix = f"use {known[name].allowed}" if known[name].allowed else cause[0].lower() + cause[1:]
    whole = " (a whole number)" if problem["type"].startswith("int_") else ""
    return InvalidOption(f"`{name}` cannot be {str(problem['input'])[:80]!r}: {fix}{whole}.", name)
