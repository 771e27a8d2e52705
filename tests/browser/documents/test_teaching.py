"""The form that teaches types, in Chromium."""

from playwright.sync_api import expect

import made
import office
from browsing import choose_folder, drop, files, press
from fourlens import documents
from fourlens.io.sources import Source
from fourlens.store import models


def teach(page, version):
    press(page, "Teach")
    expect(page.get_by_text(f"Saved own, version {version}")).to_be_visible()
    return models.find("documents", "own").manifest


def test_a_second_folder_adds_to_the_first(page, tmp_path):
    described = Source("lease/description.txt", b"agreement to rent a flat")
    first = made.written([*office.papers(["invoice", "lease"], 1), described], tmp_path / "first")
    namesake = office.paper("invoice", 5, "Invoice/0.pdf")
    second = made.written([namesake, office.paper("recipe")], tmp_path / "second")
    lone = made.written([office.paper("forecast", name="0.pdf")], tmp_path / "forecast")
    page.goto("/documents/train?name=own")
    folders, cards = page.locator(".picker", has_text="Or bring folders"), page.locator(".type")
    drop(page, folders, first)
    expect(cards.nth(1).get_by_label("What it is")).to_have_value("agreement to rent a flat")
    choose_folder(page, second, folders)
    expect(cards).to_have_count(3)
    drop(page, folders, lone)
    expect(cards).to_have_count(4)

    cards.last.get_by_label("Name of the type").fill("weather")
    press(cards.first, "Remove")
    expect(page.locator("#toast")).to_contain_text(
        "Removed invoice from the list, with its 2 files."
    )
    press(page, "Undo")
    taught = teach(page, 1).data
    assert taught["pages"] == {"invoice": 2, "lease": 1, "recipe": 1, "weather": 1}
    assert taught["descriptions"] == {"lease": "agreement to rent a flat"}


def test_adding_keeps_the_method_unless_one_is_chosen_even_the_default(page):
    documents.train(office.papers(), documents.TrainOptions(name="own", method="features"))
    page.goto("/models/documents/own")
    with page.expect_navigation():
        press(page, "Add types or examples")
    press(page, "+ Add a type of your own")
    page.get_by_label("Name of the type").fill("LEASE")
    page.get_by_label("Examples", exact=True).set_input_files(files(office.paper("lease", 8)))
    added = teach(page, 2)
    assert (added.method, added.data["changes"]) == ("features", ["Added to lease: 1 page."])

    page.goto("/documents/train?name=own")
    page.get_by_text("More options").click()
    page.get_by_label("Method").select_option("Words, meaning and layout")
    assert teach(page, 3).method == "content"
