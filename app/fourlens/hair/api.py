"""What the hair pipeline offers to web, CLI and Python callers."""

import numpy as np

from fourlens.core.operation import Operation, Output, Plain
from fourlens.core.pipeline import Pipeline
from fourlens.core.reports import Saved
from fourlens.errors import UnreadableFile
from fourlens.hair import model, video
from fourlens.hair.dataset import find_sets
from fourlens.hair.evaluation import score_masks
from fourlens.hair.methods import Neural
from fourlens.hair.options import EvaluateOptions, SegmentOptions, TrainOptions
from fourlens.hair.reports import HairReport, HairScores
from fourlens.hair.result import Hair
from fourlens.hair.segmentation import segment_photo
from fourlens.hair.training import train_model
from fourlens.hair.video.reports import VideoReport
from fourlens.io.encoding import encode_jpeg, encode_png
from fourlens.io.sources import FileLike, FilesLike, Source, as_sources
from fourlens.io.video.containers import KINDS, is_video
from fourlens.store.models import Model
from fourlens.store.records import Records


def segment(file: FileLike, options: SegmentOptions | None = None) -> Hair:
    """Find the hair in a photo."""
    source = Source.of(file)
    if is_video(source):
        raise UnreadableFile(
            f"{source.name} is a video. Give it to `hair/video`, which is the command "
            "`fourlens hair video` and Python's `hair.video.segment`.",
            "file",
        )
    return segment_photo(source, options or SegmentOptions())


def train(files: FilesLike, options: TrainOptions) -> Plain[Saved]:
    """Train a hair network in TensorFlow. Several folders are drawn from equally."""
    return Plain(Saved.of(train_model(as_sources(files), options)))


def evaluate(files: FilesLike, options: EvaluateOptions | None = None) -> Plain[HairScores]:
    """Score hair masks against true ones."""
    pairs = [pair for one_set in find_sets(as_sources(files)) for pair in one_set]
    return Plain(score_masks(pairs, options or EvaluateOptions()))


def warm_up() -> None:
    noise = np.random.default_rng(0).integers(256, size=(48, 48, 3), dtype=np.uint8)
    hair = segment(noise, SegmentOptions(add=[24, 24]))
    hair.logits[:] = 1  # without hair, matting and recolouring would be skipped
    hair.preview()
    hair.svg()


def try_out(saved: Model) -> None:
    """Raises unless the model answers."""
    method = Neural(model.HairNetwork(saved), multiscale=False, beard=False)
    method.find_logits(np.zeros((64, 64, 3), np.uint8))


_DATASET_HELP = "A folder or zip that holds images/ and masks/, with the same names in both."
_OUTPUTS = {
    "mask": Output(".png", "255 where there is hair.", lambda hair: encode_png(hair.mask)),
    "matte": Output(".png", "The same with soft edges.", lambda hair: encode_png(hair.matte)),
    "cutout": Output(
        ".png", "The hair alone, on transparency.", lambda hair: encode_png(hair.cutout())
    ),
    "overlay": Output(
        ".png", "The photo with the hair marked.", lambda hair: encode_png(hair.overlay())
    ),
    "recoloured": Output(
        ".png", "The photo with hair of `colour`.", lambda hair: encode_png(hair.recoloured())
    ),
    "svg": Output(".svg", "The polygons.", Hair.svg),
    "preview": Output(
        ".jpg", "Overlay and recoloured, reduced.", lambda hair: encode_jpeg(hair.preview())
    ),
}
_VIDEO_OUTPUTS = {
    "recoloured": Output(
        ".mp4", "The video with hair of `colour`.", write=video.HairVideo.write_recoloured
    ),
    "matte": Output(".mp4", "White where there is hair.", write=video.HairVideo.write_matte),
}

VIDEO = Operation(
    "hair/video",
    video.segment,
    video.VideoOptions,
    VideoReport,
    "file",
    f"A video: {KINDS}.",
    _VIDEO_OUTPUTS,
    scope="predict",
    always_job=True,
)
SEGMENT = Operation(
    "hair/segment",
    segment,
    SegmentOptions,
    HairReport,
    "file",
    "A photo of one or more people. A video is handed on to `hair/video`.",
    _OUTPUTS,
    scope="predict",
    always_job=False,
    for_videos=VIDEO,
)
TRAIN = Operation(
    "hair/train",
    train,
    TrainOptions,
    Saved,
    "folder",
    _DATASET_HELP,
    scope="full",
    always_job=True,
    teaches=True,
)
EVALUATE = Operation(
    "hair/evaluate",
    evaluate,
    EvaluateOptions,
    HairScores,
    "folder",
    _DATASET_HELP,
    scope="full",
    always_job=True,
)
PIPELINE = Pipeline((SEGMENT, VIDEO, TRAIN, EVALUATE), Records("hair"), warm_up, try_out)
