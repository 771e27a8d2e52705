"""Scenes that are kept in the home, each with its labels."""

import json
import re
import secrets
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
from fourlens.landcover.options import LabelOptions, SceneOptions
from fourlens.landcover.reports import KeptLabels, LabelChange, SceneReport
from fourlens.landcover.scenes.antimeridian import to_degrees
from fourlens.landcover.scenes.composites import choose_rgb
from fourlens.landcover.scenes.opening import open_scene
from fourlens.landcover.workbench import pyramid, synthetic
from fourlens.landcover.workbench.label_changes import apply_change, colours_of, complete
from fourlens.store import home, reserve

_ID_BYTES = 12  # too many to guess
_EXAMPLE_ID = "e" * 2 * _ID_BYTES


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

    def labels(self) -> KeptLabels:
        stored = KeptLabels.model_validate_json((self.folder / "labels.json").read_bytes())
        return complete(stored)  # those of release 0.1.0 have no colours

    def save_labels(self, labels: KeptLabels) -> KeptLabels:
        """Replace all of the labels."""
        with self.locked():
            return _store_labels(labels, self.folder)

    def change_labels(self, change: LabelChange) -> KeptLabels:
        """Keep whatever others have saved meanwhile."""
        with self.locked():
            return _store_labels(apply_change(self.labels(), change), self.folder)

    def geojson(self, labels: KeptLabels | None = None) -> Source:
        """Its labels with their colours. In degrees, where the scene has a coordinate system."""
        grid = pyramid.open_pyramid(self.source).scene.grid
        labels, features = labels or self.labels(), []
        colours = colours_of(labels)
        for shape in sorted(labels.shapes, key=lambda shape: labels.classes.index(shape.label)):
            points, *holes = (grid.to_map(np.array(ring)) for ring in (shape.points, *shape.holes))
            is_polygon = len(points) > 2
            geometry = shapely.Polygon(points, holes) if is_polygon else shapely.Point(points[0])
            features.append(
                {
                    "type": "Feature",
                    "properties": {"class": shape.label, "colour": colours[shape.label]},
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
        with home.temporary() as scratch, self.locked():
            self.folder.rename(scratch / "deleted")
            home.flush(self.folder.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One lock serves all scenes, since a scene's own folder may go while others wait for it."""
        with home.locked("scenes"):
            if not self.folder.exists():
                raise _not_found(self.report.id)
            yield


def create(name: str, files: list[Source], options: SceneOptions) -> KeptScene:
    return _create(secrets.token_hex(_ID_BYTES), name, files, options, KeptLabels())


def example() -> KeptScene:
    """There is one, which is made when it is first asked for, and again once it is deleted."""
    with home.locked("scenes"):
        with suppress(NotFound):
            return find(_EXAMPLE_ID)
        source, labels = synthetic.make_scene()
        return _create(_EXAMPLE_ID, source.path.stem, [source], SceneOptions(), labels)


def _create(
    scene_id: str, name: str, files: list[Source], options: SceneOptions, labels: KeptLabels
) -> KeptScene:
    home.check_room()
    scene, bands, _ = open_scene(files, options)
    report = SceneReport(
        id=scene_id,
        name=tidy_label(name),
        width=scene.extent.width,
        height=scene.extent.height,
        bands=scene.band_names,
        shown_bands=_choose_shown(scene.band_names),
        notes=scene.notes,
        context=None,
    )
    with home.temporary() as scratch:
        draft = KeptScene(scratch / "draft", report)
        _store_labels(labels, draft.folder)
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
        report = SceneReport.model_validate_json((folder / "scene.json").read_bytes())
    except ValidationError:
        note = "This scene's record is damaged. Export its labels, delete it and upload it again."
        facts = {"width": 0, "height": 0, "bands": [], "shown_bands": [], "notes": [note]}
        return SceneReport.model_validate({"id": folder.name, "name": "damaged", **facts})
    # Release 0.1.0 knew true colour by fewer names.
    return report.model_copy(update={"shown_bands": _choose_shown(report.bands)})


def _choose_shown(band_names: list[str]) -> list[int]:
    return [band + 1 for band in choose_rgb(band_names)]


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


def _store_labels(labels: KeptLabels, folder: Path) -> KeptLabels:
    """With every colour, so that no class changes its own when others come and go."""
    labels = complete(labels)
    home.write_text(folder / "labels.json", labels.model_dump_json())
    return labels
