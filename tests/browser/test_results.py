"""What holds for every result: its address, its downloads, and its command."""

import re

import pytest
from playwright.sync_api import expect

import made
import terrain
from browsing import control, downloaded, drop, files, press, saved_by_curl
from fourlens.core.registry import PIPELINES
from fourlens.io.sources import Source

WIDE = made.saved(made.astronaut()[:60, :120], "wide.png")
TALL = made.saved(made.astronaut()[:120, :60], "tall.png")


def show(page, source):
    page.set_input_files("#file", files(source))
    expect(page.locator(".made-from")).to_contain_text(source.name)


def shape_downloaded(page):
    name, path = downloaded(page)
    return name, made.opened(path.read_bytes()).shape[:2]


def test_each_example_runs_in_one_click_and_its_command_saves_the_same_download(
    page, accessible, tmp_path
):
    accessible()
    for name, entry in PIPELINES.items():
        page.goto("/")
        press(page.get_by_role("article").filter(has_text=entry.summary), "Try an example")
        expect(page.locator(".stage:visible").first).to_be_visible()
        file_name, path = downloaded(page)
        saved = saved_by_curl(page, tmp_path / name)
        assert (saved.name, saved.read_bytes()) == (file_name, path.read_bytes()), name


def test_a_result_survives_reload_and_back_in_this_browser_alone(page, browser, home, tmp_path):
    page.goto("/meanshift")
    show(page, WIDE)
    with page.expect_response("**/meanshift"):
        page.get_by_label("Merging").fill("3")
    expect(page).to_have_url(re.compile("merging=3"))
    drop(page, page.locator(".stage"), made.written([TALL], tmp_path) / TALL.name)
    expect(page.locator(".made-from")).to_contain_text(TALL.name)
    page.reload()
    assert shape_downloaded(page) == ("tall-regions.png", (120, 60))
    page.go_back()
    expect(page.locator(".made-from")).to_contain_text(WIDE.name)
    expect(page.get_by_label("Merging")).to_have_value("3")
    assert shape_downloaded(page) == ("wide-regions.png", (60, 120))

    assert not list(home.glob("jobs/*"))
    with browser.new_context() as elsewhere:
        (other := elsewhere.new_page()).goto(page.url)
        expect(other.locator("#file-error")).to_contain_text("Choose them again")


def test_after_an_error_the_old_result_is_marked_and_downloads_as_it_was(page):
    page.goto("/hair")
    show(page, WIDE)
    page.get_by_text("More options").click()
    page.get_by_label("Only this head").fill("9")
    page.keyboard.press("Tab")
    expect(page.locator("#head-error")).to_contain_text("“Only this head” cannot be 9")
    page.set_input_files("#file", files(Source("broken.png", b"no picture")))
    expect(page.locator("#file-error")).to_contain_text("broken.png")
    page.faults.clear()
    expect(page.get_by_text("An earlier result")).to_be_visible()
    assert shape_downloaded(page) == ("wide-recoloured.png", (60, 120))


def test_a_live_form_offers_its_button_only_to_try_again(page):
    page.goto("/hair")
    page.route("**/hair", lambda route: route.abort(), times=1)
    page.set_input_files("#file", files(WIDE))
    press(page, "Recolour")
    expect(page.locator(".made-from")).to_contain_text(WIDE.name)
    expect(control(page, "Recolour")).to_be_hidden()
    page.faults.clear()


def test_the_menu_and_its_command_come_into_view(page):
    page.goto("/hair")
    show(page, WIDE)
    page.locator("#downloads summary").click()
    expect(control(page, "Copy as curl")).to_be_in_viewport(ratio=0.9)
    press(page, "Copy as curl")
    expect(page.locator("#downloads pre")).to_be_in_viewport(ratio=0.9)


class TestAFormWithAButton:
    @pytest.fixture(autouse=True)
    def _chosen(self, page):
        page.goto("/landcover/rivers")
        page.set_input_files("#file", files(terrain.class_map(made.land()[1], made.SPECTRA)))
        expect(page.get_by_text("press “Trace”")).to_be_visible()

    def test_enter_sends_it_and_does_not_download_the_last_result(self, page):
        for label in ("water", "forest"):
            page.get_by_label("Class to trace").fill(label)
            page.keyboard.press("Enter")
            expect(page.locator("figcaption")).to_contain_text(label)
        expect(page.get_by_text("An earlier result")).to_be_hidden()

    def test_a_result_is_marked_if_the_form_changed_while_it_was_made(self, page):
        held = []
        page.route("**/rivers", lambda route: held.append(route), times=1)
        press(page, "Trace")
        expect(page.locator(".view")).to_have_attribute("aria-busy", "true")
        page.get_by_label("Class to trace").fill("forest")
        page.keyboard.press("Tab")
        held[0].continue_()
        expect(page.locator("figcaption")).to_contain_text("water")
        expect(page.get_by_text("An earlier result")).to_be_visible()


class TestWithAKey:
    @pytest.fixture(autouse=True)
    def _key(self, home, configure):
        configure(api_key="open sesame")

    def test_signing_in_returns_to_the_page_and_signing_out_forgets_its_files(self, page):
        def sign_in():
            page.get_by_label("Key").fill("open sesame")
            press(page, "Sign in")

        page.goto("/meanshift?merging=2")
        page.get_by_label("Key").fill("wrong")
        press(page, "Sign in")
        sign_in()
        expect(page.get_by_label("Merging")).to_have_value("2")
        show(page, WIDE)
        address = page.url
        press(page, "Sign out")
        expect(page.get_by_label("Key")).to_be_visible()
        page.goto(address)
        sign_in()
        expect(page.locator("#file-error")).to_contain_text("Choose them again")
        page.faults.clear()


def test_the_api_docs_need_nothing_from_elsewhere(page):
    press(page, "API")
    expect(page.get_by_text("Find the hair in a photo.")).to_be_visible()
