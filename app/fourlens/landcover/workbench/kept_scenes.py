"""Scenes that are kept in the home, each with its labels."""

import json
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from pydantic import ValidationError

from fourlens.errors import NotFound
from fourlens.io.labels import tidy_label
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import csv_bytes
from fourlens.landcover.labels.marks import read_marks
from fourlens.landcover.legend import Legend
from fourlens.landcover.options import LabelOptions, SceneOptions
from fourlens.landcover.reports import ColouredLabels, LabelChange, Labels, SceneReport
from fourlens.landcover.scenes.antimeridian import to_degrees
from fourlens.landcover.scenes.composites import choose_rgb
from fourlens.landcover.scenes.opening import open_scene
from fourlens.landcover.workbench import pyramid
from fourlens.runtime.scratch import atomic_write
from fourlens.store import home, reserve

_ID_BYTES = 12  # too many to guess


@dataclass(frozen=True)
class KeptScene:
    folder: Path
    report: SceneReport

    @property
    def raster_path(self) -> Path:
        return self.folder / "scene.tif"

    @property
    def source(self) -> Source:
        return Source(f"{self.report.name}.tif", self.raster_path)

    def labels(self) -> ColouredLabels:
        return _add_colours(Labels.model_validate_json((self.folder / "labels.json").read_bytes()))

    def save_labels(self, labels: Labels) -> ColouredLabels:
        """Replace all of the labels."""
        with self.locked():
            return _store_labels(labels, self.folder)

    def change_labels(self, change: LabelChange) -> ColouredLabels:
        """Add and remove some labels, and keep whatever others have saved meanwhile."""
        with self.locked():
            return _store_labels(change.apply_to(self.labels()), self.folder)

    def geojson(self) -> Source:
        """In degrees, where the scene has a coordinate system."""
        grid = pyramid.open_pyramid(self.source).scene.grid
        labels, features = self.labels(), []
        for shape in sorted(labels.shapes, key=lambda shape: labels.classes.index(shape.label)):
            points = grid.to_map(np.array(shape.points))
            geometry = shapely.Polygon(points) if len(points) > 2 else shapely.Point(points[0])
            features.append(
                {
                    "type": "Feature",
                    "properties": {"class": shape.label},
                    "geometry": to_degrees(geometry, grid).__geo_interface__,
                }
            )
        collection = {"type": "FeatureCollection", "features": features}
        return Source("labels.geojson", json.dumps(collection).encode())

    def csv(self) -> bytes:
        """A row for each labelled pixel."""
        scene = pyramid.open_pyramid(self.source).scene
        marks, _ = read_marks([self.geojson()], scene, LabelOptions())
        rows = [
            {"class": mark.label.name, "col": column, "row": row}
            for mark in marks
            for column, row in mark.pixels.tolist()
        ]
        return csv_bytes(rows)

    @reserve.released()
    def delete(self) -> None:
        with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch, self.locked():
            self.folder.rename(Path(scratch, "deleted"))
            home.flush(self.folder.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One lock serves all scenes, since a scene's own folder may go while others wait for it."""
        with home.locked("scenes"):
            if not self.folder.exists():
                raise _not_found(self.report.id)
            yield


def create(files: list[Source], options: SceneOptions) -> KeptScene:
    home.check_room()
    scene, bands, _ = open_scene(files, options)
    report = SceneReport(
        id=secrets.token_hex(_ID_BYTES),
        name=tidy_label(files[0].path.stem),
        width=scene.extent.width,
        height=scene.extent.height,
        bands=scene.band_names,
        shown_bands=[band + 1 for band in choose_rgb(scene.band_names)],
        notes=scene.notes,
        context=None,
    )
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        draft = KeptScene(Path(scratch, "draft"), report)
        _store_labels(Labels(), draft.folder)
        pyramid.write_pyramid(scene, bands.names, draft.raster_path)
        (draft.folder / "scene.json").write_text(report.model_dump_json(), "utf-8")
        for path in (*draft.folder.iterdir(), draft.folder):
            home.flush(path)
        draft.folder.rename(home.folder("scenes") / report.id)
    home.flush(home.folder("scenes"))
    return find(report.id)


def find(scene_id: str) -> KeptScene:
    folder = home.root() / "scenes" / scene_id
    if re.fullmatch(f"[0-9a-f]{{{2 * _ID_BYTES}}}", scene_id):
        with suppress(FileNotFoundError):
            return KeptScene(folder, _read_report(folder))
    raise _not_found(scene_id)


def _read_report(folder: Path) -> SceneReport:
    """A damaged one still gives a scene that can be listed and deleted."""
    try:
        return SceneReport.model_validate_json((folder / "scene.json").read_bytes())
    except ValidationError:
        note = "This scene's record is damaged. Export its labels, delete it and upload it again."
        facts = {"width": 0, "height": 0, "bands": [], "shown_bands": [], "notes": [note]}
        return SceneReport.model_validate({"id": folder.name, "name": "damaged", **facts})


@contextmanager
def using(scene_id: str) -> Iterator[KeptScene]:
    """The scene, for work that takes no lock. If it is deleted meanwhile, that is the error."""
    kept = find(scene_id)
    try:
        yield kept
    except Exception as error:
        if kept.folder.exists():
            raise
        raise _not_found(scene_id) from error


def list_reports() -> list[SceneReport]:
    """Newest first."""
    dated = []
    for folder in home.folder("scenes").iterdir():
        with suppress(FileNotFoundError, NotADirectoryError, NotFound):  # just deleted, or no scene
            dated.append(((folder / "scene.json").stat().st_mtime, find(folder.name).report))
    return [report for _, report in sorted(dated, key=lambda pair: -pair[0])]


def _not_found(scene_id: str) -> NotFound:
    return NotFound(f"There is no scene {scene_id!r}. Upload it again.")


def _add_colours(labels: Labels) -> ColouredLabels:
    """With each class listed once. Too many classes are refused."""
    legend = Legend.of(dict.fromkeys([*labels.classes, *(shape.label for shape in labels.shapes)]))
    return ColouredLabels(classes=legend.names, shapes=labels.shapes, colours=legend.colours())


def _store_labels(labels: Labels, folder: Path) -> ColouredLabels:
    coloured = _add_colours(labels)
    with atomic_write(folder / "labels.json") as draft:
        draft.write_text(coloured.model_dump_json(exclude={"colours"}), "utf-8")
        home.flush(draft)
    home.flush(folder)
    return coloured
