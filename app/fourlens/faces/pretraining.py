"""`faces pretrain`: the detector, then the embedder on the faces that it aligns, then their calibration."""

import json
from collections.abc import Sequence
from typing import Any

from fourlens.errors import InvalidOption
from fourlens.faces import methods
from fourlens.faces.detector import Detector
from fourlens.faces.model import (
    BASE,
    DETECTOR,
    DETECTOR_FILES,
    EMBEDDER,
    PROPOSER,
    VERIFIER,
    Base,
    Calibration,
)
from fourlens.faces.options import MethodOptions, PretrainOptions
from fourlens.faces.training import calibration, train_detector, train_embedder
from fourlens.faces.training.detector_calibration import calibrate_detector, has_faces_on_both_sides
from fourlens.faces.training.portraits import read_people
from fourlens.faces.training.scenes import read_scenes
from fourlens.io.folders import gather
from fourlens.io.sources import Source
from fourlens.numeric.inference import Network
from fourlens.store import models
from fourlens.training import launcher

_EMBEDDINGS = (methods.Features, methods.Deep)


def pretrain(files: Sequence[Source], options: PretrainOptions) -> models.Model:
    """Each part is saved as a version of the model, so that a run that is cut off loses no finished one."""
    people = read_people(files, options.families)
    scenes = read_scenes(
        list(gather(options.scenes)), options.boxes, list(gather(options.backgrounds))
    )
    parts = options.parts or (["detector", "embedder"] if options.boxes else ["embedder"])
    base = Base.named(options.base)
    data = {
        "people": len(people),
        "photos": sum(len(p.photos) for p in people),
        "scenes": len(scenes),
    }

    def save(files: dict[str, bytes], scores: dict[str, Any], calibrated: bool) -> Base:
        earlier = base.model.manifest
        manifest = models.Manifest(
            pipeline="faces",
            method=BASE,
            labels=[],
            options=options.model_dump(
                include={"samples", "patience", "pretrained", "parts", "base", "fine_tune"}
            ),
            data=data | {"calibrated": calibrated},
            scores=earlier.scores | scores,
        )
        every = [
            *DETECTOR_FILES,
            EMBEDDER,
            *(Calibration.file_name(kind.name) for kind in _EMBEDDINGS),
        ]
        kept = base.read(name for name in every if name not in files)
        return Base(models.save(options.name, manifest, kept | files))

    def start_of(name: str) -> bytes | None:
        return base.read([name])[name] if options.fine_tune else None

    if "detector" in parts:
        if not has_faces_on_both_sides(scenes):
            raise InvalidOption(
                "The detector needs some fifty `scenes` with faces, and their `boxes`.", "boxes"
            )
        proposer, verifier = launcher.run_in_process(
            train_detector, scenes, options.schedule, start_of(PROPOSER), start_of(VERIFIER)
        )
        shift, scores = calibrate_detector(
            Detector(Network(proposer.graph), Network(verifier.graph), 0), scenes
        )
        base = save(
            {
                PROPOSER: proposer.graph,
                VERIFIER: verifier.graph,
                DETECTOR: json.dumps({"logit_shift": shift}).encode(),
            },
            scores | {"proposer_curve": proposer.curve, "verifier_curve": verifier.curve},
            calibrated=base.is_calibrated,
        )
    if "embedder" in parts:
        embedder = launcher.run_in_process(
            train_embedder, people, scenes, base.detector, options.schedule, start_of(EMBEDDER)
        )
        base = save({EMBEDDER: embedder.graph}, {"curve": embedder.curve}, calibrated=False)
    if {"embedder", "calibration"} & set(parts):
        installed = [
            m for m in (kind(MethodOptions(), base) for kind in _EMBEDDINGS) if m.is_installed()
        ]
        calibrations, scores = calibration.calibrate_embeddings(installed, people, scenes)
        base = save(
            {Calibration.file_name(name): one.encode() for name, one in calibrations.items()},
            scores,
            calibrated=True,
        )
    return base.model
