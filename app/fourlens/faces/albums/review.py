"""What a person does with a finished album: name its groups, merge them, and take faces out."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fourlens.errors import Conflict, InvalidOption, UnusableExamples
from fourlens.faces.albums import edits, finished
from fourlens.faces.albums.finished import FinishedAlbum
from fourlens.faces.galleries import editing, enrolment, intake
from fourlens.faces.galleries.intake import Intake
from fourlens.faces.galleries.storage import USUAL_GALLERY
from fourlens.faces.methods import Method
from fourlens.faces.options import DetectOptions
from fourlens.faces.reports import AlbumPerson, Enrolment

# Each is cut from its photo again while someone waits, and more would hardly move a person's mean.
_MOST_ENROLLED = 24


def enrol_group(
    job_id: str, group: int, person: str, gallery: str | None = None, move: bool = True
) -> Enrolment:
    """Enrol a group as one person. The album shows the name, unless the gallery is not its own."""
    with _editing(job_id) as album:
        members = album.person(group)
        gallery = gallery or album.edits.gallery or USUAL_GALLERY
        album.edits.gallery = album.edits.gallery or gallery
        is_own = gallery == album.edits.gallery
        has_other_name = is_own and members.name not in (None, person)
        if has_other_name and not move:
            raise Conflict(f"This group is {members.name} by now.", "move")
        report, digests = _enrol(album, members.faces, person, gallery, move)
        if has_other_name:  # what stays enrolled under the old name must not outvote the new
            album.edits.unite(members.faces, group)
            album.edits.enrolled[group] = digests
        elif is_own:
            album.edits.enrolled.setdefault(group, []).extend(digests)
        return report


def merge_groups(job_id: str, group: int, into: int, move: bool = True) -> None:
    """Join a group without a name to another. If that one has a name, it is enrolled under it."""
    with _editing(job_id) as album:
        leaving, staying = album.person(group), album.person(into)
        if leaving.name:
            raise Conflict(f"This group is {leaving.name}. To merge that person, rename them.")
        if leaving is staying:
            raise InvalidOption("`into` is the same group. Choose another.", "into")
        if staying.name and album.edits.gallery:
            with suppress(UnusableExamples):  # faces too poor to enrol can still be that person's
                _, digests = _enrol(album, leaving.faces, staying.name, album.edits.gallery, move)
                album.edits.enrolled.setdefault(staying.group, []).extend(digests)
        album.edits.unite(leaving.faces, staying.group)


def take_out(job_id: str, faces: Sequence[int]) -> AlbumPerson:
    """Make a new group of some faces. They leave the enrolled photos of whom they were taken for."""
    with _editing(job_id) as album:
        chosen = sorted(set(faces))
        gone = _erase_enrolled(album, chosen)
        for person in album.people:  # each keeps their number, whichever of their faces go
            album.edits.unite(person.faces, person.group)
        return AlbumPerson(group=album.edits.split_off(chosen, gone), name=None, faces=chosen)


@contextmanager
def _editing(job_id: str) -> Iterator[FinishedAlbum]:
    job = finished.find(job_id)
    with edits.locked(job):
        album = FinishedAlbum.of(job)
        yield album
        edits.write(job, album.edits)


def _enrol(
    album: FinishedAlbum, faces: Sequence[int], person: str, gallery: str, move: bool
) -> tuple[Enrolment, list[str]]:
    """The report, and the digests of what the gallery now holds of these faces."""
    method = enrolment.method_of(gallery)
    spread = faces[:: math.ceil(len(faces) / _MOST_ENROLLED)]
    taken = _cut(album, spread, person, method)
    report = enrolment.add_by_hand(gallery, method, taken, enrolment.naming_mode(move))
    return report, [photo.digest for photo in taken.photos]


def _erase_enrolled(album: FinishedAlbum, faces: Sequence[int]) -> set[str]:
    """However they came into the gallery: from this album, an earlier one, or a folder."""
    names = {face: album.face(face).label for face in faces}
    if not (gallery := album.edits.gallery):
        return set()
    files = {(photo.label, photo.name) for photo in album.enrolled.values()}
    gone = {}
    for face, name in names.items():
        if name and (name, album.photos[album.face(face).number].path.name) in files:
            method = enrolment.method_of(gallery)
            with suppress(UnusableExamples):  # then it cannot have been enrolled
                taken = _cut(album, [face], name, method)
                intake.recognise_enrolled(gallery, method, taken)
                digest = taken.photos[0].digest
                if (photo := album.enrolled.get(digest)) and photo.label == name:
                    gone[digest] = photo.id
    for photo_id in gone.values():
        editing.erase(gallery, photo=photo_id)
    return set(gone)


def _cut(album: FinishedAlbum, faces: Sequence[int], person: str, method: Method) -> Intake:
    found = [album.found.faces[face] for face in faces]
    boxes = (face.box for face in found)
    centres = [value for x, y, w, h in boxes for value in (x + w / 2, y + h / 2)]
    were_crops = album.job.model is not None and method.options.cropped
    search = {k: v for k, v in album.job.options.items() if k in DetectOptions.model_fields}
    return intake.take_in(
        {person: [album.photos[face.number] for face in found]},
        method,
        DetectOptions.parse(search),
        () if were_crops else centres,
    )
