"""The main jobs from an empty home, in Chromium."""

import csv

import numpy as np
from playwright.sync_api import expect

import made
from browsing import agree, downloaded, drop, files, on_both_screens, press, saved_by_curl
from fourlens import faces
from fourlens.faces.galleries import storage
from fourlens.io.sources import Source

COLLINS, HOPPER = made.astronaut(), made.admiral()
BOTH = made.saved(np.hstack([COLLINS, HOPPER]), "both.png")


def type_name(page, field, name):
    page.get_by_label(field, exact=True).fill(name)
    page.wait_for_load_state()
    page.keyboard.press("Enter")


def enrolled(gallery="people"):
    return {person.name: len(person.photos) for person in faces.people(gallery).people}


@on_both_screens
def test_a_face_is_named_in_the_photo_that_is_on_the_screen(page, accessible, home):
    page.goto("/faces")
    page.set_input_files("#file", files(BOTH))
    expect(page.locator(".marked rect")).to_have_count(2)
    assert list(home.glob("jobs/*")) == []
    accessible()

    page.set_input_files("#file", files(Source("broken.jpg", b"no picture")))
    expect(page.locator("#file-error")).to_contain_text("broken.jpg")
    page.faults.clear()
    type_name(page, "Who face 2 is", "<b>Hopper")
    expect(page.locator(".marked span")).to_have_text(["1", "<b>Hopper"])
    assert [photo.file for photo in faces.people("people").people[0].photos] == ["both.png"]

    type_name(page, "Who face 1 is", "Collins")
    expect(page.locator(".marked span")).to_have_text(["Collins", "<b>Hopper"])
    page.reload()
    expect(page.locator(".seen strong")).to_have_text(["Collins", "<b>Hopper"])
    accessible()
    assert downloaded(page)[0] == "both-faces.jpg"


def test_the_example_leaves_no_gallery_and_its_command_runs(page, tmp_path):
    press(page.locator(".tile", has=page.get_by_role("link", name="Faces")), "Try an example")
    expect(page.locator(".stage rect")).to_have_count(1)
    saved = saved_by_curl(page, tmp_path / "empty")
    assert saved.read_bytes() == downloaded(page)[1].read_bytes()
    assert storage.names() == []


@on_both_screens
def test_an_album_is_named_corrected_and_merged(page, accessible, tmp_path):
    photos = [Source(f"{n}.jpg", photo.content) for n, photo in enumerate(made.people(3))]
    page.goto("/faces/album")
    drop(page, page.locator(".drop"), made.written(photos, tmp_path / "summer"))
    expect(page.locator(".picked")).to_contain_text("6 files")
    press(page, "Find the people")
    type_name(page, "The name of group 1", "Collins")
    expect(page.get_by_label("The name of Collins")).to_be_focused()
    accessible()

    page.get_by_alt_text("3 photos of Collins").click()
    page.wait_for_url("**/groups/1")  # until its script has come, a click opens the bare photo
    page.get_by_alt_text("summer/0.jpg").click()
    expect(page.locator("#lightbox img")).to_have_js_property("naturalWidth", 640)
    press(page, "Close")
    page.get_by_label("Select the face in summer/1.jpg").check()
    accessible()
    press(page, "Not this person")
    agree(page, "enrolled as Collins are erased")
    expect(page.locator(".photos li")).to_have_count(2)
    assert enrolled() == {"Collins": 2}
    name, table = downloaded(page)
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (name, [row["label"] for row in rows][:3]) == (
        "summer-faces.csv",
        ["Collins", "", "Collins"],
    )

    press(page, "Merge with…")
    page.wait_for_url("**merge=1")
    page.get_by_role("checkbox").last.check()
    press(page, "Merge")
    agree(page, "Merge these 2 into Collins, with 3 faces?")
    expect(page.locator(".wall li")).to_have_count(2)
    type_name(page, "The name of group 2", "Collins")
    expect(page.get_by_role("dialog")).to_contain_text("Merge this group of 3 faces")
    press(page, "Cancel")
    expect(page.get_by_label("The name of group 2")).to_have_value("")
    type_name(page, "The name of Collins", "Eileen")
    expect(page.get_by_label("The name of Eileen")).to_be_visible()
    press(page, "List")
    expect(page.locator("td:nth-child(2)")).to_have_text(["Eileen"] * 3 + ["Group 2"] * 3)
    accessible()
    assert enrolled() == {"Eileen": 3}


@on_both_screens
def test_people_are_added_with_warnings_merged_and_erased(page, accessible):
    page.goto("/faces/people")
    accessible()
    page.get_by_label("Name", exact=True).fill("Hopper")
    page.set_input_files("#file", files(*made.people()[2:]))
    press(page, "Use the camera")
    press(page, "Take a photo")
    expect(page.locator(".picked li")).to_have_count(3)
    press(page, "Enrol")
    expect(page.locator("#remarks")).to_contain_text("3.jpg shows no face. Use another photo.")
    expect(page.locator("video")).to_be_hidden()
    expect(page.get_by_label("The name of Hopper")).to_be_visible()

    page.get_by_label("Name", exact=True).fill("Grace")
    page.set_input_files("#file", files(made.saved(HOPPER, "grace.jpg")))
    press(page, "Enrol")
    expect(page.locator("#remarks")).to_contain_text("Grace and Hopper look alike")
    accessible()
    type_name(page, "The name of Grace", " Hopper ")
    agree(page, "Merge Grace (1 enrolled photo) into Hopper (2 enrolled photos)?")
    page.get_by_alt_text("3 photos of Hopper").click()
    accessible()
    press(page, "Erase this person")
    agree(page, "Erase Hopper, with their 3 enrolled photos")
    expect(page.locator(".welcome")).to_contain_text("Nobody is enrolled")


