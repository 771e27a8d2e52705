"""From an empty home to a downloaded result, in Chromium."""

import json

import numpy as np
from playwright.sync_api import expect

import made
from browsing import downloaded, files, press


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
