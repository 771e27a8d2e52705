"""What a caller gets, and the labels of a kept scene, which a caller also sends."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field

from fourlens.core.reports import Report
from fourlens.core.scores import Agreement
from fourlens.io.labels import tidy_label
from fourlens.landcover.legend import HEX_COLOUR
from fourlens.landcover.options import LONGEST_SIDE, Share

LONGEST_NAME = 200  # of a class

Coordinate = Annotated[float, Field(ge=-float(LONGEST_SIDE), le=float(LONGEST_SIDE))]


class BandChoice(Report):
    """Which bands a model was trained on."""

    names: list[str] | None
    """Where every band had a name of its own."""
    numbers: list[int]
    offered: int
    knows_downloads: bool = False
    """False in release 0.1.0, which took the files of some downloads as they were listed."""


class LabelCounts(Report):
    used: dict[str, int]
    """Labelled pixels of each class, before any thinning."""
    on_nodata: int
    """Pixels dropped because the ground was not observed there."""
    off_scene: int
    """Points and polygons dropped because they lie off the scene."""
    without_class: int
    """Points and polygons dropped because their class field is empty."""


class Area(Report):
    pixels: int
    area_km2: float | None
    """Null where the scene has no coordinate system."""

    @classmethod
    def of(cls, pixels: float, km2: float, is_measured: bool) -> Self:
        """To the nearest square metre."""
        return cls(pixels=round(pixels), area_km2=round(km2, 6) if is_measured else None)


class ClassArea(Area):
    label: str
    code: int
    """Its value in the GeoTIFF."""
    colour: str
    prior: float
    share: float
    """Of the observed pixels."""


class MapReport(Report):
    method: str
    context: bool = False
    """Whether a second step looked at each pixel's neighbourhood."""
    width: int
    height: int
    crs: str | None
    bands: list[str]
    classes: list[ClassArea]
    unobserved: Area
    """Nodata, fill, cloud and shadow."""
    rejected: Area
    unlike_share: float
    """Of the observed pixels, those unlike every class: unmasked cloud, or a class with no labels."""
    nodata_code: int
    rejected_code: int
    labels: LabelCounts | None
    notes: list[str]

    def rows(self) -> list[dict[str, Any]]:
        seen = {"unobserved_km2": self.unobserved.area_km2, "unlike_share": self.unlike_share}
        columns = ("label", "code", "pixels", "area_km2", "share")
        return [{name: getattr(one, name) for name in columns} | seen for one in self.classes]


Basis: TypeAlias = Literal[
    "cross-validation",
    "separate labels",
    "labels without the overlap",
    "training labels",
    "labels of unknown independence",
]


class Separability(Report):
    labels: tuple[str, str]
    jeffries_matusita: float
    """From 0 to 2. Below about 1.7 the two classes are easily confused."""


class Doubt(Report):
    origin: str
    x: int
    y: int
    label: str
    looks_like: str
    probability: float


class Judgement(Agreement):
    basis: Basis
    """Scores on training labels flatter a map, and those of unknown independence may."""
    context: bool = False
    """Whether the map has the second step, which is then judged too."""
    counts: LabelCounts
    separability: list[Separability]
    doubtful: list[Doubt]
    """Points and polygons that look like another class, surest first."""
    notes: list[str]


class ClassChange(Report):
    label: str
    gained: Area
    lost: Area
    kept: Area
    unobserved: Area
    """This class on one date, and not seen on the other."""


class ChangeReport(Report):
    label: str | None = None
    """The class whose change the pictures show."""
    classes: list[ClassChange]
    unobserved: Area
    """Not seen, or rejected, on at least one date."""
    notes: list[str]


class Stratum(Area):
    label: str
    share: float
    """Of the map's observed area."""
    points: int


class SampleReport(Report):
    draw: str
    """Names the map and the options, so that the sample can be checked."""
    points: int
    strata: list[Stratum]


class Interval(Report):
    estimate: float
    margin: float
    """1.96 standard errors: the ± of Olofsson et al. It is too small for a rare class."""
    low: float
    high: float
    """The ends of a 95% interval, which holds for a rare class too."""


