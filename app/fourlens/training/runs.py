"""A whole training run: from ImageNet weights or a checkpoint to an exported network."""

import shutil
from hashlib import sha256

import numpy as np

from fourlens.errors import NotInstalled
from fourlens.store import home
from fourlens.training import backbone, export, loop, muon
from fourlens.training.launcher import Schedule, Trained


def train(task: loop.Task, schedule: Schedule, examples: int, fingerprint: bytes) -> Trained:
    """A run with the same examples and length as one that was cut off goes on from its checkpoint."""
    samples = schedule.samples or max(25 * examples, 4000)
    key = sha256(fingerprint + f"{samples} {schedule.pretrained}".encode()).hexdigest()[:16]
    if schedule.pretrained and task.imagenet_weights:
        _start_from(task.imagenet_weights, task)
    checkpoints = home.folder("checkpoints", key)
    curve = loop.fit(task, samples, schedule.patience, checkpoints)
    for_int8 = task.batch(np.random.default_rng(0), 1)[0] if task.int8 else None
    graph = export.to_onnx(task.served or task.model, task.example, for_int8)
    shutil.rmtree(checkpoints)
    return Trained(graph, curve)


def _start_from(repository: str, task: loop.Task) -> None:
    try:
        backbone.load_weights(task.model, backbone.imagenet_weights(repository))
    except OSError as error:
        raise NotInstalled(
            f"The weights {repository} could not be fetched from huggingface.co. Connect to it "
            "once, or set `pretrained` to false.",
            "pretrained",
        ) from error
    if task.dense:
        muon.normalise_kernels(task.model)
