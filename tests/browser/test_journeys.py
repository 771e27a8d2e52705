"""From an empty home to a downloaded result, in Chromium."""

import csv
import json
import zipfile

import numpy as np
import pytest
import rasterio
from playwright.sync_api import expect

import made
import office
from fourlens.io.sources import Source


def files(*sources):
    return [
        {"name": s.path.name, "mimeType": "application/octet-stream", "buffer": s.read()}
        for s in sources
    ]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path()


def leave_text_out(page):
    """The drawn pages differ in layout alone."""
    page.get_by_text("More options").click()
    page.get_by_label("Text", exact=True).select_option("no")


def choose_folder(page, folder):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a folder")
    chooser.value.set_files(folder)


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


def test_faces(page, accessible):
    both = made.saved(np.hstack([made.astronaut(), made.admiral()]), "both.png")
    press(page, "Faces")
    page.set_input_files("#file", files(both))
    press(page, "Find the faces")
    page.get_by_label("Who face 1 is").fill("Collins")
    page.keyboard.press("Enter")
    expect(page.locator("#result strong")).to_have_text(["Collins"])
    accessible()

    press(page, "People")
    page.get_by_label("Who", exact=True).fill("Hopper")
    page.set_input_files("#file", files(*made.people()[2:]))
    press(page, "Use the camera")
    press(page, "Take a photo")
    page.wait_for_function("() => document.getElementById('file').files.length === 3")
    press(page, "Enrol")
    expect(page.locator("#remarks")).to_contain_text("camera 3.jpg shows no face")
    expect(page.locator("#people h2")).to_have_text(["Collins", "Hopper"])
    accessible()
    page.get_by_text("Rename, merge or erase").first.click()
    press(page, "Erase this person")
    expect(page.locator("#people h2")).to_have_text(["Hopper"])

    press(page, "Who is here?")
    page.set_input_files("#file", files(both))
    press(page, "Say who")
    assert [
        face["label"] for face in json.loads(downloaded(page, "json").read_text())["faces"]
    ] == [None, "Hopper"]


def test_documents(page, accessible, tmp_path):
    press(page, "Documents")
    press(page, "Try a synthetic example")
    expect(page.get_by_role("row", name="review: blank")).to_be_visible()
    press(page, "Teach your types")
    choose_folder(page, made.written(made.pages(each=6), tmp_path / "types"))
    page.get_by_label("Name", exact=True).fill("own")
    leave_text_out(page)
    press(page, "Train")
    expect(page.get_by_text("Saved own, version 1")).to_be_visible()
    accessible()

    press(page, "Sort a batch")
    page.get_by_label("Model").select_option("own")
    page.set_input_files(
        "#file",
        files(
            *(
                made.saved(made.page(k, 50 + n), f"{n}.png")
                for n, k in enumerate(["table", "chart", "chart"])
            )
        ),
    )
    press(page, "Sort")
    press(page, "Review the batch")
    expect(page.locator("#left")).to_have_text("2 to review")
    accessible()
    for _ in range(2):
        page.keyboard.type("tchart\n")
    page.keyboard.type("1")
    expect(page.get_by_text("✓")).to_have_count(3)
    with zipfile.ZipFile(downloaded(page, "zip")) as archive:
        assert archive.namelist() == ["table/0.png", "chart/1.png", "chart/2.png", "sorted.csv"]
    press(page, "Train")
    expect(page.get_by_text("Labels: chart, columns, letter, table")).to_be_visible()


def test_a_newcomer_sorts_an_inbox_with_no_example(page, accessible):
    press(page, "Documents")
    press(page, "pick from ready-made types")
    page.get_by_label("contract", exact=True).uncheck()
    page.get_by_label("Your own types").fill("recipe: bake flour and eggs in the oven\nlease: rent")
    accessible()
    press(page, "Train")
    expect(
        page.get_by_text("Labels: bank statement, insurance, invoice, lease, letter")
    ).to_be_visible()
    expect(page.get_by_text("goes by words and layout alone")).to_be_visible()
    press(page, "Use it")
    page.set_input_files("#file", files(office.paper("recipe", name="cake.pdf")))
    press(page, "Tell the types")
    expect(page.get_by_role("row", name="1 recipe")).to_contain_text("the file")
    assert "Preheat the oven" in " ".join(downloaded(page, "text").read_text().split())


def test_an_upload_that_is_cut_off_goes_on_and_each_file_counts_once(page, tmp_path):
    small = made.saved(made.page("table")[::10, ::10], "a.png").content
    folder = made.written([Source(f"{n}.png", small) for n in range(1100)], tmp_path / "batch")
    sent = []

    def cut_off_after_ten(route):
        sent.append(route.request.method)
        route.continue_() if len(sent) <= 10 else route.fulfill(
            status=507, json={"detail": "Cut off.", "status": 507}
        )

    page.goto("/documents/sort")
    page.route("**/files", cut_off_after_ten)
    choose_folder(page, folder)
    leave_text_out(page)
    press(page, "Sort")
    expect(page.get_by_text("Cut off.")).to_be_visible()
    page.unroute("**/files")
    page.faults.clear()

    page.reload()
    sent.clear()
    page.on(
        "request", lambda request: request.url.endswith("/files") and sent.append(request.method)
    )
    choose_folder(page, folder)
    leave_text_out(page)
    press(page, "Sort")
    expect(page.get_by_text("Download the csv")).to_be_visible(timeout=300_000)
    rows = list(
        csv.DictReader(downloaded(page, "Download the csv").read_text("utf-8-sig").splitlines())
    )
    assert sorted(row["file"] for row in rows) == sorted(f"batch/{n}.png" for n in range(1100))
    assert sent.count("POST") == (1100 - 250) / 25


def test_hair_and_regions(page, accessible):
    head = files(made.saved(made.astronaut()[:260, 100:360], "head.png"))
    page.set_viewport_size({"width": 390, "height": 800})
    press(page, "Hair")
    page.set_input_files("#file", head)
    press(page, "Find the hair")
    assert made.opened(downloaded(page, "mask").read_bytes())[40, 125]
    page.get_by_label("removes hair").check()
    scale = page.locator(".clickable img").bounding_box()["width"] / 520
    page.locator(".clickable img").click(position={"x": 125 * scale, "y": 40 * scale})
    expect(page.locator(".pin")).to_have_count(1)
    assert not made.opened(downloaded(page, "mask").read_bytes())[40, 125]
    dyed = page.locator(".clickable img").get_attribute("src")
    page.get_by_label("Shade").select_option("ash-blonde")
    expect(page.locator(".clickable img")).not_to_have_attribute("src", dyed)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    accessible()

    press(page, "Regions")
    page.set_input_files("#file", head)
    press(page, "Find the regions")
    before = page.locator("figcaption").inner_text()
    page.get_by_label("Merging").fill("0.2")
    page.keyboard.press("Tab")
    expect(page.locator("figcaption")).not_to_have_text(before)


def test_the_api_docs_need_nothing_from_elsewhere(page):
    press(page, "API")
    expect(page.get_by_text("Find the hair in a photo.")).to_be_visible()


@pytest.mark.parametrize("path", ["/landcover", "/landcover/scenes"])
def test_the_example_scene_comes_with_a_map(page, path):
    page.goto(path)
    press(page, "Try a synthetic example")
    expect(page.locator("#bench")).to_have_attribute("data-mapped", "15")
