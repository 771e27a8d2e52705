from fourlens.core.fields import fields
from fourlens.documents import CompareOptions, TrainOptions
from fourlens.documents.content.model import CONTENT
from fourlens.documents.pagewise.methods import METHODS, VISUAL_WORD_METHODS


def test_the_methods_that_are_offered_are_those_that_exist():
    assert set(fields(TrainOptions)["method"].choices) == {CONTENT, *METHODS}
    assert set(fields(CompareOptions)["method"].choices) == set(VISUAL_WORD_METHODS)
