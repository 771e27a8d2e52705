"""An album's faces as XMP sidecars, one for each photo."""

import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from fourlens.errors import FourlensError
from fourlens.faces.albums import xmp
from fourlens.faces.reports import AlbumReport
from fourlens.io.names import TakenNames, safe_file_name
from fourlens.io.sources import Source


def write_zip(report: AlbumReport, photos: Sequence[Source], path: Path) -> None:
    taken = TakenNames()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, regions in _regions(report).items():
            place = PurePosixPath(*map(safe_file_name, photos[number].path.parts))
            name = xmp.sidecar_name(taken.claim(str(place.with_suffix("")), place.suffix))
            archive.writestr(name, xmp.make_sidecar(photos[number], regions))


def write_beside(report: AlbumReport, photos: Sequence[Source]) -> tuple[list[Path], list[str]]:
    """The sidecars that changed, and why others could not."""
    written, problems = [], []
    for number, regions in _regions(report).items():
        try:
            if path := xmp.write_beside(photos[number], regions):
                written.append(path)
        except FourlensError as error:
            problems.append(str(error))
    return written, problems


def _regions(report: AlbumReport) -> dict[int, list[xmp.FaceRegion]]:
    regions: dict[int, list[xmp.FaceRegion]] = {}
    for face in report.faces:
        regions.setdefault(face.number, []).append(xmp.FaceRegion(face.label, face.box))
    return regions
