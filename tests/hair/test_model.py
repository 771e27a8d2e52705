import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

import made
from fourlens import hair
from fourlens.hair import model
from fourlens.hair.face_regions import find_faces
from fourlens.numeric.metrics import iou
from fourlens.training.launcher import Trained

PHOTO, HAIR = made.portrait()
SKIN = PHOTO[..., 0] == 226


def save_network(*limits, slope=-1):
    """For each output, hair is whatever has less blue than its limit."""
    weights = {"blue": [[0], [0], [slope]], "limits": limits}
    nodes = [
        helper.make_node("MatMul", ["pixels", "blue"], ["darkness"]),
        helper.make_node("Add", ["darkness", "limits"], [model.OUTPUT]),
    ]
    graph = helper.make_graph(
        nodes,
        "threshold",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, None)],
        [helper.make_tensor_value_info(model.OUTPUT, TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(values), name) for name, values in weights.items()],
    )
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    trained = Trained(network.SerializeToString(), [{"score": 1}])
    model.save(trained, hair.TrainOptions(name="own"), [1], 0)


def mask(**options):
    return hair.segment(
        made.saved(PHOTO, "a.png"), hair.SegmentOptions(model="own", **options)
    ).mask


@pytest.mark.parametrize("quality", ["best", "fast"])
def test_beard_chooses_the_second_output(quality):
    save_network(100, 200)
    assert iou(mask(quality=quality), HAIR) > 0.95
    assert iou(mask(quality=quality, beard=True), HAIR | SKIN) > 0.95


def test_a_model_with_one_output_answers_with_it_either_way():
    save_network(200)
    assert iou(mask(), HAIR | SKIN) > 0.95
    assert (mask(beard=True) == mask()).all()


def test_a_beard_never_covers_the_lips_and_a_close_look_adds_only_to_the_lower_face():
    photo = cv2.resize(made.astronaut()[:260, 100:360], None, fx=2, fy=2)
    (face,) = find_faces(photo, 0.65, 100)
    eyes, mouth = face.landmarks[:2].mean(), face.landmarks[3:].mean()
    places = [eyes - (mouth - eyes) / 2, mouth, mouth + 0.45 * (mouth - eyes)]

    def marked():
        found = hair.segment(photo, hair.SegmentOptions(model="own", beard=True)).mask
        return [bool(found[round(place.imag), round(place.real)]) for place in places]

    save_network(-99, 999)
    assert marked() == [True, False, True]
    save_network(999)
    assert marked() == [True, True, True]
    save_network(-9, -0.2, slope=0)  # it doubts that there is a beard, everywhere
    assert marked() == [False, False, True]


@pytest.mark.parametrize(("limits", "expected"), [((50, 50), HAIR), ((50,), np.ones_like(HAIR))])
def test_a_dim_photo_is_brightened_except_for_a_model_with_one_output(limits, expected):
    save_network(*limits)
    found = hair.segment(PHOTO // 6, hair.SegmentOptions(model="own", quality="fast")).mask
    assert iou(found, expected) > 0.9
