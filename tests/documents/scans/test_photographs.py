from dataclasses import replace

import cv2
import numpy as np
import pytest

import made
from fourlens import documents
from fourlens.documents.answering import PageClassifier
from fourlens.documents.model import load_model
from fourlens.documents.scans import photographs
from fourlens.documents.scans.pages import map_pages
from fourlens.io.encoding import encode_png
from fourlens.store.examples import Example
from paper import on_a_desk, pale


def grey(photo, size=(1000, 1000)):
    return cv2.resize(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), size)


@pytest.mark.parametrize("model", ["starter", "own"])
def test_a_snapshot_goes_to_review(model):
    if model == "own":
        options = documents.TrainOptions(name="own", method="codebook", words=32, sample=2000)
        documents.train(made.pages(), options)
    batch = [made.saved(made.astronaut(), "a.jpg"), made.saved(made.admiral(), "b.jpg")]
    filed = documents.sort(batch, documents.ClassifyOptions(model=model)).report.documents
    assert [(d.label, d.review) for d in filed] == [(None, "photograph")] * 2


def test_paper_is_no_photograph_even_with_one_on_it():
    illustrated = made.page("columns")
    illustrated[:500] = grey(made.astronaut(), (770, 500))
    halftone = np.random.default_rng(0).integers(256, size=(2000, 2000))
    printed = np.where(grey(made.astronaut(), (2000, 2000)) > halftone, 255, 0).astype(np.uint8)
    shading = np.linspace(20, 140, 770).astype(np.uint8)
    pages = [
        illustrated,
        cv2.resize(printed, (1000, 1000), interpolation=cv2.INTER_AREA),
        np.maximum(~made.page("letter"), shading),
        pale(made.page("chart"), 20, 110),
        *(on_a_desk(made.page(kind)) for kind in ("letter", "table", "columns")),
    ]
    assert [photographs.is_photograph(page) for page in pages] == [False] * len(pages)


def test_a_type_that_was_taught_with_photographs_is_given_to_them():
    examples = [
        Example("portrait", "a.png", encode_png(grey(made.admiral())), None),
        Example("letter", "b.png", encode_png(made.page("letter")), None),
    ]
    assert photographs.find_photographic_types(examples) == ["portrait"]

    starter = load_model("starter")
    tuning = starter.tuning.model_copy(update={"photographic_types": starter.labels})
    taught = PageClassifier(
        replace(starter, tuning=tuning), documents.ClassifyOptions(), False, None
    )
    [page] = map_pages(taught.classify, made.saved(made.admiral(), "a.png"), None, None)
    assert page.answer.review != "photograph"
