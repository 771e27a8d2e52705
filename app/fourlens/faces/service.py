"""What the faces pipeline offers to web, CLI and Python callers."""

from dataclasses import dataclass

import cv2
import numpy as np

from fourlens.arrays import Array, Pixels
from fourlens.errors import UnusableExamples
from fourlens.faces import cascade, fisherfaces, lda, neighbours
from fourlens.faces.options import DetectOptions, IdentifyOptions, TrainOptions
from fourlens.imaging.encoding import jpeg
from fourlens.imaging.folders import by_label
from fourlens.imaging.pictures import read_picture
from fourlens.operations import Operation, Output
from fourlens.options import Report
from fourlens.progress import track
from fourlens.scores import Candidate, ranked
from fourlens.sources import FileLike, FilesLike, Source
from fourlens.store import models


class Face(Report):
    box: list[int]
    label: str | None = None
    candidates: list[Candidate] = []


class FacesReport(Report):
    faces: list[Face]


@dataclass(frozen=True)
class Faces:
    report: FacesReport
    photo: Pixels

    def annotated(self) -> Pixels:
        marked = cv2.cvtColor(self.photo, cv2.COLOR_GRAY2RGB)
        for face in self.report.faces:
            cv2.rectangle(marked, face.box, (0, 200, 190), 2)
        return np.asarray(marked)


def detect(file: FileLike, options: DetectOptions | None = None) -> Faces:
    """Find the faces in a photo."""
    photo = read_picture(Source.of(file), "L").pixels
    return Faces(FacesReport(faces=[Face(box=box) for box in _boxes(photo, False)]), photo)


def identify(file: FileLike, options: IdentifyOptions) -> Faces:
    """Say who is in a photo."""
    saved, arrays = models.load("faces", options.model, _loaded)
    photo, faces = read_picture(Source.of(file), "L").pixels, []
    for x, y, w, h in _boxes(photo, saved.options["cropped"]):
        vector = fisherfaces.vectors([photo[y : y + h, x : x + w]], saved.options["side"])[0]
        probe = lda.Projection(arrays["axes"], arrays["origin"])(vector)
        k = saved.options["neighbours"]
        scores, _ = neighbours.vote(probe, arrays["points"], arrays["people"], len(saved.labels), k)
        candidates = ranked(saved.labels, scores)
        faces.append(Face(box=[x, y, w, h], label=candidates[0].label, candidates=candidates))
    return Faces(FacesReport(faces=faces), photo)


def train(files: FilesLike, options: TrainOptions) -> models.Model:
    """Enrol people from a folder of photos for each."""
    groups = by_label(files)
    faces, people = [], []
    for person, sources in enumerate(track(groups.values(), "Reading")):
        for source in sources:
            photo = read_picture(source, "L").pixels
            for x, y, w, h in sorted(_boxes(photo, options.cropped), key=lambda box: box[2])[-1:]:
                faces.append(photo[y : y + h, x : x + w])
                people.append(person)
    if len(set(people)) < max(len(groups), 2):
        raise UnusableExamples(
            "Give at least two people, each with a photo that shows a face.", "file"
        )
    projection, points = lda.fit(
        fisherfaces.vectors(faces, options.side), np.array(people), options.ridge
    )
    manifest = models.Manifest(
        pipeline="faces", method=options.method, labels=list(groups), options=options.model_dump()
    )
    return models.save(
        options.name,
        manifest,
        {"arrays.npz": models.npz(**vars(projection), points=points, people=people)},
    )


def warm_up() -> None:
    neighbours.vote(np.zeros(1, "f"), np.zeros((1, 1), "f"), np.zeros(1, int), 1, 1)


def _loaded(model: models.Model) -> tuple[models.Saved, dict[str, Array]]:
    return model.report, model.arrays()


def _boxes(photo: Pixels, cropped: bool) -> list[list[int]]:
    return (
        [[0, 0, *photo.shape[::-1]]] if cropped else cascade.find_faces(photo).astype(int).tolist()
    )


_ANNOTATED = {
    "annotated": Output(
        ".jpg", "The photo with its faces marked.", lambda found: jpeg(found.annotated())
    )
}
DETECT = Operation(
    "faces/detect", detect, DetectOptions, FacesReport, "file", "A photo.", _ANNOTATED
)
IDENTIFY = Operation(
    "faces/identify", identify, IdentifyOptions, FacesReport, "file", "A photo.", _ANNOTATED
)
TRAIN = Operation(
    "faces/train",
    train,
    TrainOptions,
    models.Saved,
    "folder",
    "A folder of photos for each person.",
)
OPERATIONS = (IDENTIFY, DETECT, TRAIN)
