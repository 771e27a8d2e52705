import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from browsing import SCREENS
from served import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH, so the pages are not tested in a browser")
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def screen():
    """`on_both_screens` overrides it."""
    return "desktop"


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def page(browser, server, screen):
    """A tab on a new server. A console error, or a request to another host, fails the test.

    Chromium logs each refusal as an error too: a test that expects one calls `page.faults.clear()`.
    """
    with browser.new_context(base_url=server.url, **SCREENS[screen]) as context:
        context.set_default_timeout(60_000)
        tab, faults = context.new_page(), []
        tab.faults = faults
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on(
            "request",
            lambda sent: (
                sent.url.startswith((server.url, "data:", "blob:")) or faults.append(sent.url)
            ),
        )
        tab.goto("/")
        yield tab
        assert faults == []


@pytest.fixture
def accessible(page):
    """Checks the page as it is, in the dark and in the light, and that it is no wider than the screen."""

    def check():
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page).response["violations"]
            assert [
                (v["id"], v["nodes"][0]["html"])
                for v in found
                if v["impact"] in ("serious", "critical")
            ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    return check
