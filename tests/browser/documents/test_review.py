"""The review of a sorted batch, in Chromium."""

import zipfile

import pikepdf
from playwright.sync_api import expect

import made
import office
from browsing import control, downloaded, files, on_both_screens, press
from fourlens import documents
from fourlens.store import models
from paper import blank


def stack(*kinds, name="stack.pdf"):
    return office.pdf(*(office.lines_of(kind, 10 + n) for n, kind in enumerate(kinds)), name=name)


def sort(page, *sources):
    documents.train(office.papers(), documents.TrainOptions(name="own"))
    page.goto("/documents/sort?model=own")
    page.set_input_files("#file", files(*sources))
    press(page, "Sort")
    expect(page.locator("#current")).to_contain_text(sources[0].name)


def expect_pages(page, first, last):
    """That these are on the desk as one document, and have been drawn."""
    own = page.locator(".sheet:not(.neighbour) img")
    expect(own).to_have_count(last - first + 1)
    expect(own.first).to_have_attribute("alt", f"Page {first}")
    for picture in own.all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)


@on_both_screens
def test_every_page_is_shown_and_cuts_are_added_moved_and_removed(page, screen, accessible):
    def touch(name):
        control(page, name).tap() if screen == "phone" else press(page, name)

    sort(page, stack("invoice", "invoice", "invoice", "recipe", "recipe", "recipe"))
    expect_pages(page, 1, 6)
    expect(page.locator("#reason")).to_contain_text("of different types")
    touch("Cut before page 2")
    expect_pages(page, 1, 1)
    touch("Move the cut before page 2 one page later")
    expect_pages(page, 1, 2)
    page.keyboard.press("Enter")  # the focus has followed the cut
    expect_pages(page, 1, 3)
    touch("Remove the cut before page 4")
    expect_pages(page, 1, 6)
    touch("Undo")
    expect_pages(page, 1, 3)
    accessible()

    page.locator("#choices button", has_text="invoice").dblclick()
    expect_pages(page, 4, 6)
    expect(page.locator("#downloads")).to_have_js_property("inert", False)
    page.reload()
    expect_pages(page, 4, 6)
    expect(page.locator("#left")).to_have_text("1 to review")
    with zipfile.ZipFile(downloaded(page)[1]) as archive:
        assert archive.namelist()[:2] == [
            "invoice/stack pages 1-3.pdf",
            "_review/stack pages 4-6.pdf",
        ]


def test_pages_that_were_never_on_the_screen_do_not_teach(page):
    sort(page, stack(*["forecast"] * 40))
    expect(page.get_by_alt_text("Page 1", exact=True)).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.type("tweather\n")
    expect(page.locator("#toast")).to_contain_text("of its 40")
    press(page, "Teach")
    expect(page.get_by_text("Saved own, version 2")).to_be_visible()
    assert 0 < models.find("documents", "own").manifest.data["pages"]["weather"] < 40


@on_both_screens
def test_the_preview_follows_the_selection_and_says_why_it_waits(page):
    forecasts = [office.paper("forecast", n, f"{n + 1}.pdf") for n in range(15)]
    sort(page, made.saved(made.admiral(), "0.png"), *forecasts, made.saved(blank(), "z.png"))
    expect(page.locator("#reason")).to_have_text("It looks like a photograph, not a page.")
    page.locator("#queue button").last.click()
    expect(page.locator("#reason")).to_have_text("It seems to be blank.")
    expect(page.locator("#pages img[src*='/files/16/']")).to_be_in_viewport(ratio=0.9)
    page.keyboard.press("ArrowUp")
    expect(page.locator("#pages img[src*='/files/15/']")).to_be_in_viewport(ratio=0.9)


def test_typed_types_join_the_choices_in_one_spelling_and_can_be_cleared(page):
    sort(page, *(office.paper("forecast", n, f"{n}.pdf") for n in range(4)))
    captions, choices = page.locator("#queue .badge"), page.locator("#choices button")
    page.keyboard.type("tWeather\n4twEATHER\ntLEASE\n")
    expect(captions).to_have_text(["Weather ✓", "Weather ✓", "Weather ✓", "lease ✓"])
    expect(choices).to_have_count(4)

    press(page, "Clear “lease”")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Backspace")
    expect(page.locator("#left")).to_have_text("2 to review")


def test_a_tab_that_missed_a_cut_labels_nothing_and_catches_up(page, server):
    sort(page, stack("invoice", "recipe"))
    batch = page.url.partition("#")[0].removeprefix(f"{server.url}/")
    server.call("POST", f"{batch}/files/0/cuts", add=2)
    page.keyboard.press("1")
    expect(page.locator("#toast")).to_contain_text("Not saved: stack.pdf")
    expect(page.locator("#queue .badge")).to_have_text(["invoice?", "recipe?"])
    page.faults.clear()


def test_a_locked_file_leads_to_where_its_password_is_given(page):
    sort(page, office.pdf(office.lines_of("lease"), encryption=pikepdf.Encryption(user="key")))
    expect(page.locator("#pages")).to_contain_text("is locked. Give its “Password”.")
    press(page, "sort it again")
    expect(page.locator("#model")).to_have_value("own")
