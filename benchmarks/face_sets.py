"""What the face benchmarks share."""

import numpy as np

from fourlens.faces.training.scenes import read_scenes
from fourlens.io.folders import gather
from fourlens.io.sources import Source


def read_wider(root):
    return read_scenes(list(gather(root / "wider/test")), Source.of(root / "wider/test.json"), [])


def central(report):
    """The face nearest the middle, which is the one that LFW names. None if there is none."""

    def off_centre(face):
        x, y, width, height = face.box
        return np.hypot(x + (width - report.width) / 2, y + (height - report.height) / 2)

    return min(report.faces, key=off_centre, default=None)
