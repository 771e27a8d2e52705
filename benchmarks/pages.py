"""The documents pipeline, against Keras at its fastest and against OpenCV's ORB with SciPy's `vq`."""

from timing import data_folder, faster, line, seconds, seconds_each  # isort: skip

import cv2
import numpy as np
from scipy.cluster.vq import vq

import peers
from fourlens import documents
from fourlens.documents.algorithms import orb
from fourlens.documents.answering import PageClassifier
from fourlens.documents.network_input import make_batch
from fourlens.io.encoding import encode_jpeg
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source

root = data_folder(__doc__) / "documents/rvl-cdip/test"
pages = [read_picture(Source.of(path), "L").pixels for path in sorted(root.glob("*/*"))[::20]]
inputs = [make_batch(page).astype(np.float32) for page in pages]
classifier = PageClassifier.load(documents.ClassifyOptions(text=False))
extractor = classifier.model.extractor
codebook = extractor.codebook

opencv_orb = cv2.ORB.create(edgeThreshold=15)
centres = np.unpackbits(codebook.words, axis=2).astype(np.float32)


def keypoints(page):
    """Those that our grids describe, found ahead so that the peer is not charged for it."""
    scales = []
    page = orb.denoise(page, codebook.sampling.threshold, codebook.sampling.opening)
    for step in codebook.sampling.steps:
        places = orb.describe_grid(page, step, codebook.tests).places * page.shape[::-1]
        scales.append((page, [cv2.KeyPoint(x, y, 31, 0) for x, y in places]))
        page = cv2.resize(page, None, fx=0.5, fy=0.5)
    return scales


def with_opencv(scales):
    for (page, points), words in zip(scales, centres, strict=True):
        if (bits := opencv_orb.compute(page, points)[1]) is not None:
            np.bincount(vq(np.unpackbits(bits, axis=1).astype("f"), words, check_finite=False)[0])


def by_us(content):
    return documents.classify(content, classifier.options).report.model_dump_json()


calls, scans = peers.keras_calls(), [encode_jpeg(page, 85) for page in pages]
times = {name: seconds_each(call, inputs) for name, call in calls.items()}
print("Keras:", ", ".join(f"{name} {time * 1e3:.1f} ms" for name, time in times.items()))
best = min(times, key=times.get)
faster(
    "one page through the network", seconds_each(extractor.network, inputs), best, times[best], 2
)
keras = seconds_each(lambda content: peers.classify_with(calls[best], content), scans)
faster("a JPEG page, file to answer, without OCR", seconds_each(by_us, scans), best, keras, 2)
opencv = seconds_each(with_opencv, [keypoints(page) for page in pages])
faster("codebook features", seconds_each(codebook.histograms, pages), "ORB and vq", opencv, 2)

files = [
    Source(f"{folder.name}/{path.name}", path)
    for folder in sorted(root.iterdir())[:10]
    for path in sorted(folder.iterdir())[:10]
]
teach, ask = (
    documents.TrainOptions(name="m", method="features", text=False),
    documents.ClassifyOptions(model="m"),
)
training = seconds(lambda: documents.train(files, teach), 3)
classifying = seconds(lambda: [documents.classify(file, ask) for file in files], 3)
what = f"training on 10 × 10 pages: {training:.2f} s; classifying them: {classifying:.2f} s"
line(what, training / classifying, 2, at_most=True)
