"""Nothing that a person taught goes away unless they asked for that."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import made
from fourlens import documents, faces
from fourlens.documents import versions
from fourlens.errors import Conflict, DamagedModel, FourlensError, NotFound, UnusableExamples
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.store import models
from fourlens.store.database import transaction

SMALL = {"method": "textbook", "words": 16, "sample": 300}


def teach(files, **options):
    return documents.train(files, documents.TrainOptions(name="m", **SMALL, **options)).report


def kinds(*names):
    return made.pages(names, each=2)


def at_once(*calls):
    """What each call returns, or the error that it is refused with."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        except FourlensError as error:
            return error

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_a_second_folder_adds_and_replacing_says_what_went():
    teach(kinds("letter", "table"))
    assert teach(kinds("chart")).data["changes"] == ["Added to chart: 2 pages."]
    replaced = teach(kinds("chart", "columns"), replace=True)
    assert (replaced.labels, replaced.data["changes"]) == (
        ["chart", "columns"],
        [
            "Dropped from letter: 2 pages.",
            "Dropped from table: 2 pages.",
            "Added to columns: 2 pages.",
        ],
    )


def test_replacing_spares_additions_and_corrections_until_they_are_dropped():
    letter, *rest = made.pages(["letter", "table"], each=3)
    teach([letter, *rest, *kinds("columns")])
    teach([*kinds("chart"), Source("table/corrected.png", letter.content)], add=True)
    replaced = teach([letter, *rest], replace=True)
    assert replaced.data["pages"] == {"chart": 2, "letter": 2, "table": 4}
    dropped = teach([letter, *rest], replace=True, drop=["chart", "table"])
    assert dropped.data["pages"] == {"letter": 3, "table": 3}


def test_options_that_are_not_given_stay_until_the_model_is_replaced():
    def train(files, **options):
        return documents.train(files, documents.TrainOptions(name="m", **options)).report

    own = {"method": "codebook", "words": 16, "sample": 300, "precision": 0.99}
    first = train(kinds("letter", "table"), **own)
    second = train(kinds("chart"))
    assert (second.method, second.options) == ("codebook", first.options)
    assert train(kinds("chart"), precision=0.95).options == first.options | {"precision": 0.95}
    replaced = train(kinds("letter", "table"), replace=True)
    assert (replaced.method, replaced.options["words"]) == ("content", 256)


def test_training_again_mends_a_model_whose_manifest_is_damaged():
    teach(kinds("letter", "table"))
    (models.find("documents", "m").folder / "manifest.json").write_text("{")
    assert teach(kinds("chart")).labels == ["chart", "letter", "table"]


def test_a_folder_moves_its_own_pages_and_undoes_no_correction():
    letter, *rest = made.pages(["letter", "table"], each=4)
    teach([letter, *rest])
    moved = Source("table/moved.png", rest[0].content)
    assert teach([moved]).data["changes"] == ["Moved from letter to table: 1 page."]
    teach([Source("table/corrected.png", letter.content)], add=True)
    assert teach([letter, *rest]).data["pages"] == {"letter": 3, "table": 5}


@pytest.mark.parametrize("undo", [lifecycle.roll_back, lifecycle.delete])
def test_undoing_a_version_undoes_its_examples(undo):
    teach(kinds("letter", "table"))
    teach(kinds("chart"), add=True)
    undo("documents", "m@1" if undo is lifecycle.roll_back else "m@2")
    assert teach(kinds("columns"), add=True).labels == ["columns", "letter", "table"]


