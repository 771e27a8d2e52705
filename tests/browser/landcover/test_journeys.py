"""From an empty home to a downloaded result, in Chromium."""

import json

import pytest
import rasterio
from playwright.sync_api import expect

import made
from browsing import downloaded, files, press


def test_land_cover(page, accessible):
    bands, truth = made.land()
    accessible()
    press(page, "Land cover")
    press(page, "Label a scene")
    page.set_input_files("#file", files(made.geotiff(bands)))
    press(page, "Open the scene")
    expect(page.locator("#status")).to_contain_text("Add two classes")

    def click(x, y):
        box = page.locator("canvas").bounding_box()
        scale = min(box["width"] / 90, box["height"] / 60)
        page.locator("canvas").click(
            position={
                "x": box["width"] / 2 + (x - 45) * scale,
                "y": box["height"] / 2 + (y - 30) * scale,
            }
        )

    for stripe, name in enumerate(made.SPECTRA):
        page.get_by_label("New class").fill(name)
        page.keyboard.press("Enter")
        page.get_by_label("Polygons" if name == "sand" else "Points").check()
        for x, y in ((5, 5), (25, 8), (22, 50), (6, 44)):
            click(30 * stripe + x, y)
    press(page, "Close the polygon")
    page.get_by_label("Points").check()
    click(10, 30)
    press(page, "Undo")
    expect(page.locator("#bench")).to_have_attribute("data-mapped", "9")
    page.reload()
    page.get_by_label("Prior of water").fill("0.4")
    page.get_by_label("Over the scene").select_option("doubt")
    expect(page.locator("#bench")).to_have_attribute("data-mapped", "9")
    accessible()

    with rasterio.open(downloaded(page, "geotiff")) as out:
        assert (out.read(1) == truth + 1).all()
    assert json.loads(downloaded(page, "json").read_text())["classes"][0]["prior"] == 0.4
    assert downloaded(page, "csv").read_text("utf-8-sig").splitlines()[1].startswith("water,")
    page.get_by_label("Name of the model").fill("delta")
    press(page, "Save model")
    press(page, "Inspect it")
    accessible()
    press(page, "Use it")
    page.set_input_files("#file", files(made.geotiff(made.land(seed=3)[0])))
    press(page, "Make the map")
    expect(page.get_by_role("row", name="forest")).to_contain_text("18.00 ha")
    press(page, "Copy as curl")
    expect(page.locator("pre")).to_contain_text("--form-string 'model=delta'")
    accessible()


@pytest.mark.parametrize("path", ["/landcover", "/landcover/scenes"])
def test_the_example_scene_comes_with_a_map(page, path):
    page.goto(path)
    press(page, "Try a synthetic example")
    expect(page.locator("#bench")).to_have_attribute("data-mapped", "15")
