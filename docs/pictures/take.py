"""Runs each example in Chromium: its result for the home page, and its workspace for the README."""

import io
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from browsing import press
from fourlens.core.registry import PIPELINES
from served import serving

HERE = Path(__file__).parent
RESULTS = HERE.parents[1] / "static" / "results"
TILE, QUALITY = (720, 480), 82
CROPS = {
    "landcover": (0.19, 0.06, 0.62),
    "faces": (0.22, 0, 0.5),
    "documents": (0.075, 0, 0.85),
    "hair": (0.26, 0, 0.42),
    "meanshift": (0.52, 0.01, 0.47),
}
"""The left, top and width of each tile, in widths of its result."""
SETTLING_MS = 5000  # for the pictures that a page fetches by itself

with (
    tempfile.TemporaryDirectory() as home,
    serving(env=os.environ | {"FOURLENS_HOME": home}) as server,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(
        base_url=server.url, viewport={"width": 1200, "height": 760}, device_scale_factor=2
    )
    for name, entry in PIPELINES.items():
        page.goto("/")
        press(page.get_by_role("article").filter(has_text=entry.summary), "Try an example")
        stage = page.locator(".stage:visible").first
        stage.wait_for()
        page.mouse.move(0, 0)
        page.wait_for_timeout(SETTLING_MS)
        workspace = Image.open(io.BytesIO(page.screenshot(scale="css")))
        workspace.save(HERE / f"{name}.webp", quality=QUALITY)
        result = Image.open(io.BytesIO(stage.screenshot()))
        left, top, width = (share * result.width for share in CROPS[name])
        box = (left, top, left + width, top + width * TILE[1] / TILE[0])
        result.resize(TILE, box=box).save(RESULTS / f"{name}.webp", quality=QUALITY)
