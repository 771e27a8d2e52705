import pytest
from playwright.sync_api import expect

import made
from browsing import agree, click_picture, downloaded, drop, files, on_both_screens, press

SIZE = 90, 60


@pytest.fixture
def scene(page, server):
    """The address in the API of the scene that `page` shows. It has 36 labels."""
    scene_id = server.call("POST", "landcover/scenes", made.geotiff(made.land()[0])).json()["id"]
    shapes = [{"label": name, "points": [[x + 0.5, y + 0.5]]} for name, x, y in made.points()]
    page.request.put(f"/api/v1/landcover/scenes/{scene_id}/labels", data={"shapes": shapes})
    page.goto(f"/landcover/scenes/{scene_id}")
    expect_mapped(page, 36)
    return f"/api/v1/landcover/scenes/{scene_id}"


def expect_mapped(tab, count):
    expect(tab.locator("#bench")).to_have_attribute("data-mapped", str(count))


def expect_classes(tab, **counts):
    expect(tab.locator(".class label")).to_have_text([f"{name}{n}" for name, n in counts.items()])


def stored(page, scene):
    return page.request.get(f"{scene}/labels").json()


def add_class(tab, name):
    tab.get_by_label("New class").fill(name)
    tab.keyboard.press("Enter")


def test_a_class_is_renamed_merged_and_deleted_and_all_is_undone(page, scene, accessible):
    before = stored(page, scene)
    press(page, "Edit water")
    accessible()
    page.keyboard.type("<i>lake\n")
    expect_classes(page, **{"<i>lake": 12}, forest=12, sand=12)
    press(page, "Edit forest")
    page.get_by_label("Merge into").select_option("sand")
    press(page, "Save")
    agree(page, "“sand” gets its 12 labels")
    expect_classes(page, **{"<i>lake": 12}, sand=24)
    press(page, "Edit sand")
    press(page, "Delete this class")
    agree(page, "“sand”, with its 24 labels")
    expect_mapped(page, 0)
    assert stored(page, scene)["classes"] == ["<i>lake"]

    for _ in range(3):
        page.keyboard.press("Control+z")
    expect_classes(page, water=12, forest=12, sand=12)
    downloaded(page)  # which waits until all is saved
    after = stored(page, scene)
    for labels in (before, after):
        labels["shapes"].sort(key=str)
    assert after == before
    press(page, "Redo")
    expect_classes(page, **{"<i>lake": 12}, forest=12, sand=12)


def test_a_file_that_is_dragged_in_is_imported_and_can_be_undone(page, scene, tmp_path):
    path = made.written([made.table([("reeds", 3, 3), ("sand", 80, 3)])], tmp_path) / "points.csv"
    drop(page, page.locator("#new-class"), path)
    drop(page, page.locator("#importing h2"), path)
    press(page, "Import")
    expect_classes(page, water=12, forest=12, sand=13, reeds=1)
    press(page.locator("#toast"), "Undo")
    expect_classes(page, water=12, forest=12, sand=12)


def test_two_tabs_keep_each_others_clicks(page, scene):
    other = page.context.new_page()
    other.goto(page.url)
    expect_mapped(other, 36)
    add_class(page, "reeds")
    add_class(other, "Sand")
    add_class(other, "reeds")
    click_picture(other, 40, 30, SIZE)
    expect_mapped(other, 37)
    page.keyboard.press("Tab")
    page.keyboard.press("1")
    click_picture(page, 10, 30, SIZE)
    expect_classes(page, water=13, forest=12, sand=12, reeds=1)

    press(page, "Undo")
    press(page, "Undo")  # of the class, which the other tab uses
    expect_mapped(page, 37)
    expect_classes(page, water=12, forest=12, sand=12, reeds=1)
    other.get_by_label("Erase").check()
    click_picture(other, 40, 30, SIZE)
    expect_mapped(other, 36)
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect_mapped(page, 36)


def test_only_the_main_button_labels_and_an_unsaved_click_is_retried(page, scene):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    for button in ("right", "middle"):
        click_picture(page, 20, 30, SIZE, button=button)
    page.route("**/labels/changes", lose_the_answer)
    click_picture(page, 10, 30, SIZE)
    expect(page.locator("#status")).to_contain_text("1 change is not saved yet")
    page.unroute("**/labels/changes")
    expect_mapped(page, 37)
    expect(page.locator("#status")).to_be_empty()
    assert len(stored(page, scene)["shapes"]) == 37
    page.faults.clear()


@on_both_screens
def test_labels_are_imported_judged_and_put_right(page, scene, accessible):
    press(page, "Import labels…")
    page.set_input_files(
        "#labels", files(made.table([("a", "b", 1, 1)] * 2 + [("c", "d", 5, 5)], "one,two,col,row"))
    )
    press(page, "Import")
    expect(page.locator("#class_field-error")).to_contain_text("Set “Field with the class”")
    page.faults.clear()
    page.set_input_files("#labels", files(made.table([("Water", 75, 20), ("water", 3, 3)])))
    press(page, "Import")
    expect(page.locator("#toast")).to_contain_text("Imported 2 new labels.")
    press(page, "Close")

    page.get_by_label("Accuracy").check()
    page.reload()
    expect(page.locator("#in-brief")).to_contain_text("97.4%")
    page.get_by_role("button", name="water that looks like sand").click()
    accessible()
    page.get_by_label("Erase", exact=True).check()
    page.locator("canvas").click()  # the label is now in the middle
    expect(page.locator("#in-brief")).to_contain_text("No label looks wrong")
    press(page, "Undo")
    page.get_by_role("button", name="water that looks like sand").click()
    press(page, "Make it sand")
    expect(page.locator("#in-brief")).to_contain_text("100.0%")
    page.go_back()
    expect_classes(page, water=13, forest=12, sand=13)


@on_both_screens
def test_a_sample_is_labelled_point_by_point_and_gives_areas(page, scene, accessible):
    page.get_by_label("Areas").check()
    expect(page.get_by_role("row", name="forest")).to_contain_text("18.00 ha")
    page.get_by_label("Points").fill("10")
    page.locator("#drawing summary").click()
    page.get_by_label("Fewest").fill("3")
    page.get_by_role("button", name="Draw a sample").click()
    place = page.locator("#place")
    expect(place).to_contain_text("Point 1 of")
    expect_mapped(page, 0)
    truth = [x // 30 for x, _ in page.request.get(f"{scene}/sample").json()["pixels"]]

    page.route("**/sample/points/1", lambda route: route.abort(), times=1)
    page.get_by_label("Another class").fill("reeds")
    page.keyboard.press("Enter")
    expect(place).to_contain_text("1 answered")
    page.faults.clear()
    page.reload()
    expect(place).to_contain_text("Point 2 of")
    for done, stripe in enumerate(truth[1:], 2):
        page.keyboard.press(str(stripe + 1))
        expect(place).to_contain_text(f" {done} answered")
    expect(page.locator("#choices")).to_be_in_viewport()
    answers = page.request.get(f"{scene}/sample").json()["answers"]
    assert answers == ["reeds", *(list(made.SPECTRA)[stripe] for stripe in truth[1:])]
    expect(page.locator("#in-full")).to_contain_text("95% interval")
    accessible()
    with page.expect_download() as download:
        press(page, "Download areas (CSV)")
    assert "\nreeds," in download.value.path().read_text()
    page.get_by_label("Classes").check()
    expect_mapped(page, 36)
