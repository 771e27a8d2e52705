"""Pictures of a finished album's faces and photos, as JPEGs."""

from collections.abc import Callable
from typing import Literal

from fourlens.faces import drawing
from fourlens.faces.albums import finished
from fourlens.faces.reports import AlbumFace
from fourlens.io.encoding import encode_jpeg
from fourlens.io.pictures import read_picture, read_size
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.numeric.resizing import downscale
from fourlens.runtime.scratch import atomic_write

_SMALL_PHOTO_SIDE = 480

View = Literal["face", "photo", "marked"]


def preview(job_id: str, number: int, view: View) -> bytes:
    if view == "marked":
        return _marked(job_id, number)
    job = finished.find(job_id)
    face = finished.face_of(finished.read_found(job), number)
    # These show no name, so they can be kept: a large photo takes long to decode.
    path = job.folder / "previews" / f"{number}-{view}.jpg"
    if not path.exists():
        content = encode_jpeg(_SMALL[view](finished.read_photos(job)[face.number], face))
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    return path.read_bytes()


def _marked(job_id: str, number: int) -> bytes:
    album = finished.load(job_id)
    photo = album.face(number).number
    together = [album.face(n) for n, face in enumerate(album.found.faces) if face.number == photo]
    picture = read_picture(album.photos[photo], enough=drawing.LARGEST_SIDE)
    return encode_jpeg(drawing.annotate(picture, together))


def _face(photo: Source, face: AlbumFace) -> Pixels:
    enough = max(read_size(photo)) * drawing.PORTRAIT_FACE // max(*face.box[2:], 1)
    return drawing.portrait(read_picture(photo, enough=enough), face)


def _photo(photo: Source, _: AlbumFace) -> Pixels:
    return downscale(read_picture(photo, enough=_SMALL_PHOTO_SIDE).pixels, _SMALL_PHOTO_SIDE)


_SMALL: dict[View, Callable[[Source, AlbumFace], Pixels]] = {"face": _face, "photo": _photo}
