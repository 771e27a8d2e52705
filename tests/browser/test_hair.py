"""The hair studio and regions, in Chromium."""

import numpy as np
from playwright.sync_api import expect

import clips
import made
from browsing import click_picture, downloaded, files, on_both_screens, press

HEAD = made.saved(made.astronaut()[:260, 100:360], "head.png")
SIZE, ON_HAIR = (260, 260), (125, 40)
NUMBERS = "Region numbers (16-bit PNG)"


def open_studio(page):
    page.goto("/hair")
    page.set_input_files("#file", files(HEAD))
    expect(page.locator("#studio")).to_have_attribute("data-clicks", "0")


def settled(page, clicks):
    expect(page.locator("#studio")).to_have_attribute("data-clicks", str(clicks))
    expect(page.locator("[aria-busy]")).to_have_count(0)


def is_marked(page):
    return bool(made.opened(downloaded(page, "Mask")[1].read_bytes())[ON_HAIR[::-1]])


def colour_on_screen(page):
    """Of the hair, in the viewer."""
    return page.locator("canvas").evaluate(
        """(canvas, [x, y]) => {
            const scale = Math.min(canvas.width, canvas.height) / 260;
            const place = [canvas.width / 2 + (x - 130) * scale, canvas.height / 2 + (y - 130) * scale];
            return [...canvas.getContext("2d").getImageData(...place, 1, 1).data].slice(0, 3);
        }""",
        ON_HAIR,
    )


@on_both_screens
def test_a_colour_is_tried_on_corrected_and_downloaded(page, accessible):
    open_studio(page)
    with page.expect_response("**/hair"):
        page.get_by_label("Blue", exact=True).check()
    expect(page.locator("#shade")).to_have_text("Blue")
    settled(page, 0)
    name, photo = downloaded(page)
    red, _, blue = made.opened(photo.read_bytes())[ON_HAIR[::-1]]
    assert (name, blue > red) == ("head-recoloured.png", True)
    for place, is_blue in (("0", True), ("1", False)):
        page.get_by_label("The line between").fill(place)
        red, _, blue = colour_on_screen(page)
        assert (blue > red) == is_blue

    page.get_by_label("Remove", exact=True).check()
    click_picture(page, *ON_HAIR, SIZE, button="right")
    click_picture(page, *ON_HAIR, SIZE)
    settled(page, 1)
    assert not is_marked(page)
    page.reload()
    settled(page, 1)
    expect(page.get_by_label("Blue", exact=True)).to_be_checked()
    press(page, "Undo")
    settled(page, 0)
    assert is_marked(page)
    press(page, "Redo")
    settled(page, 1)

    page.get_by_text("More options").click()
    page.get_by_label("Method").scroll_into_view_if_needed()
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.9)
    accessible()


def test_a_click_that_failed_leaves_no_trace(page):
    open_studio(page)
    page.get_by_label("Remove", exact=True).check()
    page.route("**/hair", lambda route: route.abort(), times=1)
    click_picture(page, *ON_HAIR, SIZE)
    expect(page.get_by_text("The server did not answer")).to_be_visible()
    page.faults.clear()
    assert is_marked(page)
    with page.expect_response("**/hair"):
        page.get_by_label("Copper").check()
    settled(page, 0)
    assert is_marked(page)


def test_the_textbooks_options_appear_under_the_choice_of_it(page):
    page.goto("/hair")
    page.get_by_text("More options").click()
    page.get_by_label("Method").select_option("textbook")
    method, radius = (page.get_by_label(title).bounding_box() for title in ("Method", "Radius"))
    assert method["y"] < radius["y"]


def test_zooming_keeps_clicks_on_the_photos_own_pixels(page):
    open_studio(page)
    page.get_by_label("Add hair").check()
    press(page, "Zoom in")
    click_picture(page, 130 + 1.6 * 20.5, 130 - 1.6 * 49.5, SIZE)
    settled(page, 1)
    expect(page.locator("[name=clicks]")).to_have_value("add:150,80")


def test_a_video_becomes_a_job_whose_other_download_is_made_when_asked_for(page):
    page.goto("/hair")
    page.set_input_files("#file", files(clips.clip(clips.panned(made.opened(HEAD.content), 3))))
    expect(page.locator("video")).to_be_visible()
    assert downloaded(page)[0] == "clip-recoloured.mp4"
    name, matte = downloaded(page, "Video of the mask")
    assert (name, matte.read_bytes()[4:8]) == ("clip-matte.mp4", b"ftyp")


@on_both_screens
def test_regions_follow_their_sliders_beside_the_original(page, accessible):
    def count():
        return len(np.unique(made.opened(downloaded(page, NUMBERS)[1].read_bytes())))

    page.goto("/meanshift")
    page.set_input_files("#file", files(HEAD))
    expect(page.get_by_alt_text("The original")).to_be_visible()
    caption = page.locator("figcaption").last
    before = caption.inner_text()
    page.get_by_label("Merging").fill("0.2")
    expect(caption).not_to_have_text(before)
    assert int(before.split()[0]) < int(caption.inner_text().split()[0]) == count()
    page.get_by_label("Group points within").scroll_into_view_if_needed()
    expect(caption).to_be_in_viewport()
    accessible()