def test_taking_a_photo_from_another_person_asks_first(page):
    photo = made.saved(HOPPER, "grace.png")
    faces.enrol(photo, faces.EnrolOptions(name="people", person="Hopper"))
    page.goto("/faces/people")
    page.get_by_label("Name", exact=True).fill("Grace")
    page.set_input_files("#file", files(photo))
    press(page, "Enrol")
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.locator("#enrol")).not_to_have_attribute("aria-busy", "true")
    assert enrolled() == {"Hopper": 1}
    press(page, "Enrol")
    agree(page, "every enrolled photo from Hopper, whose name then goes. Enrol as Grace instead?")
    expect(page.get_by_label("The name of Grace")).to_be_visible()
    assert enrolled() == {"Grace": 1}
    page.faults.clear()


def test_a_page_that_missed_a_rename_says_so_and_catches_up(page):
    faces.enrol(made.saved(HOPPER, "a.png"), faces.EnrolOptions(name="people", person="Hopper"))
    page.goto("/faces/people")
    faces.rename("people", "Grace", person="Hopper")
    type_name(page, "The name of Hopper", "Admiral")
    expect(page.locator("#toast")).to_contain_text("Hopper has been renamed or erased")
    expect(page.get_by_label("The name of Grace")).to_have_value("Grace")


def test_a_name_that_is_entered_before_the_script_has_come_stays_typed(page):
    faces.enrol(made.saved(HOPPER, "a.png"), faces.EnrolOptions(name="people", person="Hopper"))
    page.route("**/faces/people.js*", lambda late: late.fulfill(content_type="text/javascript"))
    page.goto("/faces/people")
    type_name(page, "The name of Hopper", "Grace")
    page.wait_for_timeout(500)  # for the navigation that must not come
    assert page.get_by_label("The name of Hopper").input_value() == "Grace"


@on_both_screens
def test_comparing_asks_which_face_and_shows_the_two(page, accessible):
    twins = made.saved(np.hstack([COLLINS[:, :450], COLLINS[:, 449::-1]]), "twins.png")
    verdict = page.locator(".pair h2")
    page.goto("/faces/verify")
    page.set_input_files("#file", files(twins))
    page.set_input_files("#second", files(BOTH))
    expect(verdict).to_have_text("Which face?")
    expect(page.locator("#downloads")).to_be_hidden()
    accessible()
    for choice in ("#choice-1-1", "#choice-2-2"):
        page.click(choice)
        expect(page.locator(choice)).to_have_attribute("aria-pressed", "true")
    expect(verdict).to_have_text("Not a match")
    page.click("#choice-2-1")
    expect(verdict).to_have_text("The same person")
    chosen = page.locator("#choice-2-1 img").get_attribute("src")
    expect(page.get_by_alt_text("The face in both.png")).to_have_attribute("src", chosen)
    page.click("#choice-2-2")
    expect(verdict).to_have_text("Not a match")
    page.reload()
    expect(page.locator("#choice-2-2")).to_have_attribute("aria-pressed", "true")
    accessible()

    page.set_input_files("#second", files(made.saved(made.reshot(COLLINS, 3), "alone.jpg")))
    expect(verdict).to_have_text("The same person")


def test_the_chosen_gallery_stays_and_keeps_the_options_that_are_left_open(
    page, accessible, tmp_path
):
    crops = made.faces(4, 3)
    faces.train(crops[:6], faces.TrainOptions(name="crew", cropped=True))
    faces.train(crops[:6], faces.TrainOptions(name="team", cropped=True, method="textbook"))
    page.goto("/faces")
    page.click("#gallery summary")
    press(page, "team")
    page.wait_for_url("**model=team")
    for tab in ("People", "Album", "Same person?", "Who is here?", "Enrol folders"):
        press(page, tab)
        page.wait_for_load_state()
        expect(page.locator("#gallery strong")).to_have_text("team")

    drop(page, page.locator(".drop"), made.written(crops[6:], tmp_path / "more"))
    page.get_by_text("More options").click()
    page.get_by_label("Method").select_option("features")
    accessible()
    press(page, "Enrol")
    expect(page.locator("#result h2")).to_have_text("Enrolled 6 photos in team")
    method = storage.current("team").method
    assert (method.name, method.options.cropped, len(enrolled("team"))) == ("features", True, 4)

    press(page, "Do another")
    page.wait_for_load_state()
    drop(page, page.locator(".drop"), tmp_path / "more")
    page.get_by_text("More options").click()
    page.get_by_label("Start again").check()
    page.get_by_label("Each picture is already a face").select_option("true")
    press(page, "Enrol")
    agree(page, "Erase every photo that earlier folders brought to team")
    expect(page.locator("#result")).to_contain_text("It has 2 people now")

    page.goto("/faces/evaluate")
    drop(page, page.locator(".drop"), tmp_path / "more")
    expect(page.locator(".picked")).to_contain_text("6 files")
    page.get_by_label("Each picture is already a face").check()
    page.locator("#ask .primary").click()
    expect(page.locator(".facts")).to_contain_text("None of them was enrolled.")
    accessible()
