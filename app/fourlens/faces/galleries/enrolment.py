"""Putting faces that were taken in into a gallery, and reporting on it."""

from dataclasses import replace

from fourlens.faces import methods
from fourlens.faces.galleries import checks, editing, intake, storage
from fourlens.faces.galleries.intake import Intake
from fourlens.faces.methods import Method
from fourlens.faces.options import MethodOptions
from fourlens.faces.reports import Enrolment


def method_of(name: str) -> Method:
    """A gallery's own, or the one that a new gallery gets."""
    return storage.find_method(name) or methods.choose(MethodOptions())


def naming_mode(move: bool) -> editing.Mode:
    """For photos that someone has just said the name of."""
    return "relabel" if move else "refuse"


def add_by_hand(name: str, method: Method, taken: Intake, mode: editing.Mode) -> Enrolment:
    """Such photos stay when those that folders brought are replaced."""
    taken.photos[:] = [replace(photo, added=True) for photo in taken.photos]
    return add(name, method, taken, mode, refit=False)


def add(name: str, method: Method, taken: Intake, mode: editing.Mode, refit: bool) -> Enrolment:
    intake.recognise_enrolled(name, method, taken)
    changes = editing.enrol(name, method, taken, mode, refit)
    gallery = storage.current(name)
    return Enrolment(
        gallery=name,
        enrolled=len(taken.photos),
        people=len({photo.label for photo in gallery.photos}),
        photos=len(gallery.photos),
        changes=changes,
        skipped=taken.skipped,
        warnings=checks.find_warnings(gallery, taken.photos),
    )
