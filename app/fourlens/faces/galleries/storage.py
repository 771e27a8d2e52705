"""Galleries as they are stored and loaded. A change counts on the next request."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from fourlens.errors import DamagedModel, InvalidOption, NotFound, NotInstalled, UnusableExamples
from fourlens.faces import methods
from fourlens.faces.chips import Chip
from fourlens.faces.galleries import job_scrubbing
from fourlens.faces.matching import Matcher
from fourlens.faces.methods import Method
from fourlens.faces.options import MethodOptions
from fourlens.numeric.arrays import Floats
from fourlens.store import galleries, models
from fourlens.store.database import transaction
from fourlens.store.examples import Example
from fourlens.store.galleries import State
from fourlens.store.records import Kept, Records

USUAL_GALLERY = "people"


@dataclass(frozen=True)
class Gallery:
    method: Method
    photos: Sequence[Example] = ()
    """Without their pictures."""
    matcher: Matcher | None = None
    """None while nobody is enrolled."""


class GalleryRecords(Records):
    """A gallery has one version, whose photos and vectors change in place."""

    def versions(self, name: str) -> list[int]:
        state = _state_now(name)
        return [state.version] if state else super().versions(name)

    def is_personal(self, name: str) -> bool:
        return _state_now(name) is not None

    def revision(self, name: str) -> str:
        return str(_state_now(name))

    def pin(self, reference: str) -> str:
        """Its one version is replaced when it is migrated or refitted, so only its name lasts."""
        name = models.plain_name(reference)
        migrate(name)
        return name if self.is_personal(name) else super().pin(reference)

    def read(self, name: str, version: int) -> Kept:
        with transaction() as db:
            if find_state(db, name) is None:
                return Kept()
            return Kept(galleries.photos(db, name), galleries.index(db, name)[1])

    def write(self, name: str, kept: Mapping[int, Kept]) -> None:
        with transaction(write=True) as db:
            for version, records in kept.items():
                if records.vectors is not None:
                    galleries.delete(db, name)
                    galleries.mark_changed(db, name, version)
                    galleries.put(db, name, records.examples, records.vectors)

    def erase(self, name: str, sparing: Sequence[int] = ()) -> None:
        with transaction(write=True) as db:
            if (state := galleries.state(db, name)) and state.version not in sparing:
                job_scrubbing.scrub_jobs(db, name, galleries.index(db, name)[0], remaining=[])
                galleries.delete(db, name)
        _loaded.cache_clear()


def current(reference: str) -> Gallery:
    migrate(models.plain_name(reference))
    with transaction() as db:
        name, state = find_existing(db, reference)
    return _loaded(name, state)


def names() -> list[str]:
    with transaction() as db:
        return [name for name in galleries.names(db) if find_state(db, name)]


def find_method(name: str) -> Method | None:
    with transaction() as db:
        state = find_state(db, name)
        return load_method(name, state) if state else None


def migrate(name: str) -> None:
    """Describe a gallery anew from its kept photos, if it was stored without today's networks."""
    if _outdated_method(name) is None:
        return
    with models.locked():  # the others who ask meanwhile wait, and then find it done
        if method := _outdated_method(name):
            with transaction() as db:
                photos = galleries.photos(db, name)
            fitted = refit(method, photos)
            with changing(name) as db:
                publish(db, name, *fitted, photos)


def mend(name: str) -> None:
    """Describe a gallery anew from its kept photos, if its model is damaged."""
    with models.locked():
        if (state := _state_now(name)) and not _is_whole(name, state):
            with changing(name) as db:
                replace_damaged(db, name, state)


def replace_damaged(db: sqlite3.Connection, name: str, state: State) -> None:
    """It keeps its options if they can be read and still work. Else it gets the usual ones."""
    photos = galleries.photos(db, name)
    try:
        stored = models.find("faces", f"{name}@{state.version}").manifest.options
        fitted = refit(methods.choose(MethodOptions.parse(stored)), photos)
    except (DamagedModel, InvalidOption, NotFound, NotInstalled, UnusableExamples):
        cropped = bool(photos) and all(Chip.decode(photo.picture).cropped for photo in photos)
        fitted = refit(methods.choose(MethodOptions(cropped=cropped)), photos)
    publish(db, name, *fitted, photos)


def refit(method: Method, photos: Sequence[Example]) -> tuple[Method, Floats]:
    return method.fit(
        [Chip.decode(photo.picture) for photo in photos], [photo.label for photo in photos]
    )


@contextmanager
def changing(reference: str) -> Iterator[sqlite3.Connection]:
    """A write to a gallery. Afterwards only the version that its vectors are for is left."""
    name = models.plain_name(reference)
    with models.locked():
        with transaction(write=True) as db:
            yield db
            state = find_state(db, name)
        for version in models.versions("faces", name):
            if state and version != state.version:
                models.discard_version(models.own_folder("faces", f"{name}@{version}"))
    _loaded.cache_clear()


def publish(
    db: sqlite3.Connection, name: str, method: Method, vectors: Floats, photos: Sequence[Example]
) -> None:
    """The manifest names nobody: names are records, which can be erased."""
    manifest = models.Manifest(
        pipeline="faces",
        method=method.name,
        labels=[],
        options=method.options.model_dump(),
        data={"people": len({photo.label for photo in photos}), "photos": len(photos)},
    )
    galleries.mark_changed(db, name, models.save(name, manifest, method.files()).version)
    galleries.put(db, name, photos, vectors)


def find_state(db: sqlite3.Connection, name: str) -> State | None:
    """Records whose model was never published, as after a crash in an import, are no gallery."""
    state = galleries.state(db, name)
    return state if state and state.version in models.versions("faces", name) else None


def find_existing(db: sqlite3.Connection, reference: str) -> tuple[str, State]:
    """A gallery has only its newest version, whatever the reference asks for."""
    name = models.plain_name(reference)
    if state := find_state(db, name):
        return name, state
    methods.load(models.find("faces", reference))  # each raises the more telling error
    raise NotFound(f"Nobody is enrolled in {name}. Run `fourlens faces train`.", "model")


def load_method(name: str, state: State) -> Method:
    return models.load("faces", f"{name}@{state.version}", methods.load)


def _state_now(name: str) -> State | None:
    with transaction() as db:
        return find_state(db, name)


def _is_whole(name: str, state: State) -> bool:
    try:
        models.find("faces", f"{name}@{state.version}").files()
        load_method(name, state)
    except models.NewerModel:
        raise
    except DamagedModel:
        return False
    return True


def _outdated_method(name: str) -> Method | None:
    with transaction() as db:
        if (state := find_state(db, name)) is None:
            return None
        method = load_method(name, state)
    return (
        None if method.base.model.manifest.files.keys() >= set(method.borrowed_files()) else method
    )


@lru_cache(maxsize=4)
def _loaded(name: str, _: State) -> Gallery:
    with transaction() as db:
        method = load_method(*find_existing(db, name))
        photos, vectors = galleries.index(db, name)
    matcher = method.matcher(vectors, [photo.label for photo in photos]) if photos else None
    return Gallery(method, photos, matcher)
