"""A real, tiny run of every part."""

import json

import cv2
import numpy as np
import pytest

import made
from fourlens import faces
from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.faces.algorithms import embedding
from fourlens.faces.training import calibration
from fourlens.faces.training.detection_samples import Sampler, Shot
from fourlens.faces.training.scenes import read_scenes
from fourlens.io.sources import Source
from fourlens.numeric.inference import Network
from fourlens.numeric.vectors import normalise
from fourlens.store import models

HEADS = made.astronaut()[:230, 110:340], cv2.resize(made.admiral()[:460, 35:495], (230, 230))
MARKS = [{"box": [70, 62, 90, 112]}, {"box": [302, 55, 88, 115]}]
SCENES = [made.saved(np.hstack(HEADS), f"party/{n}.jpg") for n in range(14)]
BOXES = Source("boxes.json", json.dumps({scene.name: MARKS for scene in SCENES}).encode())
PEOPLE = [
    made.saved(
        np.roll(HEADS[person % 2], (person // 3, 3 * n + person % 3), (0, 1)), f"{person}/{n}.jpg"
    )
    for person in range(60)
    for n in range(2)
]


def pretrain(**options):
    options = faces.PretrainOptions(name="net", samples=128, pretrained=False, **options)
    return faces.pretrain(PEOPLE, options).report


def likeness_to_the_starter(name):
    """The mean cosine between the embeddings that the two give the same faces."""
    chips = np.float32([cv2.resize(head, (embedding.SIDE,) * 2) for head in HEADS])
    graphs = (models.find("faces", one).read("embedder.onnx") for one in (name, "starter"))
    ours, starters = (normalise(Network(graph)(chips)["embedding"]) for graph in graphs)
    return (ours * starters).sum(axis=1).mean()


def test_an_embedder_is_trained_further_calibrated_and_serves_a_gallery():
    saved = pretrain(scenes=SCENES, boxes=BOXES, parts=["embedder"], fine_tune=True)
    assert likeness_to_the_starter("net") > 0.9  # a new network has about 0
    starter = models.find("faces", "starter").manifest.files
    assert {name for name in starter if saved.files[name] != starter[name]} == {
        "embedder.onnx",
        "features.npz",
    }
    faces.train(made.people(), faces.TrainOptions(name="g", base="net"))
    (face,) = faces.identify(made.people()[0], faces.IdentifyOptions(model="g")).report.faces
    assert len(face.candidates) == 2
    with pytest.raises(InvalidOption, match="before its calibration"):
        faces.train(made.people(), faces.TrainOptions(name="h", base="net@1"))


def test_a_detector_is_trained_and_exported():
    saved = pretrain(scenes=SCENES, boxes=BOXES, parts=["detector"])
    starter = models.find("faces", "starter").manifest.files
    assert saved.files["embedder.onnx"] == starter["embedder.onnx"]
    assert saved.files["verifier.onnx"] != starter["verifier.onnx"]
    assert np.isfinite(
        [saved.scores[f"{net}_curve"][-1]["score"] for net in ("proposer", "verifier")]
    ).all()


def test_the_verifiers_targets_are_what_the_starter_says_of_its_samples():
    """So the samples and the decoding agree on mirroring, order and units."""
    from fourlens.faces.model import Base

    landmarks = [[93, 101], [137, 103], [114, 126], [92, 141], [134, 143]]
    boxes = Source("b.json", json.dumps({"0.jpg": [MARKS[0] | {"landmarks": landmarks}]}).encode())
    sampler = Sampler(
        [Shot.read(scene) for scene in read_scenes([made.saved(HEADS[0], "0.jpg")], boxes, [])]
    )
    rng = np.random.default_rng(0)
    pixels, targets = map(
        np.stack, zip(*(sampler.for_verifier(rng) for _ in range(80)), strict=True)
    )
    said, on = Base.named("starter").detector.verifier(pixels)["face"], targets[:, 0] == 1
    assert np.median(np.abs(said - targets)[on, 5:]) < 0.03 < np.median(np.abs(targets[on, 5:]))


def test_boxes_are_matched_by_their_overlap():
    (scene, *_) = read_scenes(SCENES, BOXES, [])
    meets = scene.meets([120 + 120j, 346 + 112j, 346 + 112j], [80 + 100j, 88 + 115j, 30 + 30j])
    assert meets.tolist() == [[True, False], [False, True], [False, False]]
    assert calibration.has_faces_on_both_sides(read_scenes(SCENES, BOXES, []))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"[", "not usable at its start"),
        (b'{"a.jpg": [{"box": [1]}]}', "a.jpg.0.box"),
        (b'{"b.jpg": []}', "names b.jpg"),
    ],
)
def test_a_bad_file_of_boxes_is_explained(content, words):
    with pytest.raises(UnusableExamples, match=words):
        read_scenes(SCENES, Source("boxes.json", content), [])
