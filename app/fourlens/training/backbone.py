"""MobileNetV3-large in Keras, with layers named after timm's ImageNet weights.

Howard et al., "Searching for MobileNetV3", ICCV 2019.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import keras
from keras import layers, ops

from fourlens.numeric.arrays import Floats

Tensor: TypeAlias = Any

IMAGENET_WEIGHTS = "timm/mobilenetv3_large_100.ra_in1k"

# For each block: kernel, expanded channels, output channels, squeezed channels, stride.
STAGES = (
    [(3, 16, 16, 0, 1)],
    [(3, 64, 24, 0, 2), (3, 72, 24, 0, 1)],
    [(5, 72, 40, 24, 2), (5, 120, 40, 32, 1), (5, 120, 40, 32, 1)],
    [(3, 240, 80, 0, 2), (3, 200, 80, 0, 1), (3, 184, 80, 0, 1), (3, 184, 80, 0, 1)],
    [(3, 480, 112, 120, 1), (3, 672, 112, 168, 1)],
    [(5, 672, 160, 168, 2), (5, 960, 160, 240, 1), (5, 960, 160, 240, 1)],
)


class BatchNorm(layers.BatchNormalization):
    """Batch normalisation on TensorFlow's fused kernel, which trains 1.4 times as fast on a CPU."""

    def call(self, inputs: Tensor, training: bool | None = None) -> Tensor:
        if not training or keras.backend.backend() != "tensorflow":
            return super().call(inputs, training=training)
        import tensorflow as tf

        if not self.trainable:
            return tf.compat.v1.nn.fused_batch_norm(
                inputs, *(weight.value for weight in self.weights), self.epsilon, is_training=False
            )[0]
        outputs, *statistics = tf.compat.v1.nn.fused_batch_norm(
            inputs, self.gamma.value, self.beta.value, epsilon=self.epsilon
        )
        for moving, now in zip((self.moving_mean, self.moving_variance), statistics, strict=True):
            moving.assign(self.momentum * moving + (1 - self.momentum) * now)
        return outputs


def rescale(pixels: Tensor) -> Tensor:
    """From 0 to 255, to ImageNet's mean of 0 and spread of 1."""
    return layers.Rescaling(1 / 57.6, -1.99)(pixels)


def normalised(x: Tensor, activation: str | None, name: str | None = None) -> Tensor:
    x = BatchNorm(momentum=0.97, epsilon=1e-5, name=name)(x)
    return layers.Activation(activation)(x) if activation else x


def pointwise(x: Tensor, channels: int, name: str | None = None) -> Tensor:
    return layers.Conv2D(channels, 1, use_bias=False, name=name)(x)


def stages(pixels: Tensor, skip_rate: float = 0.0) -> list[Tensor]:
    """The output of each stage, at strides 2, 4, 8, 16, 16 and 32, for pixels from 0 to 255.

    `skip_rate` is the share of samples that skip the last residual block in training;
    earlier blocks are skipped less often.
    """
    # onnxruntime takes a millisecond longer over an array whose last axis has length 1.
    grey = pixels.shape[3] == 1
    x = ops.expand_dims(rescale(ops.squeeze(pixels, 3)), 3) if grey else rescale(pixels)
    x = layers.Conv2D(16, 3, 2, "same", use_bias=False, name="conv_stem")(x)
    x = normalised(x, "hard_swish", "bn1")
    outputs = []
    for stage, blocks in enumerate(STAGES):
        for index, shape in enumerate(blocks):
            activation = "relu" if stage < 3 else "hard_swish"
            y = _block(x, shape, activation, f"blocks.{stage}.{index}")
            if y.shape[-1] == x.shape[-1]:
                rate = skip_rate * stage / (len(STAGES) - 1)
                y = x + (layers.Dropout(rate, (None, 1, 1, 1))(y) if rate else y)
            x = y
        outputs.append(x)
    return outputs


def widened(last_stage: Tensor) -> Tensor:
    """The 960 channels that a classifier pools."""
    return normalised(pointwise(last_stage, 960, "blocks.6.0.conv"), "hard_swish", "blocks.6.0.bn1")


def _block(x: Tensor, shape: tuple[int, ...], activation: str, name: str) -> Tensor:
    kernel, expanded, channels, squeezed, stride = shape
    norms = (f"{name}.bn{number}" for number in (1, 2, 3))
    expands = expanded != x.shape[-1]
    if expands:
        x = normalised(pointwise(x, expanded, f"{name}.conv_pw"), activation, next(norms))
    x = layers.DepthwiseConv2D(kernel, stride, "same", use_bias=False, name=f"{name}.conv_dw")(x)
    x = normalised(x, activation, next(norms))
    if squeezed:
        gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
        gate = layers.Conv2D(squeezed, 1, activation="relu", name=f"{name}.se.conv_reduce")(gate)
        gate = layers.Conv2D(expanded, 1, name=f"{name}.se.conv_expand")(gate)
        x = x * layers.Activation("hard_sigmoid")(gate)
    x = pointwise(x, channels, f"{name}.conv_pwl" if expands else f"{name}.conv_pw")
    return normalised(x, None, next(norms))


def imagenet_weights(repository: str) -> Mapping[str, Floats]:
    """Downloaded from huggingface.co once, then read from its cache."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    weights: dict[str, Floats] = load_file(hf_hub_download(repository, "model.safetensors"))
    return weights


def load_weights(model: keras.Model, weights: Mapping[str, Floats]) -> None:
    """Fill the backbone's layers from weights in PyTorch's layout."""
    for layer in model.layers:
        if f"{layer.name}.weight" not in weights:
            continue
        parts = ("weight", "bias", "running_mean", "running_var")[: len(layer.weights)]
        values = [weights[f"{layer.name}.{part}"] for part in parts]
        if isinstance(layer, layers.DepthwiseConv2D):
            values[0] = values[0].transpose(2, 3, 0, 1)
        elif isinstance(layer, layers.Conv2D):
            values[0] = values[0].transpose(2, 3, 1, 0)
            if layer.kernel.shape[2] == 1:  # grey input: the three colours are equal
                values[0] = values[0].sum(axis=2, keepdims=True)
        layer.set_weights(values)
