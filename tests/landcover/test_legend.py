import numpy as np

from fourlens.landcover.legend import UNLIKE_COLOUR, Legend


def test_no_class_is_given_a_colour_like_that_of_what_is_unlike_every_class():
    names = ["forest", "water", "cleared", *"abcdefghijkl"]
    colours = Legend.of(dict.fromkeys(names)).colour_table()[: len(names), :3].astype(int)
    assert np.abs(colours - UNLIKE_COLOUR).sum(axis=1).min() >= 200
