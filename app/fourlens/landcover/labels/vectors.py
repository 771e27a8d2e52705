"""Points and polygons from GeoJSON, GeoPackages and shapefiles."""

import json
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.errors import CRSError

from fourlens.errors import UnreadableFile
from fourlens.io import folders
from fourlens.io.sources import Source
from fourlens.landcover.labels.class_field import Columns
from fourlens.landcover.scenes import antimeridian
from fourlens.landcover.scenes.grid import LON_LAT, Grid, OffScene, describe_bounds, reproject
from fourlens.runtime.scratch import Scratch

Shapes: TypeAlias = NDArray[np.object_]
"""Of shapely geometries, with None where a feature has none."""

SIDECARS = (".shx", ".dbf", ".prj", ".cpg")
EXTRAS = (*SIDECARS, ".qix", ".qmd", ".qpj", ".qml", ".sbn", ".sbx", ".xml")
_JOURNALS = ("-wal", "-journal")
"""What SQLite adds to a file's name for edits that are not yet in it, or are to be undone."""
_SHAPEFILE, _GEOPACKAGE = b"\0\0\x27\x0a", b"SQLite format 3\0"
_WAL_VERSIONS = b"\2\2"  # bytes 18 and 19 of SQLite's header


@dataclass(frozen=True)
class Layer:
    name: str
    shapes: Shapes
    columns: Columns
    crs: CRS | None

    def in_pixels(self, grid: Grid, field: str) -> Shapes:
        """The shapes in columns and rows, with None for those that are nowhere near the grid."""
        points = shapely.get_coordinates(self.shapes)
        if not len(points):
            raise UnreadableFile(f"{self.name} has no shapes. Draw some, or leave it out.", field)
        crs = self.crs
        # GeoJSON claims degrees whatever it holds.
        if crs and crs.is_geographic and (np.abs(points) > (360, 90)).any():
            crs = None
        # QGIS draws a picture that has no georeferencing below the x axis.
        flip = (1, -1) if not grid.georeferenced and (points[:, 1] <= 0).all() else (1, 1)
        placed = shapely.transform(self.shapes, lambda xy: reproject(xy * flip, crs, grid.crs))
        if grid.is_in_degrees:
            west, east = grid.corners[:, 0].min(), grid.corners[:, 0].max()
            left, _, right, _ = shapely.bounds(placed).T
            for number in np.flatnonzero((left < west) | (right > east)):
                placed[number] = antimeridian.move_onto(placed[number], west, east)
        placed = shapely.transform(placed, grid.locate)
        bounds = shapely.bounds(placed)
        near = ((bounds[:, 2:] >= 0) & (bounds[:, :2] < (grid.width, grid.height))).all(axis=1)
        if not near.any():
            raise OffScene(
                f"{self.name} covers {describe_bounds(points, crs)}, which misses the scene at "
                f"{describe_bounds(grid.corners, grid.crs)}. Check its coordinate system and the scene.",
                field,
            )
        placed[~near] = None
        return np.asarray(placed)


def is_vector(source: Source) -> bool:
    head = source.read(64)
    return (
        head.startswith((_SHAPEFILE, _GEOPACKAGE))
        or head.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"{"
    )


def read_layers(files: Sequence[Source], field: str) -> list[Layer]:
    """Every layer of the vector files among `files`, which may be zipped."""
    sources = list(folders.gather(files))
    layers = [
        layer
        for s in sources
        if is_main(s) and is_vector(s)
        for layer in read_file(s, sources, field)
    ]
    if not layers:
        message = (
            f"{files[0].name} has no shapes. Give GeoJSON, a GeoPackage or a zipped shapefile."
        )
        raise UnreadableFile(message, field)
    return layers


