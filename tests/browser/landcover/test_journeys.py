"""From an empty home to a downloaded result, in Chromium."""

import json
import re

import rasterio
from playwright.sync_api import expect

import made
import terrain
from browsing import (
    agree,
    click_picture,
    downloaded,
    drop,
    files,
    on_both_screens,
    press,
    saved_by_curl,
)

BANDS, TRUTH = made.land()
SIZE = TRUTH.shape[::-1]


def expect_mapped(page, count):
    expect(page.locator("#bench")).to_have_attribute("data-mapped", str(count))


@on_both_screens
def test_a_scene_is_labelled_and_its_model_maps_another(page, accessible):
    press(page, "Land cover")
    accessible()
    page.set_input_files("#file", files(made.geotiff(BANDS, "delta.tif")))
    press(page, "Open the scene")
    expect(page.locator("#status")).to_contain_text("Add two classes")
    page.locator("#downloads .primary").click()
    expect(page.locator("#downloads .error")).to_have_text(
        "There is no map yet. Label two classes first."
    )

    for stripe, name in enumerate(made.SPECTRA):
        page.get_by_label("New class").fill(name)
        page.keyboard.press("Enter")
        page.get_by_label("Polygon" if name == "sand" else "Point", exact=True).check()
        for x, y in ((5, 25), (15, 34), (18, 52), (6, 44)):
            click_picture(page, 30 * stripe + x, y, SIZE)
    press(page, "Finish")
    page.get_by_label("Colour of sand").fill("#aa5500")
    page.get_by_text("Priors: estimated").click()
    page.get_by_label("Prior of water").fill("0.4")
    expect(page.locator(".prior output")).to_have_text(["40%", "≈30%", "≈30%"])
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.9)
    accessible()
    page.reload()
    expect(page.locator("#priors summary")).to_have_text("Priors: 1 set")
    page.get_by_label("Over the scene").select_option("doubt")
    expect_mapped(page, 9)

    name, path = downloaded(page)
    with rasterio.open(path) as out:
        assert (name, out.colormap(1)[3]) == ("delta-map.tif", (170, 85, 0, 255))
        assert (out.read(1) == TRUTH + 1).all()
    report = json.loads(downloaded(page, "Report (JSON)")[1].read_text())
    assert report["classes"][0]["prior"] == 0.4

    press(page, "Save model…")
    page.get_by_role("textbox", name="Name").fill("delta")
    press(page, "Save the model")
    press(page, "Use it")
    page.set_input_files("#file", files(made.geotiff(made.land(seed=3)[0])))
    press(page, "Make the map")
    expect(page.get_by_role("row", name="water")).to_contain_text(re.compile("18.00 ha.*40.0%"))
    expect(page.get_by_role("row", name="sand").get_by_role("img")).to_have_accessible_name(
        "#aa5500"
    )
    accessible()


def test_the_example_runs_in_one_click_and_its_curl_saves_the_map(page, tmp_path):
    for _ in range(2):
        page.goto("/")
        page.locator(".tile", has_text="Land cover").get_by_text("Try an example").dblclick()
        expect_mapped(page, 15)
    assert saved_by_curl(page, tmp_path / "empty").read_bytes() == downloaded(page)[1].read_bytes()
    press(page, "Label a scene")
    expect(page.locator(".scenes li")).to_have_count(1)


def test_a_dropped_folder_of_bands_opens_once_in_true_colour(page, tmp_path, accessible):
    bands = [made.geotiff(band, f"may/B{n}.tif") for n, band in zip("2348", BANDS, strict=True)]
    press(page, "Land cover")
    drop(page, page.locator(".welcome"), made.written(bands, tmp_path) / "may")
    expect(page.locator(".picked").first).to_contain_text("4 files")
    page.get_by_role("button", name="Open the scene").dblclick()
    expect(page.locator(".bands option:checked")).to_have_text(["B4", "B3", "B2"])
    press(page, "Label a scene")
    expect(page.locator(".scenes a")).to_have_text(["may"])
    accessible()
    press(page, "Delete")
    agree(page, "“may”, with all its labels")
    expect(page.locator(".welcome")).to_be_visible()


@on_both_screens
def test_a_change_map_has_a_key_and_names_its_class(page, accessible):
    later = TRUTH.copy()
    later[:10, 30:40] = 0
    page.goto("/landcover/compare")
    for picker, codes in (("#file", TRUTH), ("#second", later)):
        page.set_input_files(picker, files(terrain.class_map(codes, made.SPECTRA)))
    press(page, "Compare")
    key = page.locator(".stage figcaption")
    expect(key).to_contain_text("Change in water gained 1.00 ha lost 0 m² kept 18.00 ha")
    press(page, "forest")
    expect(key).to_contain_text("Change in forest gained 0 m² lost 1.00 ha")
    accessible()
    lost = made.opened(downloaded(page, "Picture of the change")[1].read_bytes())[0, 35, :3]
    expect(key.get_by_role("img").nth(1)).to_have_accessible_name("#" + bytes(lost).hex())
