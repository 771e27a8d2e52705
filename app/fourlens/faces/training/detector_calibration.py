"""What a detector's confidence means, from scenes that it did not learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourlens.faces.detector import Detector
from fourlens.faces.options import USUAL_CONFIDENCE, USUAL_MIN_FACE
from fourlens.faces.training.scenes import Scene
from fourlens.io.pictures import read_picture
from fourlens.numeric.arrays import Floats
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map

_FALSE_FACES_A_PHOTO = 0.05  # at the usual `face_confidence`
_LOWEST_CONFIDENCE = 0.2
_CLEAR_SIZE = 32


def has_faces_on_both_sides(scenes: Sequence[Scene]) -> bool:
    """Both among those to learn from, and among those that are held back."""
    clear = [scene for scene in scenes if scene.clear_faces(_CLEAR_SIZE).any()]
    return {scene.held_back for scene in clear} == {False, True}


def calibrate_detector(detector: Detector, scenes: Sequence[Scene]) -> tuple[float, dict[str, Any]]:
    """The shift of its logits that gives the usual confidence its rate of false faces, and its scores."""

    def logits(scene: Scene) -> tuple[Floats, Floats]:
        """Of the false faces, and of the surest find of each clear face."""
        found = detector.search(
            read_picture(scene.source).pixels, _LOWEST_CONFIDENCE, USUAL_MIN_FACE
        )
        sureness = np.array([face.logit for face in found])
        meets = scene.meets([face.centre for face in found], [face.sides for face in found])
        best = np.where(meets, sureness[:, None], -np.inf).max(axis=0, initial=-np.inf)
        return sureness[~meets.any(axis=1)], best[scene.clear_faces(_CLEAR_SIZE)]

    held_back = [scene for scene in scenes if scene.held_back and len(scene.centres)]
    results = track(parallel_map(logits, held_back), "Calibrating the detector", len(held_back))
    false, true = (np.sort(np.concatenate(parts))[::-1] for parts in zip(*results, strict=True))
    allowed = int(_FALSE_FACES_A_PHOTO * len(held_back))
    usual = float(np.log(USUAL_CONFIDENCE / (1 - USUAL_CONFIDENCE)))
    bar = float(false[allowed]) if len(false) > allowed else usual
    return usual - bar, {"faces_found": round(float(np.mean(true > bar)), 4)}
