"""What a person does in a browser."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
}
on_both_screens = pytest.mark.parametrize("screen", SCREENS)


def files(*sources):
    return [
        {"name": s.path.name, "mimeType": "application/octet-stream", "buffer": s.read()}
        for s in sources
    ]


def control(page, name):
    """The first button or link of that name that can be seen."""
    named = page.get_by_role("button", name=name, exact=True)
    return named.or_(page.get_by_role("link", name=name, exact=True)).first


def press(page, name):
    control(page, name).click()


def agree(page, question):
    """Answers yes to a question that holds these words."""
    expect(page.get_by_role("dialog")).to_contain_text(question)
    page.locator("dialog [value=yes]").click()


def downloaded(page, title=None):
    """The name and path of the main download, or of the one with this title under More."""
    bar = page.locator("#downloads")
    if title:
        bar.locator("summary").click()
    with page.expect_download() as download:
        (control(bar, title) if title else bar.locator(".primary")).click()
    return download.value.suggested_filename, Path(download.value.path())


def saved_by_curl(page, folder):
    """Runs the copied command in an empty folder, and gives the file that it saved."""
    page.locator("#downloads summary").click()
    press(page, "Copy as curl")
    command = page.locator("#downloads pre").inner_text()
    folder.mkdir()
    subprocess.run(["sh", "-c", command], cwd=folder, check=True, capture_output=True)
    return folder / command.rpartition("-o ")[2].strip("'")


def choose_folder(page, folder, within=None):
    with page.expect_file_chooser() as chooser:
        press(within or page, "Choose a folder")
    chooser.value.set_files(folder)


def drop(page, zone, *paths):
    """Drags files or folders from the disk, as a file manager does."""
    zone.scroll_into_view_if_needed()
    box, session = zone.bounding_box(), page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})


def click_picture(page, x, y, size, **options):
    """At a pixel of a picture of this width and height, which the viewer shows whole."""
    canvas = page.locator(".viewer canvas")
    box = canvas.bounding_box()
    scale = min(box["width"] / size[0], box["height"] / size[1])
    across = box["width"] / 2 + (x - size[0] / 2) * scale
    down = box["height"] / 2 + (y - size[1] / 2) * scale
    canvas.click(position={"x": across, "y": down}, **options)
