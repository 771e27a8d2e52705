"""What the faces pipeline offers to web, CLI and Python callers."""

import numpy as np

from fourlens.core.operation import TABLE, Operation, Output, Plain
from fourlens.core.pipeline import Pipeline
from fourlens.core.reports import Saved
from fourlens.errors import InvalidOption
from fourlens.faces import evaluation, methods, pretraining
from fourlens.faces.albums import finished
from fourlens.faces.albums.grouping import Album, make_album
from fourlens.faces.algorithms import nearest_neighbours
from fourlens.faces.chips import Chip
from fourlens.faces.galleries import enrolment, intake, storage
from fourlens.faces.galleries.storage import Gallery
from fourlens.faces.identification import Faces, name_faces
from fourlens.faces.model import Base, is_base
from fourlens.faces.options import (
    USUAL_STRANGER_RATE,
    AlbumOptions,
    DetectOptions,
    EnrolOptions,
    EvaluateOptions,
    IdentifyOptions,
    MethodOptions,
    PretrainOptions,
    TrainOptions,
    VerifyOptions,
)
from fourlens.faces.reports import (
    AlbumReport,
    Enrolment,
    FacesReport,
    Judgement,
    NamesReport,
    Verification,
)
from fourlens.faces.verification import Pair
from fourlens.io.encoding import encode_jpeg, encode_png
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.sources import FileLike, FilesLike, Source, as_sources
from fourlens.numeric.arrays import Floats
from fourlens.store import models


def detect(file: FileLike, options: DetectOptions | None = None) -> Faces:
    """Find the faces in a photo."""
    options = options or DetectOptions()
    detector = Base.named(models.STARTER).detector
    picture, seen = detector.find(Source.of(file), options.face_confidence, options.min_face)
    width, height = picture.size
    return Faces(
        FacesReport(width=width, height=height, faces=[face.describe() for face in seen]), picture
    )


def identify(file: FileLike, options: IdentifyOptions) -> Faces:
    """Say who is in a photo, or that they are unknown."""
    gallery = storage.current(options.model)
    picture, seen = gallery.method.sight(Source.of(file), options)
    vectors = gallery.method.describe([face.chip for face in seen])
    faces = name_faces(gallery, seen, vectors, options.stranger_rate)
    return Faces(NamesReport(width=picture.size[0], height=picture.size[1], faces=faces), picture)


def verify(files: FilesLike, options: VerifyOptions | None = None) -> Plain[Verification]:
    """Say whether two photos show the same person."""
    return Plain(Pair.look_at(as_sources(files), options or VerifyOptions()).compare())


def album(files: FilesLike, options: AlbumOptions | IdentifyOptions | None = None) -> Album:
    """List who is in which photo of a folder, and group the unknown faces by person."""
    chosen = AlbumOptions(**dict(options or {}))
    gallery = (
        storage.current(chosen.model) if chosen.model else Gallery(methods.choose_embedding(None))
    )
    return make_album(gallery, list(gather(files)), chosen)


def train(files: FilesLike, options: TrainOptions) -> Plain[Enrolment]:
    """Make a gallery from a folder of photos for each person, or add them to one."""
    storage.mend(options.name)
    own = None if options.replace else storage.find_method(options.name)
    given = {
        name: value
        for name, value in options
        if name in options.model_fields_set and value is not None
    }
    wanted = MethodOptions(
        **{
            name: given.get(name, getattr(own.options if own else options, name))
            for name in MethodOptions.model_fields
        }
    )
    method = (
        own if own and own.options == wanted and "base" not in given else methods.choose(wanted)
    )
    taken = intake.take_in(group_by_label(files), method, options)
    refit = method is not own or method.fitted_on_people
    return Plain(
        enrolment.add(options.name, method, taken, "replace" if options.replace else "add", refit)
    )


def enrol(files: FilesLike, options: EnrolOptions) -> Plain[Enrolment]:
    """Add photos of one person, or a folder for each of several, to a gallery."""
    method = enrolment.method_of(options.name)
    people = {options.person: list(gather(files))} if options.person else group_by_label(files)
    taken = intake.take_in(people, method, options, options.at)
    mode = enrolment.naming_mode(options.move) if options.person else "add"
    return Plain(enrolment.add_by_hand(options.name, method, taken, mode))


def evaluate(files: FilesLike, options: EvaluateOptions | None = None) -> evaluation.Evaluation:
    """Enrol some of each person's photos, and test on the rest."""
    options = options or EvaluateOptions()
    method = methods.choose(options)
    return evaluation.evaluate(
        method, intake.take_in(group_by_label(files), method, options), options
    )