class ClassEstimate(Report):
    label: str
    mapped: Area
    """As counted on the map, with its errors."""
    share: Interval
    """Of the map's observed area."""
    area_km2: Interval | None
    users_accuracy: Interval | None
    """Of what the map gives this class, the share that is it."""
    producers_accuracy: Interval | None
    """Of what is this class, the share that the map gives it."""


class AreaReport(Report):
    points: int
    accuracy: Interval
    classes: list[ClassEstimate]
    counts: list[list[int]]
    """Points, with a row for each class on the map and a column for each on the ground."""
    shares: list[list[float]]
    """The same, as shares of the area."""
    notes: list[str]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "label": one.label,
                "mapped_pixels": one.mapped.pixels,
                "mapped_km2": one.mapped.area_km2,
            }
            | {
                name if part == "estimate" else f"{name}_{part}": number
                for name, interval in (*one, ("overall_accuracy", self.accuracy))
                if isinstance(interval, Interval)
                for part, number in interval
            }
            for one in self.classes
        ]


class Reach(Report):
    reach: int
    river: int
    """Reaches that are connected have one number."""
    length: float
    width: float
    """Its mean."""
    narrowest: float
    widest: float
    """The 5th and 95th percentiles of its width."""


class RiverReport(Report):
    label: str
    unit: Literal["m", "pixels"]
    """Of all lengths and widths: pixels where the map has no coordinate system."""
    length: float
    rivers: int
    reaches: list[Reach]
    """Each runs between two tips or confluences. The longest is first."""


def _tidy_class_name(text: str) -> str:
    """Tidying can lengthen a name, and what is stored must be read again."""
    if not (name := tidy_label(text)[:LONGEST_NAME].strip()):
        raise ValueError("give the class a name")
    return name


ClassName = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(_tidy_class_name)]
Colour = Annotated[str, Field(pattern=HEX_COLOUR), AfterValidator(str.lower)]
Ring = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=3)]


class Shape(Report):
    label: ClassName
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1)
    """In pixels: one for a point, or three and more around a polygon."""
    holes: list[Ring] = Field([], exclude_if=lambda holes: not holes)
    """In a polygon."""


class Labels(Report):
    classes: list[ClassName] = []
    shapes: list[Shape] = []


class KeptLabels(Labels):
    colours: list[Colour] = []
    """In the order of `classes`. A class that has none is given one."""
    priors: dict[ClassName, Share] = {}
    """Those that a person set. The others are estimated."""


class LabelChange(Report):
    """Its parts act in this order. To send it again does no harm."""

    rename: dict[ClassName, ClassName] = {}
    """From old names to new ones. A class that takes the name of another is merged into it."""
    remove: Labels = Labels()
    """Shapes as they were added, and classes. A class stays while it has shapes."""
    add: Labels = Labels()
    """Shapes that are there already are left out."""
    colours: dict[ClassName, Colour] = {}
    priors: dict[ClassName, Share] | None = None
    """In place of all that were set."""
    order: list[ClassName] = []
    """Classes to put first. Their order gives them their codes."""


class ImportedLabels(Report):
    added: KeptLabels
    """The classes and shapes that the scene did not have."""
    notes: list[str]


class UsedPriors(Report):
    priors: dict[str, float]
    """Of each class that has labels, whether set or estimated."""


class Answer(Report):
    label: ClassName | None
    """What the point is on the ground. Null takes that back."""


class KeptSampleReport(Report):
    classes: list[str]
    pixels: list[tuple[int, int]]
    """Each point's column and row, in the order in which to label them."""
    answers: list[str | None]


class SceneReport(Report):
    id: str
    name: str
    width: int
    height: int
    bands: list[str]
    shown_bands: list[int]
    """Those that best stand for red, green and blue, from 1."""
    notes: list[str]
    context: Literal["off"] | None = "off"
    """What `context` is by default. A scene that release 0.1.0 kept maps as it did then."""
