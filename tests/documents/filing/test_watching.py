import csv
import json
import subprocess
import sys

import pytest

import made
import office
from fourlens import documents
from fourlens.documents.filing import watching
from fourlens.documents.filing.watching import PATIENCE_SECONDS, SETTLE_SECONDS, Watcher
from fourlens.errors import Busy, Conflict

OPTIONS = documents.SortOptions(model="own")


@pytest.fixture
def inbox(tmp_path):
    documents.train(office.papers(), documents.TrainOptions(name="own"))
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def filed_by(watcher, *times):
    return [document.filed_as for now in times for document in watcher.look(now)]


def run_once(inbox):
    with Watcher.opened(inbox, OPTIONS, inbox / "sorted") as watcher:
        return filed_by(watcher, 0, SETTLE_SECONDS)


def table_of(inbox):
    (table,) = inbox.glob("sorted/*.csv")
    return [row["filed_as"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())]


def test_a_file_is_filed_only_when_it_is_whole_and_only_once(inbox):
    content = office.paper("lease", 9).content
    with Watcher.opened(inbox, OPTIONS, inbox / "sorted") as watcher:
        (inbox / "a.pdf").write_bytes(content[:-30])
        (inbox / "b.pdf.part").write_bytes(content)
        assert filed_by(watcher, 0, 100) == []
        (inbox / "a.pdf").write_bytes(content)
        assert filed_by(watcher, 101, 102) == []
        assert filed_by(watcher, 110, 120, 1000) == ["lease/a.pdf"]
    assert (inbox / "sorted/lease/a.pdf").read_bytes() == content


def test_a_restart_files_what_came_meanwhile_and_nothing_again(inbox):
    made.written([office.paper("lease", 9, "scan.pdf")], inbox)
    assert run_once(inbox) == ["lease/scan.pdf"]
    (inbox / "sorted/lease/scan.pdf").unlink()
    (inbox / "scan.pdf").rename(inbox / "renamed.pdf")
    made.written([office.paper("invoice", 9, "scan.pdf")], inbox)
    assert (run_once(inbox), run_once(inbox)) == (["invoice/scan.pdf"], [])
    assert table_of(inbox) == ["lease/scan.pdf", "invoice/scan.pdf"]


@pytest.mark.parametrize("step", ["watching.Watcher._record", "watching.append_csv"])
def test_a_crash_loses_and_repeats_nothing(inbox, monkeypatch, step):
    made.written([office.paper("lease", 9, "a.pdf")], inbox)
    with monkeypatch.context() as patched:
        patched.setattr(f"fourlens.documents.filing.{step}", None)
        with pytest.raises(TypeError):
            run_once(inbox)
    with (inbox / "sorted" / watching.LEDGER).open("a") as ledger:
        ledger.write('{"file": "cut')
    run_once(inbox)
    run_once(inbox)
    assert table_of(inbox) == ["lease/a.pdf"]
    assert [path.name for path in inbox.glob("sorted/*/*")] == ["a.pdf"]


def test_a_file_that_never_becomes_readable_goes_to_review(inbox):
    (inbox / "a.png").write_bytes(made.saved(made.page("letter"), "a.png").content[:999])
    with Watcher.opened(inbox, OPTIONS, inbox / "sorted") as watcher:
        assert filed_by(watcher, 0, SETTLE_SECONDS) == []
        assert filed_by(watcher, PATIENCE_SECONDS) == ["_review/a.png"]


@pytest.mark.parametrize("step", ["watching.sort_files", "sorting.Filing.content"])
def test_a_file_whose_reader_was_killed_is_filed_on_the_next_pass(inbox, monkeypatch, step):
    def killed(*_):
        raise Busy("tesseract was killed.")

    made.written([office.paper("lease", 9, "a.pdf")], inbox)
    with Watcher.opened(inbox, OPTIONS, inbox / "sorted") as watcher:
        with monkeypatch.context() as patched:
            patched.setattr(f"fourlens.documents.filing.{step}", killed)
            assert filed_by(watcher, 0, SETTLE_SECONDS) == []
        assert filed_by(watcher, SETTLE_SECONDS + 1) == ["lease/a.pdf"]


def test_a_table_with_other_columns_is_kept_and_continued_in_its_own(inbox):
    (inbox / "sorted").mkdir()
    (inbox / "sorted/sorted.csv").write_text("filed_as;note\nold.pdf;paid")
    made.written([office.paper("lease", 9, "a.pdf")], inbox)
    run_once(inbox)
    assert (inbox / "sorted/sorted.csv").read_text().splitlines() == [
        "filed_as;note",
        "old.pdf;paid",
        "lease/a.pdf;",
    ]


def test_the_command_files_until_it_is_stopped_and_is_alone(inbox):
    words = ["documents", "sort", inbox, "--watch", "--model", "own", "--out", inbox / "sorted"]
    made.written([office.paper("recipe", 9, "a.pdf")], inbox)
    with subprocess.Popen(
        [sys.executable, "-m", "fourlens", *words], stdout=subprocess.PIPE
    ) as command:
        try:
            assert json.loads(command.stdout.readline())["filed_as"] == "recipe/a.pdf"
            with pytest.raises(Conflict, match="Another"):
                run_once(inbox)
        finally:
            command.terminate()
    assert command.returncode == 0


def test_no_file_stops_it_and_a_copy_in_a_zip_is_not_filed_again(inbox, configure, caplog):
    configure(max_archive_files=2)
    lease, recipe = office.paper("lease", 9, "a.pdf"), office.paper("recipe", 9, "z.pdf")
    (inbox / "b.pdf").symlink_to(inbox / "b.pdf")
    zips = [made.zipped(office.papers(each=1), "c.zip"), made.zipped([lease, recipe], "d.zip")]
    made.written([lease, *zips, recipe], inbox)
    with Watcher.opened(inbox, OPTIONS, inbox / "sorted") as watcher:
        assert filed_by(watcher, 0, PATIENCE_SECONDS) == [
            "lease/a.pdf",
            "_review/c.zip",
            "recipe/z.pdf",
        ]
    assert caplog.messages == ["z.pdf has been filed before."]
