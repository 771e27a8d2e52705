"""Mean shift against cv2.pyrMeanShiftFiltering, and hair masks against decoding their photo."""

from timing import data_folder, faster, line, seconds, seconds_each  # isort: skip

import io

import cv2
import numpy as np
from PIL import Image

from fourlens import hair, meanshift
from fourlens.io.encoding import encode_jpeg
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.meanshift.algorithms.mean_shift import MeanShift, find_modes
from fourlens.meanshift.regions import find_regions

paths = sorted((data_folder(__doc__) / "hair/figaro/test/images").iterdir())[::42]
portraits = [read_picture(Source.of(path)).pixels for path in paths]


def resized(side):
    return [cv2.resize(one, (side, side), interpolation=cv2.INTER_CUBIC) for one in portraits]


def opencv(shift, levels):
    """With the same reach in space and in colour, and the same steps."""
    reach = round(shift.radius / shift.spatial_weight**0.5)
    stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, shift.iterations, shift.convergence)
    return seconds_each(
        lambda photo: cv2.pyrMeanShiftFiltering(photo, reach, shift.radius, None, levels, stop),
        photos,
    )


photos = resized(512)
for reach, goal in ((7, 2), (15, 3)):
    shift = MeanShift(16, 16, (16 / reach) ** 2, 1, 5)
    ours = seconds_each(lambda photo: find_modes(photo, shift), photos)
    faster(f"exact mean shift, 512², radius {reach}", ours, "OpenCV", opencv(shift, 0), goal)

# Our reach counts on the coarse grid, so OpenCV's is widened by as much. It only filters.
default = meanshift.SegmentOptions()
widened = default.model_copy(
    update={"spatial_weight": default.spatial_weight * (default.grid / 512) ** 2}
)
peer, levels = min((opencv(widened.shift, levels), levels) for levels in (1, 2, 3))
ours = seconds_each(lambda photo: find_regions(photo, default), photos)
faster("default regions, merged, 512²", ours, f"OpenCV with {levels} more levels", peer, 2)

for side in (512, 3500):
    files = [encode_jpeg(photo) for photo in resized(side)]
    decoding = seconds_each(lambda content: Image.open(io.BytesIO(content)).load(), files)
    for quality in ("best", "fast"):
        options = hair.SegmentOptions(quality=quality)
        ours = seconds_each(lambda content: hair.segment(content, options).mask, files)
        costs = (
            f"{ours * 1e3:.1f} ms; decoding: {decoding * 1e3:.1f} ms; {ours / decoding:.1f} times"
        )
        print(f"the {quality} hair mask of a JPEG of {side}²: {costs}", flush=True)

small, large = (encode_jpeg(resized(side)[0]) for side in (1000, 3162))
for what, work in (("hair", lambda file: hair.segment(file).mask), ("regions", meanshift.segment)):
    times = [seconds(lambda: work(file), 3) for file in (small, large)]
    line(f"{what} at 1 and 10 megapixels: {np.round(times, 2)} s", times[1] / times[0], 10, True)
