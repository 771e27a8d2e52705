import re

import pytest

import made
from fourlens import landcover
from fourlens.errors import InvalidOption

SCENE = made.geotiff(made.land()[0])
LABELS = made.table(made.points())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"area": "park.geojson", "bbox": "15,36,16,37"}, "`area` or `bbox`, not both"),
        ({"mask_kind": "scl"}, "Give both, or neither"),
        ({"priors": "water:0.2,water:0.3"}, "give each class one share"),
        ({"model": "m", "labels": LABELS, "test_labels": LABELS}, "`test_labels`, not both"),
    ],
)
def test_no_option_overrides_another(given, message):
    with pytest.raises(InvalidOption, match=message):
        landcover.EvaluateOptions.parse(given)


@pytest.mark.parametrize("kind", [landcover.ClassifyOptions, landcover.EvaluateOptions])
@pytest.mark.parametrize(("own", "other"), [("robust", "textbook"), ("textbook", "robust")])
def test_a_model_takes_no_method_but_its_own(kind, own, other):
    landcover.train(SCENE, landcover.TrainOptions(name="m", labels=LABELS, method=own))
    assert kind(model="m", method=own).method == own
    with pytest.raises(InvalidOption, match=f"m is `{own}`, so `method` cannot be `{other}`"):
        kind(model="m", method=other)


def test_the_form_as_it_opens_works_with_a_model_of_any_method(client):
    landcover.train(SCENE, landcover.TrainOptions(name="m", labels=LABELS, method="textbook"))
    choices = re.search(
        r'name="method".*?</select>', client.get("/landcover/classify").text, re.DOTALL
    )[0]
    assert "selected" not in choices
    first = re.search(r'<option value="(\w*)"', choices)[1]
    form = {"file": made.upload(SCENE), "model": "m", "method": first}
    assert client.post("/api/v1/landcover/classify", data=form).json["method"] == "textbook"
