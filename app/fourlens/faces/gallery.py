"""A gallery's people: enrolled, renamed and erased. A change counts on the next request."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from fourlens.arrays import Array
from fourlens.errors import Conflict, InvalidOption, NotFound
from fourlens.faces import chips
from fourlens.faces.chips import Chip
from fourlens.faces.matching import Matcher
from fourlens.faces.reports import Enrolled, EnrolledPhoto, People
from fourlens.faces.spaces import Space
from fourlens.store import galleries, jobs, models
from fourlens.store.database import transaction
from fourlens.store.galleries import Photo

T = TypeVar("T")


@dataclass(frozen=True)
class Gallery:
    space: Space
    photos: list[Photo]
    """Without their pictures."""
    matcher: Matcher | None
    """None while nobody is enrolled."""


def current(name: str) -> Gallery:
    with transaction() as db:
        name, version, revision = _state(db, name)
    return _loaded(name, version, revision)


def names() -> list[str]:
    with transaction() as db:
        return galleries.names(db)


def space_of(name: str) -> Space | None:
    with transaction() as db:
        state = galleries.state(db, name)
    return models.load("faces", f"{name}@{state[0]}", Space.load) if state else None


def create(
    name: str, space: Space, new: Sequence[Photo], pictures: Sequence[Chip], adding: bool = False
) -> None:
    """Replace what an earlier folder brought. Photos that were added one by one stay.

    With `adding`, nothing is replaced.
    """
    if models.versions("faces", name) and models.find("faces", name).report.method == "base":
        raise Conflict(
            f"{name} is a base that `faces pretrain` made. Choose another `name`.", "name"
        )
    with transaction() as db:
        kept = [photo for photo in galleries.photos(db, name) if photo.added]
    earlier = space_of(name) if kept else None
    every = [
        *(chips.unpacked(p.picture, bool(earlier and earlier.cropped)) for p in kept),
        *pictures,
    ]
    space, vectors = space.fitted(every, [photo.person for photo in (*kept, *new)])
    with transaction(write=True) as db:
        now = galleries.photos(db, name)
        overtaken = bool(now) if adding else [photo for photo in now if photo.added] != kept
        if not overtaken:
            wanted = {photo.digest for photo in (*kept, *new)}
            galleries.erase(db, (photo.id for photo in now if photo.digest not in wanted))
            _publish(db, name, space, [*kept, *new], vectors)
    if overtaken:  # the gallery changed while the vectors were worked out
        return add(name, new, pictures) if adding else create(name, space, new, pictures)
    return _drop_other_versions(name)


def add(name: str, new: Sequence[Photo], pictures: Sequence[Chip]) -> None:
    """New photos go in under the current projection."""
    with transaction(write=True) as db:
        name, version, _ = _state(db, name)
        space = models.load("faces", f"{name}@{version}", Space.load)
        galleries.put(db, name, new, space.vectors(pictures))
        galleries.changed(db, name, version)


def people(name: str) -> People:
    listed: dict[str, list[EnrolledPhoto]] = {}
    for photo in current(name).photos:
        listed.setdefault(photo.person, []).append(EnrolledPhoto(id=photo.id, file=photo.name))
    return People(
        gallery=name, people=[Enrolled(name=n, photos=p) for n, p in sorted(listed.items())]
    )


def picture(name: str, photo: int) -> bytes:
    with transaction() as db:
        found = galleries.photos(db, _state(db, name)[0], only=photo)
    return _some(found, name, f"photo {photo}")[0].picture


def rename(name: str, new_name: str, person: str | None = None, photo: int | None = None) -> None:
    """Give a person, or one photo, another name. A name that is in use merges the two."""
    _change(name, person, photo, lambda db, ids: galleries.relabel(db, ids, new_name))


def erase(name: str, person: str | None = None, photo: int | None = None) -> None:
    """Erase a person or one photo, and any projection that was fitted on them."""
    _change(name, person, photo, galleries.erase)
    jobs.forget("faces", models.plain_name(name))


def _change(
    name: str,
    person: str | None,
    photo: int | None,
    act: Callable[[sqlite3.Connection, list[int | None]], None],
) -> None:
    if (person is None) == (photo is None):
        raise InvalidOption("Say which `person`, or which one `photo`.")
    with transaction(write=True) as db:
        name, version, _ = _state(db, name)
        chosen = [p.id for p in galleries.index(db, name)[0] if p.person == person or p.id == photo]
        act(db, _some(chosen, name, f"photo {photo}" if person is None else f"person {person!r}"))
        galleries.changed(db, name, version)
        space = models.load("faces", f"{name}@{version}", Space.load)
        if space.fisherfaces:
            rest = galleries.photos(db, name)
            pictures = [chips.unpacked(one.picture, space.cropped) for one in rest]
            _publish(db, name, *_refitted(space, rest, pictures))
    _drop_other_versions(name)
    _loaded.cache_clear()


def _refitted(
    space: Space, photos: list[Photo], pictures: list[Chip]
) -> tuple[Space, list[Photo], Array]:
    who = [photo.person for photo in photos]
    if len(set(who)) >= 2:
        space, vectors = space.fitted(pictures, who)
        return space, photos, vectors
    # Too few are left for LDA, and the old projection must go all the same.
    space = Space.new({**space.options, "method": "features", "base": models.STARTER})
    return space, photos, space.vectors(pictures)


def _publish(
    db: sqlite3.Connection, name: str, space: Space, photos: Sequence[Photo], vectors: Array
) -> None:
    """The manifest names nobody: names are records, which can be erased."""
    data = {"people": len({photo.person for photo in photos}), "photos": len(photos)}
    manifest = models.Manifest(
        pipeline="faces", method=space.method, labels=[], options=space.options, data=data
    )
    model = models.save(name, manifest, space.files())
    galleries.changed(db, name, model.report.version)
    galleries.put(db, name, photos, vectors)


def _drop_other_versions(name: str) -> None:
    with transaction(write=True) as db:
        version = _state(db, name)[1]
        for other in set(models.versions("faces", name)) - {version}:
            models.discard(models.find("faces", f"{name}@{other}").folder)


def _state(db: sqlite3.Connection, reference: str) -> tuple[str, int, str]:
    """A gallery has only its newest version, whatever the reference asks for."""
    name = models.plain_name(reference)
    if state := galleries.state(db, name):
        return name, *state
    Space.load(models.find("faces", reference))  # each raises the more telling error
    raise NotFound(f"Nobody is enrolled in {name}. Run `fourlens faces train`.", "model")


def _some(found: list[T], name: str, what: str) -> list[T]:
    if not found:
        raise NotFound(f"The gallery {name} has no {what}.")
    return found


@lru_cache(maxsize=4)
def _loaded(name: str, *_: object) -> Gallery:
    with transaction() as db:
        space = models.load("faces", f"{name}@{_state(db, name)[1]}", Space.load)
        photos, vectors = galleries.index(db, name)
    return Gallery(
        space, photos, Matcher(space, vectors, [p.person for p in photos]) if photos else None
    )