@pytest.mark.parametrize(
    ("folders", "options", "labels"),
    [
        (["chart", "columns"], {}, ["chart", "columns", "letter", "table"]),
        (["columns"], {"drop": ["chart"]}, ["columns", "letter", "table"]),
        (["columns", "table"], {"replace": True}, ["columns", "table"]),
    ],
)
def test_a_type_whose_pages_were_not_kept_does_not_vanish_unasked(folders, options, labels):
    teach(kinds("chart", "letter", "table")), teach(kinds("letter", "table"), replace=True)
    with transaction(write=True) as db:  # format 1 kept only the pages of the last training
        db.execute("DELETE FROM taught WHERE label = 'chart'")
    lifecycle.roll_back("documents", "m@1")
    with pytest.raises(
        UnusableExamples, match=r"pages of 'chart'.*folders again.*`drop`.*`replace`"
    ):
        teach(kinds("columns"))
    saved = teach(kinds(*folders), **options)
    assert (saved.labels, saved.data["changes"][0]) == (
        labels,
        "No longer kept for chart: 2 pages.",
    )


def test_a_deleted_versions_own_pages_leave_the_disk(home):
    teach(kinds("letter", "table"))
    teach([Source(f"chart/private {n}.png", page.content) for n, page in enumerate(kinds("chart"))])
    assert b"private" in (home / "fourlens.sqlite").read_bytes()
    lifecycle.delete("documents", "m@2")
    assert b"private" not in (home / "fourlens.sqlite").read_bytes()


def test_export_delete_and_import_lose_no_version(tmp_path):
    for names in (("letter", "table"), ("chart",), ("columns",), ("columns",)):
        teach(kinds(*names))
    lifecycle.delete("documents", "m@2"), lifecycle.delete("documents", "m@4")
    before = lifecycle.history("documents", "m")
    lifecycle.export("documents", "m", tmp_path / "all.zip")
    lifecycle.export("documents", "m@3", tmp_path / "one.zip")
    lifecycle.delete("documents", "m")

    lifecycle.import_model(Source.of(tmp_path / "all.zip"), None)
    assert lifecycle.history("documents", "m") == before
    assert lifecycle.roll_back("documents", "m@1").reference == "m@5"
    assert teach(kinds("columns")).labels == ["columns", "letter", "table"]
    lifecycle.import_model(Source.of(tmp_path / "one.zip"), "one")
    assert models.versions("documents", "one") == [3]


def test_an_export_never_leaves_a_damaged_version_out_in_silence(tmp_path):
    teach(kinds("letter", "table")), teach(kinds("chart"))
    (models.find("documents", "m@1").folder / "tuning.json").write_text("{}")
    with pytest.raises(DamagedModel, match="Delete m@1"):
        lifecycle.export("documents", "m", tmp_path / "m.zip")


def test_two_trainings_at_once_keep_both_types(monkeypatch):
    teach(kinds("letter", "table"))
    both_have_read, fit, waited = threading.Barrier(2), versions._fit, threading.local()

    def fit_together(*arguments):
        if not vars(waited):
            waited.once = both_have_read.wait()
        return fit(*arguments)

    monkeypatch.setattr(versions, "_fit", fit_together)
    at_once(lambda: teach(kinds("chart"), add=True), lambda: teach(kinds("columns"), add=True))
    assert models.find("documents", "m").manifest.labels == ["chart", "columns", "letter", "table"]


def test_two_imports_under_one_name_do_not_merge(tmp_path):
    for name, photos in (("a", made.faces(4, 2)[:4]), ("b", made.faces(4, 2)[4:])):
        faces.train(photos, faces.TrainOptions(name=name, cropped=True, method="textbook", side=8))
        lifecycle.export("faces", name, tmp_path / name)
    results = at_once(
        *(lambda n=n: lifecycle.import_model(Source.of(tmp_path / n), "both") for n in "ab")
    )
    assert {type(result) for result in results} == {models.Model, Conflict}
    assert len(faces.people("both").people) == 2


@pytest.mark.parametrize("references", [["m"] * 6, ["m@1", "m@2", "m"] * 2])
def test_deletes_at_once_are_done_or_not_found(references):
    teach(kinds("letter", "table")), teach(kinds("chart"))
    results = at_once(*(lambda r=r: lifecycle.delete("documents", r) for r in references))
    assert {type(result) for result in results} == {type(None), NotFound}
    assert models.names("documents") == ["starter"]
