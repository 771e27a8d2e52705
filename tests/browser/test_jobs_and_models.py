"""Jobs and saved models, in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

import made
from browsing import agree, control, downloaded, drop, on_both_screens, press
from fourlens import landcover
from fourlens.management import lifecycle
from fourlens.store import jobs, models


def portraits(folder, count):
    photo = made.astronaut()[:260, 100:360]
    pair = {"images": photo, "masks": np.full((260, 260), 255, np.uint8)}
    saved = {kind: made.saved(pixels, "a.png").content for kind, pixels in pair.items()}
    for kind, content in saved.items():
        (folder / kind).mkdir(parents=True)
        for number in range(count):
            (folder / kind / f"{number}.png").write_bytes(content)
    return folder


def judge(page, *folders):
    page.goto("/hair/evaluate")
    for folder in folders:
        drop(page, page.locator(".drop"), folder)
        expect(page.locator(".picked")).to_contain_text(folder.name)
    control(page, "Judge").dblclick()


@on_both_screens
def test_dropped_folders_add_up_to_one_job_with_an_address(page, accessible, tmp_path):
    judge(page, portraits(tmp_path / "spring", 1), portraits(tmp_path / "autumn", 2))
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Photos\s*3"))
    (job,) = jobs.every()
    assert page.url.endswith(f"/jobs/{job.id}")
    assert downloaded(page)[0] == "autumn-report.json"
    accessible()

    press(page, "Jobs")
    expect(page.get_by_role("row").last).to_contain_text("autumn, spring (6 files)")
    accessible()
    press(page, "Delete")
    press(page, "Cancel")
    assert jobs.every() == [job]
    press(page, "Delete")
    agree(page, "6 uploaded files")
    expect(page.get_by_text("will be listed here")).to_be_visible()


def test_a_slow_press_cancels_and_a_deleted_job_says_so(page, server, tmp_path):
    many = portraits(tmp_path / "many", 300)
    judge(page, many)
    control(page, "Cancel").click(delay=1500)  # longer than it takes to ask for the progress
    expect(page.get_by_text("It was cancelled")).to_be_visible()

    judge(page, many)
    expect(control(page, "Cancel")).to_be_visible()
    page.reload()
    server.call("DELETE", f"jobs/{jobs.every()[-1].id}")
    expect(page.locator("#result")).to_have_text("This job was deleted")
    page.faults.clear()


def test_a_jobs_failure_stands_beside_its_field_with_the_files_still_chosen(page, tmp_path):
    folder = portraits(tmp_path / "set", 2)
    (folder / "masks" / "1.png").unlink()
    judge(page, folder)
    expect(page.locator("#file-error")).to_contain_text("1.png has no mask")
    expect(page.locator(".picked")).to_contain_text("3 files")
    page.get_by_label("Remove set").click()
    expect(page.locator("#file-error")).to_be_empty()


def test_a_model_is_imported_once_and_says_what_it_was_rolled_back_from(page, accessible, tmp_path):
    options = landcover.TrainOptions(name="delta", labels=[made.table(made.points())])
    for seed in range(2):
        landcover.train(made.geotiff(made.land(seed=seed)[0]), options)
    lifecycle.export("landcover", "delta", tmp_path / "delta.zip")
    lifecycle.delete("landcover", "delta")

    press(page, "Models")
    page.set_input_files("#file", tmp_path / "delta.zip")
    control(page, "Import").dblclick()
    expect(page.get_by_text("Version 2 is in use")).to_be_visible()
    control(page, "Roll back to this").dblclick()
    said = "Version 3 is in use: a copy of version 1, rolled back from version 2."
    expect(page.get_by_text(said)).to_be_visible()
    expect(page.get_by_text("Agreement beyond chance")).to_be_visible()
    assert (models.names("landcover"), models.versions("landcover", "delta")) == (
        ["delta"],
        [1, 2, 3],
    )
    accessible()

    page.goto("/models/hair/starter")
    expect(
        page.get_by_role("article").get_by_role("cell", name="Network", exact=True)
    ).to_be_visible()
    accessible()
