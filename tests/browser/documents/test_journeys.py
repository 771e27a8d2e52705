"""From an empty home to a downloaded result, in Chromium."""

import csv
import zipfile

from playwright.sync_api import expect

import made
import office
from browsing import choose_folder, downloaded, files, press
from fourlens.io.sources import Source


def leave_text_out(page):
    """The drawn pages differ in layout alone."""
    page.get_by_text("More options").click()
    page.get_by_label("Text", exact=True).select_option("no")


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
