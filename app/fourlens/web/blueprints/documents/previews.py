"""Pictures of the pages of a classified file."""

from flask import Response
from pydantic import Field

from fourlens.core.options import Options
from fourlens.documents import api
from fourlens.documents.classification import THUMBNAIL_SIDE, Classification
from fourlens.documents.scans.pages import render_upright
from fourlens.errors import NotFound, PasswordNeeded, TooLong
from fourlens.io.encoding import encode_jpeg
from fourlens.io.pages import open_pages
from fourlens.numeric.arrays import Pixels
from fourlens.runtime import deadline
from fourlens.store import jobs
from fourlens.web import load, rest, uploads
from fourlens.web.access import needs

_FEW_PAGES, _LARGE_SIDE = 12, 800  # a few are shown large enough to read
_MOST_IN_A_PAGE = 300  # more would make a page of many megabytes
_QUALITY = 75


class _Turn(Options):
    rotation: int = Field(0, ge=0, le=270, multiple_of=90)


def draw_pages(result: Classification) -> dict[str, bytes]:
    """By their numbers. A long file becomes a job, whose pages are drawn as they come into view."""
    readable = [page for page in result.report.pages if not page.error]
    if len(readable) > _MOST_IN_A_PAGE:
        raise TooLong(f"{result.source.name} has too many pages to show at once.")
    with open_pages(result.source, result.options.password) as pages:
        side = _choose_side(len(pages))
        return {
            str(page.page): _encode(render_upright(pages, page.page, page.rotation, side))
            for page in deadline.checked(readable)
        }


def send_page(pixels: Pixels) -> Response:
    return rest.content(_encode(pixels), "page.jpg")


@needs("predict")
def job_page(job_id: str, number: int) -> Response:
    """One page of a file that was classified as a job."""
    sources = jobs.find(job_id, api.CLASSIFY.name).files()["file"]
    rotation = uploads.options(_Turn).rotation
    if not sources:
        raise NotFound("The job has no file.")
    with load.admitted(), open_pages(sources[0]) as pages:
        if not 1 <= number <= len(pages):
            raise NotFound(f"{sources[0].name} has no page {number}.")
        return send_page(render_upright(pages, number, rotation, _choose_side(len(pages))))


def has_locked_file(job_id: str) -> bool:
    """A finished job has forgotten its password, so such a file cannot be drawn."""
    try:
        for source in jobs.find(job_id).files()["file"]:
            with open_pages(source):
                pass
    except PasswordNeeded:
        return True
    return False


def _choose_side(page_count: int) -> int:
    return _LARGE_SIDE if page_count <= _FEW_PAGES else THUMBNAIL_SIDE


def _encode(pixels: Pixels) -> bytes:
    return encode_jpeg(pixels.copy(), _QUALITY)