def is_main(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    return suffix not in EXTRAS and not suffix.endswith((*_JOURNALS, "-shm"))


def read_file(source: Source, beside: Sequence[Source], field: str) -> list[Layer]:
    """`beside` may hold the other parts of a shapefile, or a GeoPackage's journal."""
    head = source.read(16)
    if not head.startswith((_SHAPEFILE, _GEOPACKAGE)):
        return [_read_geojson(source, field)]
    # Copies under known names keep GDAL from choosing another driver, from reading other files,
    # and from writing to the user's.
    scratch = Scratch()
    if head == _GEOPACKAGE:
        _copy_geopackage(source, beside, path := scratch.new_path(".gpkg"), field)
    else:
        _copy_shapefile(source, beside, path := scratch.new_path(".shp"), field)
    return _read_with_ogr(source.name, path, field)


def notes_on(source: Source, beside: Sequence[Source]) -> list[str]:
    """A GeoPackage that was sent without its `-wal` looks the same whether or not it had one."""
    head = source.read(20)
    if not (head.startswith(_GEOPACKAGE) and head.endswith(_WAL_VERSIONS)):
        return []
    if _own_path(source) or _find_part(source, f"{source.path.suffix}-wal", beside):
        return []
    return [
        f"{source.name} may have been open in a GIS when it was sent, and then lacks its latest "
        f"edits. Send {source.path.name}-wal with it, or close it first."
    ]


def _copy_geopackage(source: Source, beside: Sequence[Source], path: Path, field: str) -> None:
    before = _own_path(source) and source.stamp
    source.copy_to(path)
    for ending in _JOURNALS:
        if journal := _find_part(source, source.path.suffix + ending, beside):
            journal.copy_to(path.with_name(path.name + ending))
    if before and before != source.stamp:  # the two copies may not fit together
        raise UnreadableFile(f"{source.name} was saved while it was being read. Try again.", field)


def _copy_shapefile(source: Source, beside: Sequence[Source], path: Path, field: str) -> None:
    source.copy_to(path)
    for suffix in SIDECARS:
        if part := _find_part(source, suffix, beside):
            part.copy_to(path.with_suffix(suffix))
        elif suffix in (".shx", ".dbf"):
            message = f"{source.name} needs its {suffix} file. Send all of its parts, or zip them."
            raise UnreadableFile(message, field)
    # Without a .cpg, GDAL takes the text for Latin-1.
    if not path.with_suffix(".cpg").exists() and _holds_utf8(path.with_suffix(".dbf")):
        path.with_suffix(".cpg").write_text("UTF-8")


def _holds_utf8(dbf: Path) -> bool:
    content = dbf.read_bytes()
    records = content[int.from_bytes(content[8:10], "little") :]
    return not records.isascii() and records.decode(errors="ignore").encode() == records


def _find_part(source: Source, suffix: str, beside: Sequence[Source]) -> Source | None:
    """The file of the same name with another suffix. Two folders or zips may each have one."""
    if own := _own_path(source):
        # SQLite keeps a journal beside the file that a link leads to.
        for path in (own, own.resolve()):
            for spelling in (suffix, suffix.upper()):
                if path.with_suffix(spelling).is_file():
                    return Source.of(path.with_suffix(spelling))
        if suffix.endswith(_JOURNALS):
            return None
    wanted = str(source.path.with_suffix("")).lower() + suffix.lower()
    if source.member is not None:
        beside = [other for other in beside if other.content == source.content]
    return next((other for other in beside if other.name.lower() == wanted), None)


def _own_path(source: Source) -> Path | None:
    """Where the user keeps the file: None for an upload, or a member of a zip."""
    content = source.content
    if isinstance(content, Path) and source.member is None and content.suffix:
        return content if content.suffix == source.path.suffix else None
    return None


def _read_with_ogr(name: str, path: Path, field: str) -> list[Layer]:
    import pyogrio

    layers = []
    try:
        with warnings.catch_warnings(action="ignore"):
            spatial = [title for title, kind in pyogrio.list_layers(path) if kind]
            for title in spatial:
                facts, _, shapes, values = pyogrio.raw.read(path, title, force_2d=True)
                columns = dict(zip(facts["fields"], values, strict=True))
                crs = CRS.from_user_input(facts["crs"]) if facts["crs"] else None
                shown = name if len(spatial) == 1 else f"{name}/{title}"
                layers.append(Layer(shown, shapely.from_wkb(shapes, "fix"), columns, crs))
    except (RuntimeError, ValueError, NotImplementedError, shapely.errors.ShapelyError) as error:
        raise UnreadableFile(f"{name} is damaged. Export it again.", field) from error
    return layers


def _read_geojson(source: Source, field: str) -> Layer:
    try:
        document = json.loads(source.read())
        features = document.get("features", [document])
        geometries = (feature.get("geometry", feature) for feature in features)
        shapes = [shapely.force_2d(shapely.geometry.shape(g)) if g else None for g in geometries]
        rows = [dict(feature.get("properties") or {}) for feature in features]
        named = ((document.get("crs") or {}).get("properties") or {}).get("name", "")
        code = re.search(r"EPSG\D+(?:[\d.]*:)?(\d+)$", named)  # a name could otherwise be a URL
        crs = CRS.from_epsg(int(code[1])) if code else LON_LAT
    except (
        *(ValueError, TypeError, LookupError, AttributeError, RecursionError),
        *(CRSError, shapely.errors.ShapelyError),
    ) as error:
        message = f"{source.name} is not valid GeoJSON ({error}). Export it again."
        raise UnreadableFile(message, field) from error
    titles = dict.fromkeys(title for row in rows for title in row)
    columns: dict[str, list[Any]] = {title: [row.get(title) for row in rows] for title in titles}
    return Layer(source.name, np.array(shapes, object), columns, crs)
