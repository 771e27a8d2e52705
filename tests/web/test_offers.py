import pytest

from fourlens.web.offers import file_name


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        (["party.2026.JPG"], "party.2026-map.tif"),
        (["T33_0412_B02.jp2", "T33_0412_B03.jp2"], "T33_0412-map.tif"),
        (["inbox/a.pdf", "inbox/old/b.pdf"], "inbox-map.tif"),
        (["inbox/a.pdf"], "a-map.tif"),
        (["north.tif", "south.tif"], "north-map.tif"),
        (['-a"b\r\n:ü.png'], "a_b_ü-map.tif"),
        (["\U0001f600" * 200 + ".png"], "\U0001f600" * 50 + "-map.tif"),
        (["...png"], "map.tif"),
        ([], "map.tif"),
    ],
)
def test_a_download_is_named_after_its_inputs(inputs, name):
    assert file_name(inputs, "map", ".tif") == name
