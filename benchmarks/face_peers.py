"""Finding faces beside OpenCV's YuNet, and photo to name beside dlib, with accuracy next to time.

dlib is called as face_recognition calls it. It needs OpenBLAS's headers when it is built, and
FOURLENS_FACE_WEIGHTS, with its five-point shape predictor in the same folder.
"""

from timing import arguments, faster, seconds, seconds_each  # isort: skip

import importlib.util
import os
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from PIL import Image

from face_sets import central, read_wider
from fourlens import faces
from fourlens.errors import NotFound
from fourlens.faces.model import Base
from fourlens.faces.options import USUAL_CONFIDENCE, USUAL_MIN_FACE
from fourlens.io.labels import group_by_label
from fourlens.io.pictures import read_picture
from fourlens.management import lifecycle

given = arguments(__doc__, yunet="onnx/yunet_n_dynamic.onnx of ShiqiYu/libfacedetection.train")
root = given.data / "faces"
scenes = read_wider(root)


def timed(work, items):
    """The results, and the seconds for one."""
    return [work(item) for item in items], seconds_each(work, items)


def recall(finds):
    """From the centres and sides of each scene's boxes."""
    found, false = [], 0
    for scene, (centres, sides) in zip(scenes, finds, strict=True):
        meets = scene.meets(centres, sides)
        found += meets.any(axis=0)[~scene.doubtful & (scene.sizes >= 32)].tolist()
        false += np.count_nonzero(~meets.any(axis=1))
    return f"{np.mean(found):.1%} found at {100 * false / len(scenes):.1f} false in 100 photos"


def compare_finding():
    photos, detector = (
        [read_picture(scene.source).pixels for scene in scenes],
        Base.named("starter").detector,
    )
    finds, ours = timed(
        lambda photo: detector.search(photo, USUAL_CONFIDENCE, USUAL_MIN_FACE), photos
    )
    what = f"finding faces, {recall([([f.centre for f in some], [f.sides for f in some]) for some in finds])}"
    yunet = cv2.FaceDetectorYN.create(str(given.yunet), "", (320, 320), 0.5)

    def find(photo):
        yunet.setInputSize(photo.shape[1::-1])
        rows = yunet.detect(photo)[1]
        return np.empty((0, 15)) if rows is None else rows

    rows, theirs = timed(find, [np.ascontiguousarray(photo[..., ::-1]) for photo in photos])
    for least in (0.7, 0.75, 0.8):
        boxes = [some[some[:, -1] >= least, :4].reshape(-1, 2, 2) @ (1, 1j) for some in rows]
        print(f"YuNet at {least}: {recall([(b[:, 0] + b[:, 1] / 2, b[:, 1]) for b in boxes])}")
    faster(what, ours, "YuNet in OpenCV", theirs, 2)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(given.yunet, options)

    def run_network(photo):
        padded = cv2.copyMakeBorder(
            photo, 0, -len(photo) % 32, 0, -photo.shape[1] % 32, cv2.BORDER_CONSTANT
        )
        session.run(None, {"input": cv2.dnn.blobFromImage(padded)})

    faster(
        "the same",
        ours,
        "YuNet's network alone in onnxruntime",
        seconds_each(run_network, photos),
        2,
    )


def compare_naming():
    import dlib

    assert dlib.DLIB_USE_BLAS, "dlib is several times slower without BLAS. Build it with OpenBLAS."
    weights = Path(os.environ["FOURLENS_FACE_WEIGHTS"])
    hog, shapes = (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(str(weights / "shape_predictor_5_face_landmarks.dat")),
    )
    network = dlib.face_recognition_model_v1(
        str(weights / "dlib_face_recognition_resnet_model_v1.dat")
    )

    def encode(source):
        """Each face's vector, the nearest to the middle first."""
        photo = np.array(Image.open(source.content).convert("RGB"))
        boxes = sorted(
            hog(photo, 1),
            key=lambda b: abs(
                complex(b.center().x, b.center().y) - complex(*photo.shape[1::-1]) / 2
            ),
        )
        return [
            np.array(network.compute_face_descriptor(photo, shapes(photo, box), 1)) for box in boxes
        ]

    people = dict(list(group_by_label(root / "lfw10").items())[::4])
    enrolled = [photo for photos in people.values() for photo in photos[:3]]
    truth, probes = zip(
        *((name, photo) for name, photos in people.items() for photo in photos[3:]), strict=True
    )
    names, vectors = zip(
        *((p.path.parts[0], v) for p in enrolled for v in encode(p)[:1]), strict=True
    )

    def by_dlib(source):
        return [
            names[np.linalg.norm(vectors - vector, axis=1).argmin()] for vector in encode(source)
        ]

    everyday = [scene.source for scene in scenes[::8]]
    said, portrait_time = timed(by_dlib, probes)
    peer = f"dlib, {np.mean([some[:1] == [name] for some, name in zip(said, truth, strict=True)]):.1%} right"
    everyday_time, enrolling_time = seconds_each(by_dlib, everyday), seconds_each(encode, enrolled)
    for method in ("features", "deep"):

        def enrol():
            with suppress(NotFound):
                lifecycle.delete("faces", method)
            faces.train(enrolled, faces.TrainOptions(name=method, method=method))

        faster(
            f"{method}, enrolling a portrait",
            seconds(enrol, 3) / len(enrolled),
            "dlib",
            enrolling_time,
            2,
        )

        def by_us(source):
            return faces.identify(source, faces.IdentifyOptions(model=method)).report

        reports, ours = timed(by_us, probes)
        said = [(face := central(report)) and face.candidates[0].label for report in reports]
        right = np.mean([one == name for one, name in zip(said, truth, strict=True)])
        faster(
            f"{method}, a portrait to its name, {right:.1%} right", ours, peer, portrait_time, 10
        )
        faster(
            f"{method}, an everyday photo to its names",
            seconds_each(by_us, everyday),
            "dlib",
            everyday_time,
            10,
        )


if given.yunet:
    compare_finding()
else:
    print("Finding faces was not compared: give --yunet.")
if importlib.util.find_spec("dlib") and "FOURLENS_FACE_WEIGHTS" in os.environ:
    compare_naming()
else:
    print("Naming was not compared: install dlib, and set FOURLENS_FACE_WEIGHTS.")
