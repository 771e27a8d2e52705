"""The training loop: cosine schedule, validation, early stopping and resumable checkpoints."""

import json
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from llvmlite.binding import get_host_cpu_features

from fourlens.numeric.arrays import Numbers
from fourlens.runtime.progress import track
from fourlens.runtime.scratch import atomic_write
from fourlens.runtime.threads import bounded_map
from fourlens.training import backbone
from fourlens.training.muon import Muon

ROUNDS = 20
_HAS_BFLOAT16 = bool(get_host_cpu_features().get("avx512bf16"))
_BFLOAT16_OPTION = "auto_mixed_precision_onednn_bfloat16"
_LEAST_ROUND_STEPS = 10
_WARMUP_SHARE, _FIRST_RATE_SHARE, _LAST_RATE_SHARE = 0.04, 0.05, 0.005


@dataclass(frozen=True)
class Task:
    """A network and what it learns from."""

    model: keras.Model
    loss: Any
    batch: Callable[[np.random.Generator, float], tuple[Any, Any]]
    """Inputs and targets for one step, given the share of the run that is done."""
    validate: Callable[[], float]
    """The score on held-back examples; higher is better."""
    batch_size: int
    learning_rate: float
    example: Numbers
    """A batch of inputs to check the export with."""
    served: keras.Model | None = None
    """What to export, if it has other outputs than `model`."""
    imagenet_weights: str | None = backbone.IMAGENET_WEIGHTS
    """The repository of the weights to start from."""
    dense: bool = False
    """It is made of plain convolutions, which train faster with Muon and in bfloat16."""
    int8: bool = False
    """It is exported in 8 bits, which makes plain convolutions faster and a little less exact."""
    weight_decay: float = 0.05


def fit(task: Task, samples: int, patience: int, checkpoints: Path) -> list[dict[str, float]]:
    """Train on `samples` examples and leave the best weights in the model.

    The run is validated and saved up to `ROUNDS` times, goes on from `checkpoints` if
    that folder holds one, and stops after `patience` rounds without a better score.
    Returns the samples seen, the loss and the score at each round.
    """
    steps = math.ceil(samples / task.batch_size)
    _compile(task, steps)
    checkpoints.mkdir(parents=True, exist_ok=True)
    record = checkpoints / "curve.json"
    curve: list[dict[str, float]] = json.loads(record.read_text()) if record.exists() else []

    def weights(round_number: int) -> Path:
        return checkpoints / f"{round_number}.weights.h5"

    def best_round() -> int:
        return max(range(len(curve)), key=lambda number: (curve[number]["score"], number))

    if curve:
        task.model.load_weights(weights(len(curve) - 1))
    done = int(curve[-1]["samples"]) // task.batch_size if curve else 0
    round_steps, losses = max(math.ceil(steps / ROUNDS), _LEAST_ROUND_STEPS), []
    for step, (inputs, targets) in enumerate(
        track(_batches(task, done, steps), "Training", steps, done), done
    ):
        if curve and len(curve) - 1 - best_round() >= patience:
            break
        task.model.reset_metrics()
        with _precision(task):
            losses.append(task.model.train_on_batch(inputs, targets, return_dict=True)["loss"])
        if (step + 1) % round_steps == 0 or step + 1 == steps:
            task.model.save_weights(weights(len(curve)))
            seen = (step + 1) * task.batch_size
            curve.append(
                {"samples": seen, "loss": float(np.mean(losses)), "score": task.validate()}
            )
            with atomic_write(record) as draft:
                draft.write_text(json.dumps(curve))
            for number in set(range(len(curve) - 1)) - {best_round()}:
                weights(number).unlink(missing_ok=True)
            losses = []
    task.model.load_weights(weights(best_round()))
    return curve


def _batches(task: Task, first: int, steps: int) -> Iterator[tuple[Any, Any]]:
    """Each is made while the one before is learned.

    Seeding by step makes a resumed run see the batches that it would have seen.
    """

    def batch(step: int) -> tuple[Any, Any]:
        return task.batch(np.random.default_rng(step), step / steps)

    with ThreadPoolExecutor(1) as maker:
        yield from bounded_map(maker, batch, range(first, steps), ahead=2)


@contextmanager
def _precision(task: Task) -> Iterator[None]:
    """Dense convolutions in bfloat16, where the processor has it: 1.5 times as fast."""
    wanted = task.dense and _HAS_BFLOAT16
    tf.config.optimizer.set_experimental_options({_BFLOAT16_OPTION: wanted})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({_BFLOAT16_OPTION: False})


def _compile(task: Task, steps: int) -> None:
    warmup = max(int(steps * _WARMUP_SHARE), 1)
    rate = keras.optimizers.schedules.CosineDecay(
        task.learning_rate * _FIRST_RATE_SHARE,
        max(steps - warmup, 1),
        alpha=_LAST_RATE_SHARE,
        warmup_target=task.learning_rate,
        warmup_steps=warmup,
    )
    decay = task.weight_decay
    if task.dense:
        optimizer = Muon(
            rate, adam_beta_2=0.99, momentum=0.9, weight_decay=decay, adam_weight_decay=decay
        )
    else:
        optimizer = keras.optimizers.AdamW(rate, weight_decay=decay)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    optimizer.build(task.model.trainable_variables)
    task.model.compile(optimizer, task.loss)
