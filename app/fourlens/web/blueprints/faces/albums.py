"""A finished album: its routes, its wall of people, one person's photos, and its list."""

from typing import Annotated, Any

from flask import Response, render_template, request, url_for
from pydantic import Field

from fourlens.core.options import Listed, NewName, Options
from fourlens.errors import InvalidOption
from fourlens.faces import api
from fourlens.faces.albums import finished, previews, review
from fourlens.faces.albums.finished import FinishedAlbum
from fourlens.faces.reports import AlbumPeople, AlbumPerson, AlbumReport, Enrolment
from fourlens.jobs import submission
from fourlens.store.jobs import Job
from fourlens.web import rest
from fourlens.web.blueprints.faces.galleries import Naming
from fourlens.web.blueprints.faces.pages import ALBUM, blueprint
from fourlens.web.blueprints.faces.paging import ROWS_A_PAGE, Paged
from fourlens.web.job_pages import input_names
from fourlens.web.offers import REPORT, Offer, name_of_output
from fourlens.web.rest import route

_ALBUM = "/faces/albums/<job_id>"
_GROUP = f"{_ALBUM}/groups/<int:group>"
_DOWNLOADS = (*ALBUM.downloads, REPORT)
_OUTPUTS = [download.output for download in _DOWNLOADS]


class Moving(Options):
    move: bool = True
    """Whether it may take faces that have someone else's name. If not, it is refused."""


class GroupNaming(Naming, Moving):
    name: NewName | None = None
    """The gallery to enrol them in. By default the album's, or else `people`."""


class Merging(Moving):
    into: int
    """The group that it joins."""


class Grouping(Options):
    faces: Annotated[Listed[int], Field(min_length=1)]
    """Their places in the album's `faces`, from 0."""


class Viewing(Options):
    view: previews.View = "face"
    """The `face` alone, its `photo` in small, or that photo large and `marked` with names."""


@route(blueprint, f"GET {_ALBUM}/results/<output>", answer=AlbumReport, suffixes=[".csv", ".zip"])
def album_result(job_id: str, output: str) -> Response:
    """Get an album with its edits and today's names, as `json`, `csv` or `xmp`."""
    if output not in _OUTPUTS:
        raise InvalidOption(f"An album's `output` can be: {', '.join(_OUTPUTS)}.", "output")
    album = finished.load(job_id)
    name = name_of_output(ALBUM, album.job, output, input_names(album.job))
    return rest.answer(album, api.ALBUM.chosen([output]), name)


@route(blueprint, f"GET {_ALBUM}/groups", answer=AlbumPeople)
def album_groups(job_id: str) -> AlbumPeople:
    """List an album's people, with and without a name, and their faces."""
    album = finished.load(job_id)
    return AlbumPeople(gallery=album.edits.gallery, people=album.people, ungrouped=album.ungrouped)


@route(blueprint, f"POST {_ALBUM}/groups", answer=AlbumPerson, options=Grouping, status=201)
def take_out(job_id: str, options: Grouping) -> AlbumPerson:
    """Take faces out into a new group. They are no longer enrolled under their earlier name."""
    return review.take_out(job_id, options.faces)


@route(blueprint, f"POST {_GROUP}", answer=Enrolment, options=GroupNaming)
def name_group(job_id: str, group: int, options: GroupNaming) -> Enrolment:
    """Enrol a group of an album's faces as one person."""
    return review.enrol_group(job_id, group, options.person, options.name, options.move)


@route(blueprint, f"POST {_GROUP}/merge", options=Merging)
def merge_group(job_id: str, group: int, options: Merging) -> None:
    """Join a group without a name to another. If that one has a name, it is enrolled under it."""
    review.merge_groups(job_id, group, options.into, options.move)


@route(blueprint, f"GET {_ALBUM}/faces/<int:face>", options=Viewing, suffixes=[".jpg"])
def album_face(job_id: str, face: int, options: Viewing) -> Response:
    """Get a picture of one of an album's faces."""
    return rest.content(previews.preview(job_id, face, options.view), "face.jpg")


@blueprint.get(_ALBUM)
def wall(job_id: str) -> str:
    """With `merge`, that group leads every page, so that it can join one on any."""
    album = finished.load(job_id)
    group = request.args.get("merge", type=int)
    merging = [person for person in album.people if person.group == group]
    others = [person for person in album.people if person.group != group]
    return _render("wall", album, merging=merging, paged=Paged(others))


@blueprint.get(_GROUP)
def group(job_id: str, group: int) -> str:
    album = finished.load(job_id)
    person = album.person(group)
    return _render("group", album, person=person, paged=Paged(person.faces))


@blueprint.get(f"{_ALBUM}/ungrouped")
def ungrouped(job_id: str) -> str:
    album = finished.load(job_id)
    return _render("group", album, person=None, paged=Paged(album.ungrouped))


@blueprint.get(f"{_ALBUM}/list")
def album_list(job_id: str) -> str:
    album = finished.load(job_id)
    found = album.found
    # A number stands for a face, so that only those on the page are looked up.
    rows = [*range(len(found.faces)), *found.without_faces, *found.unread]
    return _render("list", album, paged=Paged(rows, ROWS_A_PAGE))


def _offers(job: Job, inputs: list[str]) -> list[Offer]:
    return [
        Offer(
            download.title,
            name_of_output(ALBUM, job, download.output, inputs),
            url_for(".api_album_result", job_id=job.id, output=download.output),
        )
        for download in _DOWNLOADS
    ]


def _render(name: str, album: FinishedAlbum, **shown: Any) -> str:
    job, inputs = album.job, input_names(album.job)
    return render_template(
        f"faces/album/{name}.html",
        album=album,
        job=submission.report(job),
        inputs=inputs,
        offers=_offers(job, inputs),
        own_gallery=album.edits.gallery,
        **shown,
    )