def pretrain(files: FilesLike, options: PretrainOptions) -> Plain[Saved]:
    """Train the networks that find faces and tell them apart, in TensorFlow, on many people."""
    if options.name in storage.names():
        raise InvalidOption(f"{options.name} is a gallery. Choose another `name`.", "name")
    return Plain(Saved.of(pretraining.pretrain(as_sources(files), options)))


def warm_up() -> None:
    vectors = _try(Gallery(methods.choose_embedding(None)))
    nearest_neighbours.vote(vectors[0], vectors, np.zeros(1, int), 1, 1)


def try_out(model: models.Model) -> None:
    """Raises unless the model answers."""
    if is_base(model):
        _try(Gallery(methods.Features(MethodOptions(), Base(model))))
    elif methods.load(model).is_installed():
        _try(storage.current(model.reference))


def _try(gallery: Gallery) -> Floats:
    blank = np.zeros((64, 64, 3), np.uint8)
    gallery.method.sight(Source("blank.png", encode_png(blank)), DetectOptions())
    vectors = gallery.method.describe([Chip.centred(blank, cropped=True)])
    if gallery.matcher:
        gallery.matcher.match(vectors[0], USUAL_STRANGER_RATE)
    return vectors


_PEOPLE = "A folder of photos for each person, named after them; or a zip of those."
_ANNOTATED = {
    "annotated": Output(
        ".jpg", "The photo with its faces marked.", lambda found: encode_jpeg(found.annotated())
    )
}

DETECT = Operation(
    "faces/detect",
    detect,
    DetectOptions,
    FacesReport,
    "file",
    "A photo.",
    _ANNOTATED,
    scope="predict",
    always_job=False,
)
IDENTIFY = Operation(
    "faces/identify",
    identify,
    IdentifyOptions,
    NamesReport,
    "file",
    "A photo.",
    _ANNOTATED,
    scope="predict",
    always_job=False,
)
VERIFY = Operation(
    "faces/verify",
    verify,
    VerifyOptions,
    Verification,
    "files",
    "Two photos.",
    scope="predict",
    always_job=False,
)
ALBUM = Operation(
    finished.OPERATION,
    album,
    AlbumOptions,
    AlbumReport,
    "folder",
    "Photos: files, a folder or a zip.",
    {
        "csv": TABLE,
        "xmp": Output(
            ".zip", "An XMP sidecar with the faces of each photo.", write=Album.write_sidecar_zip
        ),
        "groups": Output(
            ".jpg", "The groups of unknown faces.", lambda found: encode_jpeg(found.groups())
        ),
    },
    scope="predict",
    always_job=True,
)
TRAIN = Operation(
    "faces/train",
    train,
    TrainOptions,
    Enrolment,
    "folder",
    _PEOPLE,
    scope="full",
    always_job=True,
    teaches=True,
)
ENROL = Operation(
    "faces/enrol",
    enrol,
    EnrolOptions,
    Enrolment,
    "folder",
    "Photos of `person`, or a folder for each person.",
    scope="full",
    always_job=False,
    teaches=True,
)
EVALUATE = Operation(
    "faces/evaluate",
    evaluate,
    EvaluateOptions,
    Judgement,
    "folder",
    _PEOPLE,
    {
        "chart": Output(
            ".svg",
            "Names against false accepts; for textbook, accuracy by eigenvectors.",
            evaluation.Evaluation.chart,
        ),
        "ranks": Output(".svg", "Accuracy by rank.", evaluation.Evaluation.ranks),
        "confusions": Output(
            ".png",
            "Each mistake beside the photo that it matched.",
            lambda result: encode_png(result.confusions()),
        ),
        "fisherfaces": Output(
            ".png", "The textbook's eigenvectors.", lambda result: encode_png(result.fisherfaces())
        ),
    },
    scope="full",
    always_job=True,
)
PRETRAIN = Operation(
    "faces/pretrain",
    pretrain,
    PretrainOptions,
    Saved,
    "folder",
    _PEOPLE,
    scope="full",
    always_job=True,
    teaches=True,
)
PIPELINE = Pipeline(
    (DETECT, IDENTIFY, VERIFY, ALBUM, TRAIN, ENROL, EVALUATE, PRETRAIN),
    storage.GalleryRecords("faces"),
    warm_up,
    try_out,
)
