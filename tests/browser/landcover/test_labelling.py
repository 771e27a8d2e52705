import pytest
from playwright.sync_api import expect


@pytest.fixture
def tabs(page):
    """Two tabs on the example scene, which has 15 labels."""
    page.goto("/landcover/scenes")
    page.get_by_role("button", name="Try a synthetic example").click()
    expect_labels(page, 15)
    other = page.context.new_page()
    other.on("pageerror", lambda error: page.faults.append(str(error)))
    other.goto(page.url)
    expect_labels(other, 15)
    return page, other


def expect_labels(tab, count):
    expect(tab.locator("#bench")).to_have_attribute("data-mapped", str(count))


def click(tab, x):
    canvas = tab.locator("canvas")
    box = canvas.bounding_box()
    canvas.click(position={"x": box["width"] / 2 + x, "y": box["height"] / 2})


def stored(tab):
    return tab.request.get(tab.locator("#bench").get_attribute("data-url") + "/labels").json()


def test_two_tabs_keep_each_others_clicks(tabs):
    first, second = tabs
    second.get_by_label("New class").fill("sand")
    second.keyboard.press("Enter")
    for x in (0, 30):
        click(first, x)
        click(second, -30 - x)
    expect_labels(second, 19)
    assert sorted(s["label"] for s in stored(first)["shapes"][15:]) == ["sand"] * 2 + ["water"] * 2

    first.get_by_role("button", name="Undo").click()
    expect_labels(first, 18)
    second.get_by_label("Erase").check()
    click(second, -30)
    expect_labels(second, 17)
    assert sorted(s["label"] for s in stored(first)["shapes"][15:]) == ["sand", "water"]

    first.evaluate("window.dispatchEvent(new Event('focus'))")
    expect_labels(first, 17)


def test_undoing_a_class_leaves_it_to_the_tab_that_uses_it(tabs):
    first, second = tabs
    for tab in tabs:
        tab.get_by_label("New class").fill("sand")
        tab.keyboard.press("Enter")
    click(second, 0)
    expect_labels(second, 16)
    first.get_by_role("button", name="Undo").click()
    expect_labels(first, 16)
    labels = stored(first)
    assert (labels["classes"][-1], labels["shapes"][-1]["label"]) == ("sand", "sand")


def test_a_click_that_could_not_be_saved_goes_with_the_next(tabs):
    _, tab = tabs
    tab.route("**/labels/changes", lambda route: route.abort(), times=1)
    click(tab, 0)
    expect(tab.locator("#alert")).to_contain_text("not saved")
    click(tab, 30)
    expect_labels(tab, 17)
    assert len(stored(tab)["shapes"]) == 17
    expect(tab.locator("#alert")).to_be_empty()


def test_a_sample_is_labelled_point_by_point_and_gives_areas(tabs, accessible):
    page, _ = tabs
    page.get_by_role("link", name="Check the map").click()
    page.get_by_label("Size").fill("10")
    page.get_by_label("Fewest").fill("3")
    page.get_by_role("button", name="Draw the sample").click()
    check = page.locator("#check")
    expect(check).to_have_attribute("data-answered", "0")
    url = check.get_attribute("data-url") + "/sample"
    sample = page.request.get(url).json()
    count = len(sample["pixels"])

    page.route("**/sample/points/1", lambda route: route.abort(), times=1)
    page.keyboard.press("1")
    expect(page.locator("#alert")).to_contain_text("not saved")
    expect(page.locator("#place")).to_contain_text("Point 1 of")
    page.faults.clear()  # the browser reports the request that was cut off
    page.get_by_label("Another class").fill("reeds")
    page.keyboard.press("Enter")
    expect(check).to_have_attribute("data-answered", "1")
    page.reload()
    expect(page.locator("#place")).to_contain_text("Point 2 of")
    for done in range(2, count + 1):
        page.keyboard.press("2")
        expect(check).to_have_attribute("data-answered", str(done))
    assert page.request.get(url).json()["answers"] == ["reeds"] + sample["classes"][1:2] * (
        count - 1
    )
    expect(page.locator("#estimate")).to_contain_text("95% interval")
    accessible()
