"""A kept scene's random sample, with the map that it was drawn from and the answers so far."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fourlens.core.reports import Report
from fourlens.errors import Conflict, NotFound, TooLarge, TooLong
from fourlens.io.sources import Source
from fourlens.landcover import api
from fourlens.landcover.maps.geotiff import write_map
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.options import SampleOptions
from fourlens.landcover.reference.answers import Answers
from fourlens.landcover.reference.estimation import estimate_areas
from fourlens.landcover.reference.sample import Sample
from fourlens.landcover.reports import AreaReport, KeptSampleReport, SampleReport
from fourlens.landcover.workbench import mapping
from fourlens.landcover.workbench.kept_scenes import KeptScene
from fourlens.runtime.scratch import atomic_write
from fourlens.store import home, reserve

_RECORD, _MAP = "sample.json", "sampled-map.tif"


class _Record(Report):
    drawn: SampleReport
    pixels: list[tuple[int, int]]
    strata: list[int]
    answers: list[str | None]


@dataclass(frozen=True)
class KeptSample:
    """The scene's labels may change afterwards. The sample stays that of the map as it was."""

    scene: KeptScene

    @property
    def exists(self) -> bool:
        return (self.scene.folder / _RECORD).exists()

    @property
    def map_path(self) -> Path:
        self._read()
        return self.scene.folder / _MAP

    def draw(self, options: SampleOptions) -> KeptSampleReport:
        scene = self.scene
        self._check_none()
        home.check_room()
        with home.temporary() as scratch:
            try:
                write_map(mapping.map_scene(scene), path := scratch / _MAP)
            except TooLong as error:
                raise TooLarge(
                    "The scene is too large to map in one request. Download its map, and draw the "
                    "sample from that file."
                ) from error
            sample = api.sample(path, options)
            record = _Record(
                drawn=sample.report,
                pixels=sample.pixels.tolist(),
                strata=sample.strata.tolist(),
                answers=[None] * len(sample.pixels),
            )
            home.flush(path)
            with scene.locked():
                self._check_none()
                path.replace(scene.folder / _MAP)
                self._write(record)
        return self.report()

    def report(self) -> KeptSampleReport:
        """Without the map's class at each point, which would sway whoever labels it."""
        record = self._read()
        names = [*(stratum.label for stratum in record.drawn.strata), *filter(None, record.answers)]
        classes = list(dict.fromkeys(names))
        return KeptSampleReport(classes=classes, pixels=record.pixels, answers=record.answers)

    def answer(self, number: int, label: str | None) -> None:
        """Points are numbered from 1."""
        with self.scene.locked():
            record = self._read()
            if not 0 < number <= len(record.answers):
                raise NotFound(f"The sample's points are numbered 1 to {len(record.answers)}.")
            record.answers[number - 1] = label
            self._write(record)

    def estimate(self) -> AreaReport:
        record = self._read()
        return estimate_areas(
            Answers(record.drawn.strata, np.array(record.strata), record.answers, [])
        )

    def csv(self) -> bytes:
        record, land = self._read(), StoredMap.open(Source.of(self.map_path))
        pixels, strata = np.array(record.pixels), np.array(record.strata)
        return Sample(land, record.drawn, pixels, strata, record.answers).encode_csv()

    @reserve.released()
    def delete(self) -> None:
        with self.scene.locked():
            self._read()
            (self.scene.folder / _RECORD).unlink()
            (self.scene.folder / _MAP).unlink(missing_ok=True)
            home.flush(self.scene.folder)

    def _check_none(self) -> None:
        if self.exists:
            raise Conflict("The scene has a sample already. Delete it to draw another.")

    def _read(self) -> _Record:
        try:
            return _Record.model_validate_json((self.scene.folder / _RECORD).read_bytes())
        except FileNotFoundError:
            raise NotFound("The scene has no sample. Draw one first.") from None

    def _write(self, record: _Record) -> None:
        with atomic_write(self.scene.folder / _RECORD) as draft:
            draft.write_text(record.model_dump_json(), "utf-8")
            home.flush(draft)
        home.flush(self.scene.folder)
