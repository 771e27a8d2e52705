"""What a caller may choose."""

from typing import Annotated, Literal

from pydantic import Field

from fourlens.options import Listed, NewName, Options

Side = Annotated[int, Field(ge=8, le=128)]


class DetectOptions(Options):
    pass


class IdentifyOptions(DetectOptions):
    model: str
    """The gallery of people to look among."""


class _Learning(Options):
    method: Literal["textbook"] = "textbook"
    """`textbook` is Fisherfaces: LDA on grey pixels."""
    cropped: bool = False
    """Each picture is already a face, so none is looked for."""
    side: Side = 64
    """For textbook: the side of the grey square. The classic sizes are 40, 64 and 96."""
    eigenvectors: int | None = Field(None, ge=1)
    """For textbook: how many to keep. By default all, which is one fewer than the people."""
    neighbours: int = Field(1, ge=1, le=25)
    """For textbook: the k of k nearest neighbours."""
    ridge: float = Field(10, ge=0.001, le=10_000)
    """For textbook: what is added to the within-class scatter, in mean pixel variances."""


class TrainOptions(_Learning):
    name: NewName
    """The name to save the gallery under."""


class EvaluateOptions(_Learning):
    train_share: float = Field(0.7, ge=0.05, le=0.95)
    """The share of each person's photos to train on. The rest are tested."""
    sides: Listed[Side] = Field([40, 64, 96], max_length=6)
    """For textbook: the image sizes to compare."""
