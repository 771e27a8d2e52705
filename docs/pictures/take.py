"""Runs each example in Chromium: its result for the home page, and its workspace for the README."""

import io
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from browsing import press
from fourlens.core.registry import PIPELINES
from served import serving

HERE = Path(__file__).parent
RESULTS = HERE.parents[1] / "static" / "results"
TILE, QUALITY = (720, 480), 82
SETTLING_MS = 3000  # for the pictures that a page fetches by itself

with (
    tempfile.TemporaryDirectory() as home,
    serving(env=os.environ | {"FOURLENS_HOME": home}) as server,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(base_url=server.url, viewport={"width": 1200, "height": 760})
    for name, entry in PIPELINES.items():
        page.goto("/")
        press(page.get_by_role("article").filter(has_text=entry.summary), "Try an example")
        stage = page.locator(".stage:visible").first
        stage.wait_for()
        page.mouse.move(0, 0)
        page.wait_for_timeout(SETTLING_MS)
        Image.open(io.BytesIO(page.screenshot())).save(HERE / f"{name}.webp", quality=QUALITY)
        result = Image.open(io.BytesIO(stage.screenshot()))
        ImageOps.fit(result, TILE).save(RESULTS / f"{name}.webp", quality=QUALITY)
