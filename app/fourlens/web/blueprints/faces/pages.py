"""The pages of the faces operations, and the gallery that they share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from flask import request
from flask.typing import ResponseReturnValue

from fourlens.faces import api, dlib_network, drawing
from fourlens.faces.albums.finished import FinishedAlbum
from fourlens.faces.evaluation import SHOWN_MISTAKES
from fourlens.faces.galleries import storage
from fourlens.faces.identification import Faces
from fourlens.faces.verification import FACE_OPTIONS
from fourlens.io.encoding import encode_jpeg
from fourlens.store import models
from fourlens.store.jobs import Job
from fourlens.web.access import has_full_access
from fourlens.web.blueprints.faces import comparing
from fourlens.web.blueprints.faces.controls import CONTROLS, KEPT_BY_A_GALLERY
from fourlens.web.declarations import Control, Download, Example, Page, Tab
from fourlens.web.pages import pipeline_blueprint, view_of

_COOKIE = "fourlens_gallery"  # remember.js sets it
_STAGE_SIDE = 1200  # a small photo is enlarged to fill a desktop's stage


def _missing() -> Sequence[str]:
    return () if dlib_network.is_installed() else ("deep",)


def _draw(found: Faces) -> dict[str, bytes]:
    """The photo, and each face under its number."""
    pictures = {"photo": drawing.for_screen(found.picture, _STAGE_SIDE)}
    for number, face in enumerate(found.report.faces, 1):
        pictures[str(number)] = drawing.portrait(found.picture, face)
    return {name: encode_jpeg(pixels) for name, pixels in pictures.items()}


def _corrected(job: Job) -> FinishedAlbum | None:
    album = FinishedAlbum.of(job)
    return album if album.report != album.found else None


_WHO = Page(
    api.IDENTIFY,
    "Who is here?",
    "Say who",
    lead="See who is in a photo, and tell it who the others are.",
    left_out=["model"],
    controls={"file": Control("Photo", "The server does not keep it.")},
    draw=_draw,
    downloads=[Download("annotated", "Photo", "faces")],
    example=Example({"file": ["eileen-collins.jpg"]}, "Eileen Collins, by NASA"),
    live=True,
)
_FIND = replace(
    _WHO,
    operation=api.DETECT,
    title="Find faces",
    button="Find the faces",
    lead="See where the faces in a photo are.",
    is_tab=False,
    left_out=[],
)
ALBUM = Page(
    api.ALBUM,
    "Album",
    "Find the people",
    lead="Turn a folder of photos into a wall of people. Nobody needs to be enrolled first.",
    left_out=["model"],
    controls={"file": Control("Photos", "Files, folders or a zip.")},
    downloads=[Download("csv", "List (CSV)", "faces"), Download("xmp", "XMP sidecars", "sidecars")],
    review="wall",
    corrected=_corrected,
)
_SAME = Page(
    comparing.OPERATION,
    "Same person?",
    "Compare",
    lead="Choose two photos, and see whether they show one person.",
    left_out=FACE_OPTIONS,
    controls={
        "file": Control("Photos", "The server keeps neither."),
        "method": replace(
            CONTROLS["method"], help="dlib's network is offered once it is downloaded."
        ),
    },
    draw=comparing.draw,
    pair=("One photo", "Another photo"),
    live=True,
    missing_methods=_missing,
)
_ENROL = Page(
    api.ENROL,
    "Add a person",
    "Enrol",
    lead="One photo is enough. Three or more, from different days, do much better.",
    is_tab=False,
    first_fields=["person", "name"],
    controls={"file": Control("Photos", "")},
)
_FOLDERS = Page(
    api.TRAIN,
    "Enrol folders",
    "Enrol",
    lead="Enrol many people at once, with their consent. Those who are enrolled already stay.",
    left_out=["name"],
    controls=KEPT_BY_A_GALLERY,
    missing_methods=_missing,
)
_JUDGE = Page(
    api.EVALUATE,
    "Judge",
    "Judge",
    lead="See how well your own people are told apart. No gallery is changed.",
    first_fields=["method", "cropped"],
    pictures=["chart", "ranks", "confusions", "fisherfaces"],
    missing_methods=_missing,
)
_NETWORKS = Page(
    api.PRETRAIN,
    "Train the networks",
    "Train",
    lead="Train your own networks on thousands of people. This takes hours.",
    is_tab=False,
    first_fields=["name"],
    controls={"name": Control("Name", "To save the networks under.")},
)

blueprint = pipeline_blueprint(
    "faces",
    [_WHO, Tab("people", "People"), ALBUM, _SAME, _FOLDERS, _JUDGE, _FIND, _ENROL, _NETWORKS],
    CONTROLS,
)
blueprint.add_app_template_global(lambda: SHOWN_MISTAKES, "face_mistakes_shown")


class GalleryChoice(NamedTuple):
    chosen: str
    every: list[str]

    @property
    def has_chosen(self) -> bool:
        """A gallery is made when its first person is enrolled."""
        return self.chosen in self.every


@blueprint.app_template_global()
def face_galleries(own: str | None = None) -> GalleryChoice | None:
    """The page's `own` is chosen, or else the one that was asked for, or the last that was shown.

    None for a key that may not list them.
    """
    if not has_full_access():
        return None
    every = storage.names()
    wishes = (own, request.values.get("model"), unquote(request.cookies.get(_COOKIE, "")), *every)
    names = (models.plain_name(wish).strip() for wish in wishes if wish)
    usable = (name for name in names if name and name != models.STARTER)
    return GalleryChoice(next(usable, storage.USUAL_GALLERY), every)


@blueprint.before_request
def _only_find_faces_without_a_gallery() -> ResponseReturnValue | None:
    is_asked = request.endpoint == "faces.identify" and request.method == "POST"
    if not is_asked or request.form.get("model"):
        return None
    return view_of(api.DETECT)()
