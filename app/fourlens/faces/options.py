"""What a caller may choose."""

from typing import Annotated, Literal

from pydantic import Field

from fourlens.core.network_options import NetworkOptions
from fourlens.core.options import Files, Listed, NewName, Options
from fourlens.io.labels import Label
from fourlens.io.sources import Source

Side = Annotated[int, Field(ge=8, le=128)]


USUAL_CONFIDENCE, USUAL_MIN_FACE, USUAL_STRANGER_RATE = 0.65, 24, 0.01


class DetectOptions(Options):
    face_confidence: float = Field(USUAL_CONFIDENCE, ge=0.05, le=1)
    """How sure it must be that something is a face. This has no bearing on whose face it is."""
    min_face: int = Field(USUAL_MIN_FACE, ge=12, le=10_000)
    """The smallest face to find, in pixels. Twice as much takes about a quarter of the search."""


class _Matching(DetectOptions):
    stranger_rate: float = Field(USUAL_STRANGER_RATE, ge=0.0001, le=0.5)
    """The most that strangers may be given a name; for a relative, three times this. Lowering it leaves
    more known people unnamed."""


class IdentifyOptions(_Matching):
    model: str
    """The gallery of people to look among."""


class AlbumOptions(_Matching):
    model: str | None = None
    """The gallery of people to name. Without one, all faces are grouped."""


class VerifyOptions(_Matching):
    method: Literal["features", "deep"] | None = None
    """By default `deep` once its network has been downloaded, and else `features`."""
    first_face: int | None = Field(None, ge=1)
    """Which face of the first photo, counting from 1 on the left. By default, the prominent one."""
    second_face: int | None = Field(None, ge=1)
    """The same for the second photo."""


class MethodOptions(Options):
    """What a gallery is made with, and keeps."""

    method: Literal["features", "deep", "textbook"] | None = None
    """`features` is the starter's own network. `deep` is dlib's, which is stronger, and the default once
    it has been downloaded. `textbook` is Fisherfaces, which never says "unknown"."""
    cropped: bool = False
    """Each picture is already a face, so none is looked for."""
    base: str = "starter"
    """The networks to build on; see `faces pretrain`."""
    side: Side = 64
    """For textbook: the side of the grey square. The classic sizes are 40, 64 and 96."""
    eigenvectors: int | None = Field(None, ge=1)
    """For textbook: how many to keep. By default all, which is one fewer than the people."""
    neighbours: int = Field(1, ge=1, le=25)
    """For textbook: the k of k nearest neighbours."""
    ridge: float = Field(10, ge=0.001, le=10_000)
    """For textbook: what is added to the within-class scatter, in mean pixel variances."""


class _Learning(DetectOptions, MethodOptions):
    pass


class TrainOptions(_Learning):
    name: NewName
    """The gallery to add to. It is made if need be, and else keeps the options that are not given."""
    replace: bool = False
    """Erase the photos that earlier folders brought, and undo renames. Those that `enrol` added stay."""


class EvaluateOptions(_Learning):
    train_share: float = Field(0.7, ge=0.05, le=0.95)
    """The share of each person's photos to enrol. The rest are tested."""
    sides: Listed[Side] = Field([40, 64, 96], max_length=6)
    """For textbook: the image sizes to compare."""


class EnrolOptions(DetectOptions):
    name: NewName
    """The gallery to add to. It is made if need be."""
    person: Label | None = None
    """Who is in the photos. Without it, each photo's folder says."""
    at: Listed[float] = Field([], max_length=2000)
    """For each photo in turn, the x,y of the face to take. By default, the prominent one."""
    move: bool = True
    """Whether `person` may take a photo that is enrolled as someone else. If not, it is refused."""


class PretrainOptions(NetworkOptions):
    name: NewName
    """The name to save it under, for `base`."""
    parts: Listed[Literal["detector", "embedder", "calibration"]] = []
    """What to learn; the rest comes from `base`. By default all that the files allow."""
    base: str = "starter"
    """Where the parts that are not learned come from."""
    fine_tune: bool = False
    """Train the networks of `base` further, instead of new ones."""
    families: Files = []
    """More people, as FAMILY/PERSON/photos. The thresholds then allow for relatives."""
    scenes: Files = []
    """Everyday photos, as a folder or zip. They teach the detector, and who is not who."""
    boxes: Source | None = None
    """A JSON file that marks every face of the `scenes`."""
    backgrounds: Files = []
    """Photos without people, as a folder or zip, in which the detector learns to find nobody."""
