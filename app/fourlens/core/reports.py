"""What a caller gets."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from fourlens.store.models import Manifest, Model


class Report(BaseModel):
    """An answer, as it is sent in JSON."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)

    def rows(self) -> list[dict[str, Any]]:
        """The answer as rows of a spreadsheet."""
        return [
            {name: value for name, value in self if not isinstance(value, list | dict | Report)}
        ]


class Saved(Manifest, Report):
    """A version of a model."""

    name: str
    version: int

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(**dict(model.manifest), name=model.name, version=model.version)
