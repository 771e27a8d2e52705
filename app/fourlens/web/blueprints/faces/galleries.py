"""A gallery's people: their routes, their wall, and one person's photos."""

from contextlib import suppress
from typing import Literal

from flask import Response, render_template, request

from fourlens.core.options import Options
from fourlens.errors import DamagedModel
from fourlens.faces import dlib_network
from fourlens.faces.galleries import editing, storage
from fourlens.faces.reports import Galleries, People
from fourlens.io.labels import Label
from fourlens.store import models
from fourlens.web import rest
from fourlens.web.blueprints.faces.pages import blueprint, face_galleries
from fourlens.web.blueprints.faces.paging import Paged
from fourlens.web.rest import route

_GALLERY = "/faces/galleries/<model>"
_PHOTO = f"{_GALLERY}/photos/<int(max={2**53}):photo>"


class Naming(Options):
    person: Label
    """The new name. One that is in use merges the two people."""


class Switching(Options):
    method: Literal["features", "deep", "textbook"]
    """The method to describe its people by."""


class Whom(Options):
    name: str
    """The person."""


class Renaming(Naming, Whom):
    pass


@route(blueprint, "GET /faces/galleries", answer=Galleries)
def list_galleries() -> Galleries:
    """List the galleries."""
    return Galleries(galleries=storage.names())


@route(blueprint, f"GET {_GALLERY}", answer=People)
def list_people(model: str) -> People:
    """List a gallery's people and their photos."""
    return editing.people(model)


@route(blueprint, f"PUT {_GALLERY}", options=Switching)
def switch(model: str, options: Switching) -> None:
    """Switch a gallery to another method. Its people and photos stay."""
    editing.switch(model, options.method)


@route(blueprint, "POST /faces/download")
def download() -> None:
    """Download dlib's face network from its author, once. `deep` is then the default method."""
    dlib_network.download()


@route(blueprint, f"PUT {_GALLERY}/people/<path:name>", options=Naming)
def rename(model: str, name: str, options: Naming) -> None:
    """Rename a person, or merge them into another."""
    editing.rename(model, options.person, person=name)


@route(blueprint, f"DELETE {_GALLERY}/people/<path:name>")
def erase(model: str, name: str) -> None:
    """Erase a person: their photos and vectors, and their name in the results of jobs."""
    editing.erase(model, person=name)


@route(blueprint, f"PUT {_GALLERY}/people", options=Renaming)
def rename_any(model: str, options: Renaming) -> None:
    """Rename a person whose name cannot stand in a path, such as `..`, or any other."""
    rename(model, options.name, options)


@route(blueprint, f"DELETE {_GALLERY}/people", options=Whom)
def erase_any(model: str, options: Whom) -> None:
    """Erase a person whose name cannot stand in a path, such as `..`, or any other."""
    erase(model, options.name)


@route(blueprint, f"GET {_PHOTO}", suffixes=[".jpg", ".png"])
def photo(model: str, photo: int) -> Response:
    """Get an enrolled face."""
    picture = editing.picture(model, photo)
    return rest.content(picture, "face.png" if picture.startswith(b"\x89PNG") else "face.jpg")


@route(blueprint, f"PUT {_PHOTO}", options=Naming)
def move_photo(model: str, photo: int, options: Naming) -> None:
    """Give a photo to another person."""
    editing.rename(model, options.person, photo=photo)


@route(blueprint, f"DELETE {_PHOTO}")
def erase_photo(model: str, photo: int) -> None:
    """Erase a photo."""
    editing.erase(model, photo=photo)


def _method_of(gallery: str) -> str | None:
    with suppress(DamagedModel):  # its people can still be erased
        return models.find("faces", gallery).manifest.method
    return None


@blueprint.get("/faces/people")
def people() -> str:
    """The wall of the chosen gallery, or with `person`, their photos."""
    galleries = face_galleries()
    assert galleries, "the page needs a full key"
    everyone = editing.people(galleries.chosen).people if galleries.has_chosen else []
    person = next((one for one in everyone if one.name == request.args.get("person")), None)
    return render_template(
        "faces/people.html",
        everyone=everyone,
        person=person,
        paged=Paged(person.photos) if person else Paged(everyone),
        method=_method_of(galleries.chosen) if galleries.has_chosen else None,
        has_deep=dlib_network.is_installed(),
    )
