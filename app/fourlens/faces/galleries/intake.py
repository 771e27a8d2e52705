"""From labelled photos to the faces to enrol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from fourlens.errors import InvalidOption, TooLarge, UnreadableFile, UnusableExamples
from fourlens.faces import methods
from fourlens.faces.chips import Chip
from fourlens.faces.detector import Sighting, find_subject
from fourlens.faces.methods import Method
from fourlens.faces.options import DetectOptions, EnrolOptions, MethodOptions
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats
from fourlens.numeric.vectors import normalise
from fourlens.runtime.admission import need_time
from fourlens.runtime.deadline import checked
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.store import galleries
from fourlens.store.database import transaction
from fourlens.store.examples import Example

_SHOWN_REASONS = 3
_SECONDS_A_PHOTO = 0.02  # on one core, for a small portrait
_LOOK_SIZE = (24, 24)
# Two crops of one photo reach both this correlation of their pixels and this cosine of their embeddings.
_SAME_PIXELS, _SAME_FACE = 0.93, 0.9


@dataclass
class Intake:
    photos: list[Example] = field(default_factory=list)
    chips: list[Chip] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def choose_face(
    source: Source, method: Method, options: DetectOptions, at: complex | None = None
) -> Sighting:
    """The face that a photo is of, or the one `at` a point. It must be good enough to judge."""
    if at is None:
        picture, seen = method.sight(source, options)
    else:  # it is then no crop, whatever the gallery's other photos are
        picture, seen = method.base.detector.find(source, options.face_confidence, options.min_face)
    if not seen:
        raise no_face(source.name, options)
    if at is not None:
        face = min(seen, key=lambda face: abs(face.centre - at))
        if abs(face.centre - at) > max(face.box[2:]):
            raise UnusableExamples(f"{source.name} has no face at {at.real:g},{at.imag:g}.", "at")
    elif subject := find_subject(seen, picture.size):
        face = subject
    else:
        raise ask_which(source.name, len(seen), "at" if isinstance(options, EnrolOptions) else None)
    return judgeable(face, source.name)


def no_face(photo: str, options: DetectOptions) -> UnusableExamples:
    or_else = ", or `cropped` if it is all face" if isinstance(options, MethodOptions) else ""
    return UnusableExamples(f"{photo} shows no face. Use another photo{or_else}.", "file")


def ask_which(photo: str, faces: int, option: str | None) -> UnusableExamples:
    or_else = f", or say which with `{option}`" if option else ""
    return UnusableExamples(
        f"{photo} shows {faces} faces, and none stands out. Crop it{or_else}.", "file"
    )


def judgeable(face: Sighting, photo: str) -> Sighting:
    if not face.chip.cropped and face.flaw:
        raise UnusableExamples(f"The face in {photo} is {face.flaw}. Use a better photo.", "file")
    return face


def take_in(
    people: Mapping[str, Sequence[Source]],
    method: Method,
    options: DetectOptions,
    at: Sequence[float] = (),
) -> Intake:
    items = [(person, source) for person, sources in people.items() for source in sources]
    if at and len(at) != 2 * len(items):
        raise InvalidOption(f"`at` needs an x and a y for each of the {len(items)} photos.", "at")
    need_time(len(items) * _SECONDS_A_PHOTO, f"Enrolling {len(items)} photos")

    def read(number: int) -> tuple[Example, Chip] | str:
        person, source = items[number]
        point = complex(at[2 * number], at[2 * number + 1]) if at else None
        try:
            chip = choose_face(source, method, options, point).chip
        except (UnusableExamples, UnreadableFile, TooLarge) as error:
            return str(error)
        return Example(person, source.path.name, chip.encode()), chip

    intake, first_seen = Intake(), dict[str, int]()
    for number, result in enumerate(
        track(parallel_map(read, range(len(items))), "Photos", len(items))
    ):
        if isinstance(result, str):
            intake.skipped.append(result)
        elif (earlier := first_seen.setdefault(result[0].digest, number)) != number:
            intake.skipped.append(f"{items[number][1].name} is a copy of {items[earlier][1].name}.")
        else:
            intake.photos.append(result[0])
            intake.chips.append(result[1])
    if not intake.photos:
        raise UnusableExamples(
            " ".join(intake.skipped[:_SHOWN_REASONS]) or "There are no photos to enrol.", "file"
        )
    for person in sorted(people.keys() - {photo.label for photo in intake.photos}):
        intake.skipped.append(f"{person} was not enrolled: none of their photos could be used.")
    return intake


def recognise_enrolled(gallery: str, method: Method, intake: Intake) -> None:
    """Give a photo that is enrolled already its kept crop, though another detector cut that one."""
    with transaction() as db:
        enrolled = galleries.by_digest(db, gallery)
    by_file: dict[str, list[int]] = {}
    for digest in enrolled.keys() - {photo.digest for photo in intake.photos}:
        by_file.setdefault(enrolled[digest].name, []).append(enrolled[digest].id or 0)

    features = methods.choose_embedding(methods.Features.name)

    def look(chip: Chip) -> Floats:
        grey = method.base.detector.align(chip).grey(_LOOK_SIZE).ravel().astype(np.float32)
        return normalise(grey - grey.mean())

    @cache
    def kept(number: int) -> list[tuple[bytes, Floats]]:
        with transaction() as db:
            pictures = [photo.picture for photo in galleries.photos(db, gallery, only=number)]
        return [(picture, look(Chip.decode(picture))) for picture in pictures]

    for index, (photo, chip) in enumerate(checked(zip(intake.photos, intake.chips, strict=True))):
        if photo.digest in enrolled or chip.cropped or photo.name not in by_file:
            continue
        new = look(chip)
        alike = [
            picture
            for n in by_file[photo.name]
            for picture, old in kept(n)
            if new @ old > _SAME_PIXELS
        ]
        for picture in alike:
            # Under one hard light, different people's pixels are alike too.
            one, other = features.describe([chip, old_chip := Chip.decode(picture)])
            if one @ other > _SAME_FACE:
                intake.photos[index], intake.chips[index] = (
                    replace(photo, picture=picture),
                    old_chip,
                )
