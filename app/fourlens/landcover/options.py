"""What a caller may choose."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator, model_validator

from fourlens.core.options import Files, Listed, NewName, Options
from fourlens.errors import InvalidOption
from fourlens.io.sources import Source
from fourlens.store import models

LONGEST_SIDE = 10**7
"""In pixels: beyond any scene's, and still exact in float32."""
_LONGEST_PRIORS = 5000  # characters; the pattern that reads them is slow on long text


def _parse_shares(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    if len(text) > _LONGEST_PRIORS:
        raise ValueError("it is too long")
    pair = r"\s*(.+?)\s*:\s*([^:,]+)(?:,|$)"  # a name may hold commas
    if re.sub(pair, "", text).strip():
        raise ValueError("write it as River:0.3,NonRiver:0.7")
    pairs = re.findall(pair, text)
    if len(dict(pairs)) < len(pairs):
        raise ValueError("give each class one share")
    return dict(pairs)


def _is_in_degrees(box: list[float]) -> bool:
    if len(box) != 4:
        return False
    west, south, east, north = box
    if -180 <= east < 0 < west <= 180 and west - east > 180:  # across the 180th meridian
        east += 360
    return -180 <= west < east <= 360 and -90 <= south < north <= 90


Share = Annotated[float, Field(ge=0, le=1)]
Priors = Annotated[
    dict[str, Share], BeforeValidator(_parse_shares), WithJsonSchema({"type": "string"})
]


class SceneOptions(Options):
    bands: Listed[str] = []
    """The bands to use, by number from 1 or by name, such as 2,3,4,8. All by default."""
    area: Source | None = None
    """Polygons to map, as GeoJSON, a GeoPackage or a zipped shapefile."""
    bbox: Listed[float] = []
    """A box to map, in degrees: west,south,east,north. It may cross the 180th meridian."""
    mask: Source | None = None
    """A raster that marks cloud and shadow."""
    mask_kind: Literal["scl", "qa_pixel", "nonzero"] | None = None
    """How to read the mask. By default its name decides, and else non-zero means hidden."""
    mask_clouds: bool = True
    """Use the cloud mask that comes with a scene, such as SCL or QA_PIXEL."""
    mask_fill: bool = True
    """Leave out a border of fill that no nodata value declares."""

    @field_validator("bbox")
    @classmethod
    def _is_a_box(cls, box: list[float]) -> list[float]:
        if box and not _is_in_degrees(box):
            raise ValueError("give west,south,east,north in degrees")
        return box

    @model_validator(mode="after")
    def _has_one_outline(self) -> Self:
        if self.area and self.bbox:
            raise ValueError("Give `area` or `bbox`, not both.")
        return self

    @model_validator(mode="after")
    def _has_the_mask_that_it_describes(self) -> Self:
        if self.mask_kind and not self.mask:
            raise ValueError("`mask_kind` says how to read `mask`. Give both, or neither.")
        return self


class LabelOptions(Options):
    labels: Files = []
    """Points or polygons of each class: CSV, GeoJSON, GeoPackage, shapefile or a label raster."""
    class_field: str | None = None
    """The field of the labels that holds the class, where that is not obvious; or `filename`."""
    coordinates: Literal["pixels", "map", "lonlat"] | None = None
    """What columns headed x and y hold. By default, whichever fits the scene."""


class _FittingOptions(SceneOptions, LabelOptions):
    method: Literal["robust", "textbook"] | None = None
    """`robust`, the default, copes with few points and uneven classes. `textbook` is one Gaussian
    a class."""
    priors: Priors = {}
    """Class shares, such as River:0.3,NonRiver:0.7. By default estimated, or equal for textbook."""
    context: Literal["on", "off"] | None = None
    """Whether a second step looks at each pixel's neighbourhood. By default it does where
    cross-validation says that it helps."""

    @model_validator(mode="after")
    def _leaves_the_bayes_rule_alone_where_asked(self) -> Self:
        if self.context == "on" and (self.priors or self.method == "textbook"):
            raise ValueError(
                "With `priors` or `method=textbook` the Bayes rule decides alone. Leave out "
                "`context=on`, or those."
            )
        return self


class _SeveralScenes(Options):
    separate: bool = False
    """The files are several scenes, such as dates, and not one scene's bands."""


class TrainOptions(_SeveralScenes, _FittingOptions):
    name: NewName
    """The name to save the model under."""
    labels: Files = Field(min_length=1)
    """Points or polygons of each class: CSV, GeoJSON, GeoPackage, shapefile or a label raster."""


class _ModelOptions(_FittingOptions):
    model: str | None = None
    """A saved model to use, with the method that it was trained with."""
    force: bool = False
    """Use the model even if the scene looks unlike those that it was trained on."""

    @model_validator(mode="after")
    def _asks_for_the_models_method(self) -> Self:
        if self.model and self.method:
            own = models.find("landcover", self.model).manifest.method
            if own != self.method:
                raise InvalidOption(
                    f"The model {self.model} is `{own}`, so `method` cannot be `{self.method}`. "
                    "Leave `method` out, or train a model with it.",
                    "method",
                )
        return self


class EvaluateOptions(_SeveralScenes, _ModelOptions):
    test_labels: Files = []
    """Separate labels to judge the map by. Without them, the labels are cross-validated."""

    @model_validator(mode="after")
    def _has_one_set_of_tests(self) -> Self:
        if self.model and self.labels and self.test_labels:
            raise ValueError("Judge a `model` by `labels` or by `test_labels`, not both.")
        return self


class ClassifyOptions(_ModelOptions):
    label: str | None = None
    """The class that `mask`, `sweep` and polygons show."""
    sweep: Listed[Share] = Field([0.3, 0.5, 0.7], min_length=1, max_length=6)
    """The priors of `label` to show side by side."""
    reject: Share | None = None
    """Leave pixels unclassified below this confidence, and those unlike every class."""
    smooth: int = Field(0, ge=0, le=15)
    """The radius of a majority filter, in pixels. It also erases small ponds."""

    @model_validator(mode="after")
    def _has_one_teacher(self) -> Self:
        if self.labels and self.model:
            raise ValueError("Give `labels` or a `model`, not both.")
        return self


class CompareOptions(Options):
    label: str | None = None
    """The class whose change the pictures show. By default, the first."""
    model: str | None = None
    """A saved model. The files are then two scenes, and it maps both."""
    force: bool = False
    """Use the model even if a scene looks unlike those that it was trained on."""


class SampleOptions(Options):
    size: int = Field(1000, ge=10, le=100_000)
    """About how many points to draw. Four times as many halve an interval."""
    fewest: int = Field(50, ge=2, le=10_000)
    """The points that even the rarest class of the map gets."""
    seed: int = Field(0, ge=0, le=2**32 - 1)
    """Another number draws another sample."""


class EstimateOptions(LabelOptions):
    labels: Files = Field(min_length=1)
    """The map's sample, with its `class` column filled in."""
    drawn_at_random: bool = False
    """Another program drew these points at random, from all of this map or from each of its classes."""


class RiverOptions(Options):
    label: str | None = None
    """The class of the rivers. By default, the one whose name says that it is water."""
    gap: int = Field(6, ge=0, le=200)
    """The widest bridge or dam that a river is joined across, in pixels."""
    shortest: int = Field(10, ge=0, le=10_000)
    """Side arms and separate pieces that are shorter, in pixels, are left out."""


class ViewOptions(Options):
    layer: Literal["scene", "map", "doubt"] = "scene"
    """The scene as a JPEG, or a PNG to lay over it: the map, or where the map is least sure."""
    window: Listed[Annotated[int, Field(ge=0, le=LONGEST_SIDE)]] = Field([], max_length=4)
    """x,y,width,height in pixels. All of the scene by default."""
    side: int = Field(1024, ge=1, le=2048)
    """The most pixels along the picture's long side."""
    bands: Listed[Annotated[int, Field(ge=1)]] = Field([], max_length=3)
    """Three bands to show as red, green and blue, from 1."""
    priors: Priors = {}
    """Class shares, such as water:0.3. By default, those that are kept with the scene."""


class ImportOptions(LabelOptions):
    labels: Files = Field(min_length=1)
    """Points or polygons of each class: CSV, GeoJSON, GeoPackage, shapefile or a label raster."""


class SampleExportOptions(Options):
    format: Literal["csv", "geotiff", "areas"] = "csv"
    """The points with their classes, the map that they were drawn from, or the estimate as CSV."""


class ExportOptions(Options):
    format: Literal["geojson", "csv"] = "geojson"
    """GeoJSON has the shapes, and CSV a row for each labelled pixel."""
