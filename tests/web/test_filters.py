import pytest

from fourlens.web import filters


@pytest.mark.parametrize(
    ("km2", "shown"),
    [(1234.567, "1,234.57 km²"), (0.18, "18.00 ha"), (0.0009, "900 m²"), (0, "0 m²")],
)
def test_an_area_is_shown_in_a_unit_that_suits_it(km2, shown):
    assert filters.area(km2) == shown


def test_a_margin_takes_the_unit_of_its_area():
    assert filters.area(0.5, like=5.5) == "0.50 km²"
