"""A folder of photos, with its known faces named and the others grouped by person."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fourlens.errors import InvalidOption, TooLarge, UnreadableFile
from fourlens.faces.albums import sidecars
from fourlens.faces.algorithms import average_linkage
from fourlens.faces.galleries.storage import Gallery
from fourlens.faces.identification import name_faces
from fourlens.faces.matching import EmbeddingMatcher
from fourlens.faces.methods import Embedding
from fourlens.faces.model import Calibration
from fourlens.faces.options import AlbumOptions
from fourlens.faces.reports import NO_MATCH, AlbumFace, AlbumReport, Unread
from fourlens.io.drawing import contact_sheet
from fourlens.io.encoding import encode_jpeg
from fourlens.io.folders import is_photo_sidecar
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats, Integers, Pixels
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map

_THUMBNAIL_SIDE, _THUMBNAIL_FACE = 64, 48
_SETTLED_FACES = 3
_SHOWN_GROUPS, _SHOWN_FACES = 40, 6


class _Found(NamedTuple):
    face: AlbumFace
    embedding: Floats
    thumbnail: bytes
    """As JPEG, so that a large album fits in memory."""


@dataclass(frozen=True)
class Album:
    report: AlbumReport
    photos: Sequence[Source]
    thumbnails: Sequence[bytes]
    """One for each face."""

    def groups(self) -> Pixels:
        """The first few faces of each of the largest groups."""
        numbers = range(1, min(self.report.groups, _SHOWN_GROUPS) + 1)
        rows = []
        for number in numbers:
            own = [
                t
                for t, face in zip(self.thumbnails, self.report.faces, strict=True)
                if face.group == number
            ]
            rows.append(
                np.hstack([read_picture(Source("", one)).pixels for one in own[:_SHOWN_FACES]])
            )
        return contact_sheet(rows, [f"group {number}" for number in numbers], columns=2)

    def write_sidecar_zip(self, path: Path) -> None:
        sidecars.write_zip(self.report, self.photos, path)

    def write_sidecars(self) -> tuple[list[Path], list[str]]:
        """Put an XMP sidecar with its faces beside each photo on disk.

        Returns those that changed, and why others could not.
        """
        return sidecars.write_beside(self.report, self.photos)


def group_faces(
    embeddings: Floats, photos: Integers, calibration: Calibration, stranger_rate: float
) -> Integers:
    """Each face's group, from 1 for the largest. No two faces of one of the `photos` share a group.

    A poor photo is too unlike each of its person's others to be linked, but not unlike their mean.
    So the large groups then take in the faces that they would name, as a gallery's people do.
    """
    threshold = calibration.impostors.linkage_threshold(stranger_rate, len(embeddings))
    groups = average_linkage.cluster(
        embeddings, calibration.cohort.offsets(embeddings), photos, threshold
    )
    is_settled = np.bincount(groups)[groups] >= _SETTLED_FACES
    if not is_settled.any():
        return groups
    matcher = EmbeddingMatcher(
        embeddings[is_settled], groups[is_settled].astype(str).tolist(), calibration
    )
    taken = set(zip(groups.tolist(), photos.tolist(), strict=True))
    for stray in np.flatnonzero(~is_settled):
        match = matcher.match(embeddings[stray], stranger_rate)
        place = int(matcher.names[match.best]), int(photos[stray])
        if match.named and place not in taken:
            groups[stray] = place[0]
            taken.add(place)
    return average_linkage.number_by_size(groups)


def make_album(gallery: Gallery, photos: Sequence[Source], options: AlbumOptions) -> Album:
    if not isinstance(method := gallery.method, Embedding):
        raise InvalidOption(
            "An album needs a gallery that can say unknown, which textbook cannot.", "model"
        )
    cohort = method.calibration.cohort

    def look(number: int) -> list[_Found] | Unread:
        name = photos[number].name
        try:
            seen = method.sight(photos[number], options)[1]
        except (UnreadableFile, TooLarge) as error:
            return Unread(file=name, error=str(error))
        vectors = method.describe([face.chip for face in seen])
        return [
            _Found(
                AlbumFace(**dict(face), file=name, number=number),
                vector[: len(cohort.mean)].copy(),
                encode_jpeg(sighting.chip.view(_THUMBNAIL_SIDE, _THUMBNAIL_FACE)),
            )
            for face, vector, sighting in zip(
                name_faces(gallery, seen, vectors, options.stranger_rate),
                vectors,
                seen,
                strict=True,
            )
        ]

    numbers = [number for number, file in enumerate(photos) if not is_photo_sidecar(file)]
    results = list(track(parallel_map(look, numbers), "Photos", len(numbers)))
    found = [one for result in results if isinstance(result, list) for one in result]
    if unknown := [one for one in found if one.face.reason == NO_MATCH]:
        embeddings = np.stack([one.embedding for one in unknown])
        numbers_of_photos = np.array([one.face.number for one in unknown])
        groups = group_faces(
            embeddings, numbers_of_photos, method.calibration, options.stranger_rate
        )
        for one, group in zip(unknown, groups.tolist(), strict=True):
            one.face.group = group
    report = AlbumReport(
        photos=len(numbers),
        groups=max((one.face.group or 0 for one in found), default=0),
        faces=[one.face for one in found],
        without_faces=[
            photos[n].name for n, result in zip(numbers, results, strict=True) if result == []
        ],
        unread=[result for result in results if isinstance(result, Unread)],
    )
    return Album(report, photos, [one.thumbnail for one in found])
