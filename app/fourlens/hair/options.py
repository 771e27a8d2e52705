"""What a caller may choose."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fourlens.core.network_options import NetworkOptions
from fourlens.core.options import Files, Listed, NewName, Options
from fourlens.hair.palette import to_rgb
from fourlens.meanshift.options import (
    Bandwidth,
    Convergence,
    Grouping,
    Radius,
    ShiftOptions,
    SpatialWeight,
)

_NUMBER = r"-?\d+(?:\.\d+)?"


def _in_pairs(numbers: list[float]) -> list[float]:
    if len(numbers) % 2:
        raise ValueError("give x,y for each point, such as 120,45,130,60")
    return numbers


def parse_click(click: str) -> tuple[str, float, float]:
    """Its kind, `add` or `remove`, and its x and y."""
    match = re.fullmatch(rf"(add|remove):({_NUMBER}),({_NUMBER})", click)
    if not match:
        raise ValueError("write each click as add:x,y or remove:x,y, such as remove:120,45")
    return match[1], float(match[2]), float(match[3])


def _checked_click(click: str) -> str:
    parse_click(click)
    return click


def _split_clicks(value: Any) -> Any:
    """A click starts at its kind, whatever stands between it and the one before."""
    parts = value if isinstance(value, list | tuple) else [value]
    text = re.sub(r"\s*([:,])\s*", r"\1", " ".join(map(str, parts)))
    return [click for click in re.split(r"[\s;]+|,(?=[a-z])", text) if click]


def _as_code(colour: str) -> str:
    return "#" + bytes(to_rgb(colour)).hex()


Clicks = Annotated[
    list[Annotated[str, AfterValidator(_checked_click)]],
    Field(max_length=200),
    BeforeValidator(_split_clicks),
]
Colour = Annotated[str, AfterValidator(_as_code)]
Points = Annotated[Listed[float], Field(max_length=200), AfterValidator(_in_pairs)]


class EvaluateOptions(Options):
    method: Literal["network", "textbook"] = "network"
    """`textbook` is mean shift and a rule that needs a plain background."""
    quality: Literal["best", "fast"] = "best"
    """`fast` takes one look at the photo. `best` looks again, and closer at small heads."""
    model: str = "starter"
    """The network to use."""
    beard: bool = False
    """Count beards and moustaches as hair. The lips never are."""


class SegmentOptions(EvaluateOptions, ShiftOptions):
    clicks: Clicks = []
    """Corrections in the order they were made, such as `remove:120,45 add:130,60`."""
    add: Points = []
    """Points that are hair, as x,y,x,y. The region around each is added."""
    remove: Points = []
    """Points that are not hair. The region around each is removed."""
    head: int | None = Field(None, ge=1)
    """Keep only this head, counting from the left. All by default."""
    colour: Colour = Field("#a8442a", json_schema_extra={"format": "color"})
    """The new colour: #rrggbb, or a name such as red, auburn or ash-blonde."""
    strength: float = Field(1, ge=0, le=1)
    """How much of the new colour the hair takes. Less lets its own show through."""
    size: int = Field(50, ge=8, le=128)
    """For textbook: the side of the square that the photo is reduced to. The rest are its mean shift."""
    radius: Radius = 15
    bandwidth: Bandwidth = 15
    spatial_weight: SpatialWeight = 1.5
    convergence: Convergence = 5
    grouping: Grouping = 10
    iterations: int = Field(30, ge=1, le=100)
    """The most steps that a point takes."""


class TrainOptions(NetworkOptions):
    name: NewName
    """The name to save the model under."""
    base: str | None = None
    """A model to go on from, such as `starter`, in place of ImageNet's weights."""
    backgrounds: Files = []
    """Photos without people, as a folder or zip, to paste portraits on and to learn "no hair" from."""
