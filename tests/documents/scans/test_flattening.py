import cv2
import numpy as np
import pytest

import made
import office
from fourlens.documents.scans import flattening
from paper import pale, turned

PAGE = made.page("table")


@pytest.mark.parametrize("desk", [25, 110, 195])
@pytest.mark.parametrize(
    "corners",
    [
        [(0.15, 0.1), (0.85, 0.1), (0.85, 0.9), (0.15, 0.9)],
        [(0.25, 0.15), (0.8, 0.18), (0.95, 0.9), (0.06, 0.85)],
        [(0.35, 0.1), (0.9, 0.25), (0.65, 0.85), (0.1, 0.7)],
    ],
)
def test_a_page_on_a_desk_comes_out_as_if_scanned(corners, desk):
    photo = office.photographed(PAGE, corners, desk, size=(750, 1000))
    assert flattening.may_show_desk(photo)
    found = flattening.find_corners(photo)
    assert found == pytest.approx(np.array(corners), abs=0.012)
    flat = flattening.flatten(photo, found, 1000)
    assert np.percentile(flat[850:], 2) > 240
    coarse = [
        cv2.resize(page, (15, 20), interpolation=cv2.INTER_AREA).ravel() for page in (flat, PAGE)
    ]
    assert np.corrcoef(coarse)[0, 1] > 0.9


def test_scans_slides_and_snapshots_stay_whole():
    rimmed = np.pad(turned(PAGE, 2), 60)
    slide = np.pad(PAGE, ((200, 40), (40, 40)), constant_values=120)
    snapshots = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) for p in (made.astronaut(), made.admiral())]
    assert [flattening.find_corners(picture) for picture in (rimmed, slide, *snapshots)] == [
        None
    ] * 4
    assert not flattening.may_show_desk(PAGE)


def test_nothing_is_cut_off_that_has_print_on_it():
    form = pale(made.page("letter"), 20, 205)
    form[640:940, 150:650] = 243
    slips = np.full((1000, 770), 120, np.uint8)
    slips[50:550, 40:380], slips[450:900, 420:740] = (
        pale(PAGE, 20, 240)[:500, :340],
        pale(PAGE, 20, 240)[:450, :320],
    )
    assert [flattening.find_corners(picture) for picture in (form, slips)] == [None, None]
