"""The review queue of a sorted batch, in Chromium."""

from playwright.sync_api import expect

import made
from paper import blank


def test_the_queue_says_why_each_document_waits(page):
    batch = [made.saved(made.admiral(), "1.png"), made.saved(blank(), "2.png")]
    page.goto("/documents/sort")
    page.set_input_files(
        "#file", [{"name": s.name, "mimeType": "image/png", "buffer": s.read()} for s in batch]
    )
    page.get_by_role("button", name="Sort", exact=True).click()
    page.get_by_role("link", name="Review the batch").click()
    expect(page.locator("#reason")).to_have_text("It looks like a photograph, not a page.")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reason")).to_have_text("It seems to be blank.")
