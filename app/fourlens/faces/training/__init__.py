"""The networks of the faces pipeline, and the samples that they learn from.

The functions here are for `launcher.run_in_process`: they import TensorFlow. Each goes on from the
graphs that it is given, and else starts anew.
"""

from collections.abc import Sequence

from fourlens.faces.detector import Detector
from fourlens.faces.training.portraits import Person
from fourlens.faces.training.scenes import Scene
from fourlens.training.launcher import Schedule, Trained


def train_detector(
    scenes: Sequence[Scene], schedule: Schedule, proposer: bytes | None, verifier: bytes | None
) -> tuple[Trained, Trained]:
    """The proposer and the verifier."""
    from fourlens.faces.training import detector

    return detector.train(scenes, schedule, proposer, verifier)


def train_embedder(
    people: Sequence[Person],
    scenes: Sequence[Scene],
    detector: Detector,
    schedule: Schedule,
    base: bytes | None,
) -> Trained:
    from fourlens.faces.training import embedder

    return embedder.train(people, scenes, detector, schedule, base)
