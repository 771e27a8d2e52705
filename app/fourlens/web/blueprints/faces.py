"""Faces: its operations, and the people of a gallery."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from fourlens.core.options import NewName, Options
from fourlens.errors import DamagedModel
from fourlens.faces import api, dlib_network
from fourlens.faces.albums import review
from fourlens.faces.galleries import editing, storage
from fourlens.faces.reports import Enrolment, People
from fourlens.io.labels import Label
from fourlens.store import models
from fourlens.web import rest
from fourlens.web.access import has_full_access
from fourlens.web.declarations import Control, Download, Page, Tab
from fourlens.web.pages import pipeline_blueprint, view_of
from fourlens.web.rest import route


def _missing() -> Sequence[str]:
    return () if dlib_network.is_installed() else ("deep",)


_CONTROLS = {
    name: Control(name.replace("_", " ").capitalize())
    for operation in api.PIPELINE.operations
    for name in ("file", *operation.options.model_fields)
}
blueprint = pipeline_blueprint(
    "faces",
    [
        Page(
            api.IDENTIFY,
            "Who is here?",
            "Say who",
            first_fields=["model"],
            pictures=["annotated"],
            models=storage.names,
        ),
        Tab("people", "People"),
        Page(api.DETECT, "Find faces", "Find the faces", is_tab=False, pictures=["annotated"]),
        Page(api.ENROL, "Enrol", "Enrol", is_tab=False, first_fields=["name", "person"]),
        Page(api.PRETRAIN, "Train the networks", "Train", is_tab=False, first_fields=["name"]),
        Page(
            api.TRAIN,
            "Enrol a folder",
            "Enrol",
            first_fields=["name", "method"],
            missing_methods=_missing,
        ),
        Page(
            api.ALBUM,
            "Album",
            "Go through the album",
            first_fields=["model"],
            pictures=["groups"],
            downloads=[
                Download("csv", "Table (CSV)", "faces"),
                Download("xmp", "XMP sidecars", "sidecars", ahead=True),
            ],
            models=storage.names,
        ),
        Page(
            api.VERIFY,
            "Same person?",
            "Compare",
            pair=("One photo", "Another photo"),
            missing_methods=_missing,
        ),
        Page(
            api.EVALUATE,
            "Judge",
            "Judge",
            first_fields=["method", "cropped"],
            pictures=["chart", "ranks", "confusions", "fisherfaces"],
            missing_methods=_missing,
        ),
    ],
    _CONTROLS,
)

_GALLERY = "/faces/galleries/<model>"
_PHOTO = f"{_GALLERY}/photos/<int(max={2**53}):photo>"


class Naming(Options):
    person: Label
    """The new name. One that is in use merges the two people."""


class GroupNaming(Naming):
    name: NewName | None = None
    """The gallery to enrol them in. By default the album's, or else `people`."""


class Switching(Options):
    method: Literal["features", "deep", "textbook"]
    """The method to describe its people by."""


class Whom(Options):
    name: str
    """The person."""


class Renaming(Naming, Whom):
    pass


@blueprint.before_request
def _only_find_faces_without_a_gallery() -> ResponseReturnValue | None:
    asks_for_names = request.endpoint != "faces.identify" or request.form.get("model")
    if not asks_for_names and has_full_access() and not storage.names():
        return view_of(api.DETECT)()
    return None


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


@route(
    blueprint,
    "POST /faces/albums/<job_id>/groups/<int:group>",
    answer=Enrolment,
    options=GroupNaming,
)
def name_group(job_id: str, group: int, options: GroupNaming) -> Enrolment:
    """Enrol a group of an album job's unknown faces as one person."""
    return review.enrol_group(job_id, group, options.person, options.name)


def _method_of(gallery: str) -> str | None:
    with suppress(DamagedModel):  # its people can still be erased
        return models.find("faces", gallery).manifest.method
    return None


@blueprint.get("/faces/people")
def people() -> str:
    names = storage.names()
    name = request.args.get("model") or next(iter(names), "people")
    known = editing.people(name).people if name in names else []
    return render_template(
        "faces/people.html",
        galleries=names,
        name=name,
        people=known,
        problem=None,
        method=_method_of(name) if name in names else None,
        has_deep=dlib_network.is_installed(),
    )
