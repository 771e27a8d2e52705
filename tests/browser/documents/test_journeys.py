"""From an empty home to a downloaded result, in Chromium."""

import csv
import zipfile

from playwright.sync_api import expect

import made
import office
from browsing import choose_folder, downloaded, drop, files, on_both_screens, press, saved_by_curl
from fourlens.io.sources import Source


def visit(page, link):
    """Follows a link, and waits for the new page's scripts."""
    with page.expect_navigation():
        press(page, link)


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@on_both_screens
def test_the_example_shows_which_pages_make_each_document(page, accessible, tmp_path):
    page.locator(".tile", has_text="Documents").get_by_text("Try an example").click()
    found = page.locator(".stage li")
    types = ["questionnaire", "letter", "budget", "email", "memo", "invoice"]
    expect(found.get_by_role("heading")).to_contain_text([f"{name} " for name in types])
    expect(found.nth(4).locator("figcaption")).to_have_text(["page 6", "page 7"])
    accessible()
    press(page, "Page 8")
    expect(page.get_by_role("dialog", name="Page 8")).to_be_visible()
    press(page, "Close")

    name, path = downloaded(page)
    assert name == "office-post-sorted.zip"
    assert len(office.text_in(contents(path)["memo/office-post pages 6-7.pdf"])) == 2
    assert contents(saved_by_curl(page, tmp_path / "empty")).keys() == contents(path).keys()


@on_both_screens
def test_a_newcomer_teaches_sorts_reviews_and_judges(page, accessible, tmp_path):
    press(page, "Documents")
    visit(page, "pick from ready-made types")
    press(page, "contract")
    press(page, "+ Add a type of your own")
    card = page.locator(".type").last
    card.get_by_label("Name of the type").fill("recipe")
    card.get_by_label("What it is").fill("bake flour and eggs in the oven")
    card.get_by_label("Examples").set_input_files(files(*office.papers(["recipe"])))
    accessible()
    press(page, "Teach")
    types = page.get_by_role("list", name="Labels").get_by_role("listitem")
    expect(types).to_have_text(
        [
            "bank statement",
            "insurance",
            "invoice",
            "letter",
            "payslip",
            "receipt",
            "recipe",
            "tax form",
        ]
    )

    visit(page, "Use it")
    page.set_input_files("#file", files(office.paper("recipe", 7, "cake.pdf")))
    expect(page.locator(".stage h2")).to_contain_text("recipe")
    name, path = downloaded(page, "The words (text)")
    assert (name, "oven" in path.read_text()) == ("cake-words.txt", True)

    visit(page, "sort it as a batch")
    inbox = [office.paper("forecast", 0, "sky.pdf"), office.paper("recipe", 1, "cake.pdf")]
    drop(page, page.locator(".drop"), made.written(inbox, tmp_path / "inbox"))
    expect(page.locator(".picked")).to_contain_text("2 files")
    accessible()
    press(page, "Sort")
    expect(page.locator("#left")).to_have_text("1 to review")
    expect(page.get_by_alt_text("Page 1")).not_to_have_js_property("naturalWidth", 0)
    accessible()
    page.get_by_label("Another type").fill("weather")
    press(page, "Give it")
    expect(page.locator("#left")).to_have_text("Nothing left to review")
    name, path = downloaded(page)
    assert name == "inbox-sorted.zip"
    assert list(contents(path)) == ["recipe/cake.pdf", "weather/sky.pdf", "sorted.csv"]
    press(page, "Teach")
    expect(page.get_by_text("Added to weather: 1 page.")).to_be_visible()

    visit(page, "Judge a model")
    tests = [office.paper(kind, 9) for kind in ("invoice", "recipe")]
    choose_folder(page, made.written(tests, tmp_path / "tests"))
    page.get_by_label("Model").select_option("everyday")
    press(page, "Judge")
    expect(page.get_by_text("Sure enough to need no review.")).to_be_visible()
    accessible()


def test_an_upload_that_is_cut_off_goes_on_and_each_file_counts_once(page, tmp_path):
    small = made.saved(made.page("table")[::10, ::10], "a.png").content
    folder = made.written([Source(f"{n}.png", small) for n in range(1100)], tmp_path / "batch")
    sent = []

    def cut_off_after_ten(route):
        sent.append(route.request.method)
        route.continue_() if len(sent) <= 10 else route.fulfill(
            status=507, json={"detail": "Cut off.", "status": 507}
        )

    def sort():
        choose_folder(page, folder)
        page.get_by_text("More options").click()
        page.get_by_label("Read the words").select_option("No")
        press(page, "Sort")

    page.goto("/documents/sort")
    page.route("**/files", cut_off_after_ten)
    sort()
    expect(page.get_by_text("Cut off.")).to_be_visible()
    page.unroute("**/files")
    page.faults.clear()

    page.reload()
    sent.clear()
    page.on(
        "request", lambda request: request.url.endswith("/files") and sent.append(request.method)
    )
    sort()
    page.get_by_label("Documents to list").select_option("All: 1,100 documents", timeout=300_000)
    expect(page.locator("#queue li")).to_have_count(1100)
    _, table = downloaded(page, "Table (CSV)")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert sorted(row["file"] for row in rows) == sorted(f"batch/{n}.png" for n in range(1100))
    assert sent.count("POST") == (1100 - 250) / 25
