"""Listing, enrolling, renaming and erasing a gallery's people."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from fourlens.errors import Conflict, DamagedModel, InvalidOption, NotFound
from fourlens.faces import methods
from fourlens.faces.chips import Chip
from fourlens.faces.galleries import job_scrubbing, renames, storage
from fourlens.faces.galleries.intake import Intake
from fourlens.faces.methods import Method
from fourlens.faces.model import is_base
from fourlens.faces.options import MethodOptions
from fourlens.faces.reports import Enrolled, EnrolledPhoto, People
from fourlens.io.labels import check_label, tidy_label
from fourlens.runtime import deadline
from fourlens.store import galleries, models, reserve
from fourlens.store.database import transaction
from fourlens.store.examples import Example

Mode: TypeAlias = Literal["add", "relabel", "refuse", "replace"]
"""What becomes of the photos that a gallery has: they stay as they are; those that come again take
their new name; one that comes again under another name is refused; or those that folders brought
also go unless they come again."""


def people(name: str) -> People:
    with transaction() as db:
        photos = galleries.by_digest(db, storage.find_existing(db, name)[0]).values()
    listed: dict[str, list[EnrolledPhoto]] = {}
    for photo in sorted(photos, key=lambda photo: photo.id or 0):
        listed.setdefault(photo.label, []).append(EnrolledPhoto(id=photo.id, file=photo.name))
    return People(
        gallery=name, people=[Enrolled(name=n, photos=p) for n, p in sorted(listed.items())]
    )


def picture(reference: str, photo: int) -> bytes:
    with transaction() as db:
        name, _ = storage.find_existing(db, reference)
        return _chosen(galleries.photos(db, name, only=photo), name, None, photo)[0].picture


def enrol(name: str, method: Method, intake: Intake, mode: Mode, refit: bool) -> list[str]:
    """Put photos in a gallery, and say what changed.

    A new gallery, or with `refit` any, is described by `method`. Else it keeps its own.
    """
    if not refit:
        storage.migrate(name)
    while True:
        with transaction() as db:
            state = storage.find_state(db, name)
            own_method = storage.load_method(name, state) if state and not refit else None
            enrolled = galleries.by_digest(db, name) if state else {}
            earlier = galleries.photos(db, name) if state and refit else []
        if state is None and models.versions("faces", name):
            _refuse_a_base(name)
        if mode == "refuse":
            renames.refuse_moves(intake.photos, enrolled)
        new = renames.follow_renames(intake.photos, enrolled) if mode == "add" else intake.photos
        new = renames.add_former_labels(new, enrolled)
        coming = {photo.digest for photo in new}
        others = [photo for photo in earlier if photo.digest not in coming]
        staying = [photo for photo in others if photo.added or mode != "replace"]
        leaving = [photo for photo in others if not photo.added and mode == "replace"]
        every = [*staying, *new]
        chips = [*(Chip.decode(photo.picture) for photo in staying), *intake.chips]
        if own_method:
            fitted, vectors = own_method, own_method.describe(chips)
        else:
            fitted, vectors = method.fit(chips, [photo.label for photo in every])

        deadline.lift()
        with storage.changing(name) as db:
            if storage.find_state(db, name) != state:
                continue  # it changed while the vectors were worked out
            if state is None:
                galleries.delete(db, name)
            if leaving:
                job_scrubbing.scrub_jobs(db, name, leaving, remaining=every)
                galleries.erase(db, leaving)
            if state and own_method:
                galleries.put(db, name, every, vectors)
                galleries.mark_changed(db, name, state.version)
            else:
                storage.publish(db, name, fitted, vectors, every)
        return renames.describe_changes(enrolled, intake.photos, new, leaving)


def switch(name: str, method: str) -> None:
    """Describe a gallery's people by another method, from their kept photos."""
    storage.mend(models.plain_name(name))
    with transaction() as db:
        name, state = storage.find_existing(db, name)
        options = storage.load_method(name, state).options
    has_base = models.versions("faces", models.plain_name(options.base))
    base = options.base if has_base else models.STARTER
    chosen = methods.choose(MethodOptions.parse(dict(options) | {"method": method, "base": base}))
    if isinstance(chosen, methods.Embedding):
        _ = chosen.network  # an empty gallery would not notice that it is missing
    enrol(name, chosen, Intake(), "add", refit=True)


def rename(name: str, new_name: str, person: str | None = None, photo: int | None = None) -> None:
    """Give a person, or one photo, another name. A name that is in use merges the two."""
    try:
        label = check_label(new_name)
    except ValueError as error:
        raise InvalidOption(f"The new name cannot be {new_name!r}: {error}.", "person") from None
    with storage.changing(name) as db:
        name, state = storage.find_existing(db, name)
        every = galleries.index(db, name)[0]
        chosen = _chosen(every, name, person, photo)
        ids = {one.id for one in chosen}
        in_use = {label, *(one.label for one in every if one.id not in ids)}
        galleries.relabel(
            db,
            (
                replace(one, label=label, former_labels=renames.former_labels(one, in_use))
                for one in chosen
            ),
        )
        _refit_if_needed(db, name, state)


@reserve.released()
def erase(name: str, person: str | None = None, photo: int | None = None) -> None:
    """Erase a person or one photo, with any projection fitted on them and their traces in jobs."""
    with storage.changing(name) as db:
        name, state = storage.find_existing(db, name)
        every = galleries.index(db, name)[0]
        unwanted = _chosen(every, name, person, photo)
        if person is not None:
            job_scrubbing.check_no_job_holds(name, unwanted)
        ids = {one.id for one in unwanted}
        job_scrubbing.scrub_jobs(db, name, unwanted, [one for one in every if one.id not in ids])
        galleries.erase(db, unwanted)
        _refit_if_needed(db, name, state)


def _refuse_a_base(name: str) -> None:
    if is_base(models.find("faces", name)):
        message = f"{name} is a base that `faces pretrain` made. Choose another `name`."
        raise Conflict(message, "name")


def _chosen(
    photos: Sequence[Example], name: str, person: str | None, photo: int | None
) -> list[Example]:
    if (person is None) == (photo is None):
        raise InvalidOption("Say which `person`, or which one `photo`.")
    if person is None:
        found = [one for one in photos if one.id == photo]
    else:
        label = person if any(one.label == person for one in photos) else tidy_label(person)
        found = [one for one in photos if one.label == label]
    if not found:
        what = f"photo {photo}" if person is None else f"person {person!r}"
        raise NotFound(f"The gallery {name} has no {what}.")
    return found


def _refit_if_needed(db: sqlite3.Connection, name: str, state: galleries.State) -> None:
    galleries.mark_changed(db, name, state.version)
    try:
        _refit(db, name, state)
    except models.NewerModel:
        raise
    except DamagedModel:  # what is left of it may have been fitted on someone who is now erased
        storage.replace_damaged(db, name, state)


def _refit(db: sqlite3.Connection, name: str, state: galleries.State) -> None:
    method = storage.load_method(name, state)
    if not method.fitted_on_people:
        return
    photos = galleries.photos(db, name)
    if len({photo.label for photo in photos}) < 2:
        # Too few to fit, and the old fit must go all the same.
        method = methods.choose(MethodOptions(method="features", cropped=method.options.cropped))
    storage.publish(db, name, *storage.refit(method, photos), photos)
