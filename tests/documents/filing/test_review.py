"""Correcting a sorted batch over REST, and what then comes of it."""

import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import made
import office
from fourlens import documents
from fourlens.documents.filing.corrections import Span
from fourlens.documents.filing.review import SortedBatch
from fourlens.io.sources import Source
from fourlens.jobs import worker
from fourlens.store import jobs
from fourlens.store.database import transaction

KINDS = ["invoice", "invoice", "lease", "lease", "recipe"]
PAGES = [
    [f"Sheet {n}", f"Date: {n} March 2024", *office.lines_of(kind, n)]
    for n, kind in enumerate(KINDS, 1)
]
STACK = office.pdf(*PAGES, name="stack.pdf")


class Batch:
    """`STACK` as one document, and then a forecast."""

    def __init__(self, client, *more, **options):
        documents.train(office.papers(), documents.TrainOptions(name="own"))
        sources = [STACK, office.paper("forecast", name="sky.pdf"), *more]
        form = {"file": list(map(made.upload, sources)), "model": "own", **options}
        self.client, self.id = client, client.post("/api/v1/documents/sort", data=form).json["id"]
        jobs.move(self.id, ["queued"], "done", to_review=worker._work(jobs.find(self.id)))

    def call(self, method, path="", **fields):
        url = f"/api/v1/documents/batches/{self.id}{path}"
        return self.client.open(url, method=method, data=fields, buffered=True)

    def cut(self, **change):
        return self.call("POST", "/files/0/cuts", **change)

    def label(self, pages, label, file=0, **more):
        return self.call("PUT", f"/files/{file}/labels/{pages}", label=label, **more)

    def parts(self):
        own = (d for d in self.call("GET").json["documents"] if d["number"] == 0)
        return [(d["first_page"], d["last_page"], d["label"]) for d in own]

    def taught(self, name="own"):
        examples, _ = SortedBatch.of(self.id).prepare_training(name)
        return [(source.path.parent.name, sheets_in(source.read())) for source in examples]


def sheets_in(pdf):
    return [int(text.split()[1]) for text in office.text_in(pdf)]


@pytest.fixture
def batch(client):
    return Batch(client)


def test_cuts_are_added_moved_and_removed_and_a_label_holds_only_for_its_own_pages(batch):
    batch.label("1-5", "bundle")
    assert [d["review"] for d in batch.cut(add=2).json["documents"]] == ["recut", "recut"]
    assert batch.parts() == [(1, 1, None), (2, 5, None)]
    assert jobs.find(batch.id).to_review == 3

    batch.cut(remove=2, add=3)
    batch.label("1-2", "invoice")
    batch.cut(add=5)
    assert batch.parts() == [(1, 2, "invoice"), (3, 4, None), (5, 5, None)]
    assert batch.call("GET").json["documents"][2]["candidates"][0]["label"] == "recipe"

    batch.cut(remove=3), batch.cut(remove=5)
    assert batch.parts() == [(1, 5, "bundle")]
    assert jobs.find(batch.id).to_review == 1


def test_every_download_has_the_corrections(client):
    batch = Batch(client, rename="{date} {type}", output="zip,csv,text")
    batch.cut(add=3), batch.label("1-2", "invoice"), batch.label("3-5", "papers")
    filed = ["invoice/2024-03-01 invoice.pdf", "papers/2024-03-03 papers.pdf"]
    for route in (
        f"/api/v1/documents/batches/{batch.id}?output=",
        f"/api/v1/documents/batches/{batch.id}?searchable=true&output=",
        f"/api/v1/jobs/{batch.id}/results/",
        f"/jobs/{batch.id}/",
    ):
        got = {
            output: client.get(route + output, buffered=True)
            for output in ("zip", "csv", "json", "text")
        }
        archive = zipfile.ZipFile(io.BytesIO(got["zip"].data))
        assert [sheets_in(archive.read(name)) for name in filed] == [[1, 2], [3, 4, 5]]
        rows = list(csv.DictReader(got["csv"].data.decode("utf-8-sig").splitlines()))
        assert [row["filed_as"] for row in rows[:2]] == filed
        assert [document["filed_as"] for document in got["json"].json["documents"][:2]] == filed
        assert f"# {filed[1]}\nSheet 3" in got["text"].text


def test_only_the_pages_that_were_shown_teach(batch):
    batch.label("1-5", "invoice", shown=2)
    batch.label("1-1", "weather", file=1, shown=0)
    assert batch.taught() == [("invoice", [1, 2])]
    batch.cut(add=3), batch.label("3-5", "lease")
    assert batch.taught() == [("lease", [3, 4, 5])]


def test_a_label_takes_a_known_spelling_and_can_be_cleared(batch):
    batch.cut(add=3), batch.cut(add=5)
    batch.label("1-2", "INVOICE"), batch.label("3-4", "my papers"), batch.label("3-4", "My papers")
    batch.label("5-5", "my_Papers")
    assert [label for *_, label in batch.parts()] == ["invoice", "My papers", "My papers"]

    other = documents.TrainOptions(name="other", describe=["Invoice: a bill", "CV: a career"])
    documents.train([], other)
    assert batch.taught("other")[0][0] == "Invoice"

    cleared = batch.call("DELETE", "/files/0/labels/1-2").json["documents"][0]
    assert (cleared["label"], cleared["reviewed"]) == (None, False)
    assert jobs.find(batch.id).to_review == 2


def test_a_change_to_cuts_that_are_no_longer_there_is_refused(batch):
    batch.cut(add=3)
    stale = [batch.label("1-5", "invoice"), batch.cut(add=3), batch.cut(remove=2, add=4)]
    assert [reply.status_code for reply in stale] == [409] * 3
    wrong = [batch.cut(), batch.cut(add=1), batch.cut(add=6)]
    assert [reply.status_code for reply in wrong] == [422] * 3
    missing = [
        batch.call("GET", f"/files/{path}") for path in ("2/pages/1", "0/pages/0", "0/pages/6")
    ]
    assert [reply.status_code for reply in missing] == [404] * 3
    assert batch.parts() == [(1, 2, None), (3, 5, None)]


def test_corrections_made_at_once_all_count(batch):
    for page in range(2, 6):
        batch.cut(add=page)
    tabs = {page: SortedBatch.of(batch.id) for page in range(1, 6)}
    with ThreadPoolExecutor(len(tabs)) as pool:
        list(pool.map(lambda page: tabs[page].give_label(Span(0, page, page), str(page)), tabs))
    assert [label for *_, label in batch.parts()] == ["1", "2", "3", "4", "5"]


def test_an_unreadable_file_can_be_filed_but_teaches_nothing(client):
    batch = Batch(client, Source("torn.pdf", b"%PDF-1.7 torn"))
    (torn,) = batch.label("0-0", "lease", file=2).json["documents"]
    assert torn["filed_as"] == "lease/torn.pdf"
    assert batch.call("POST", "/teach", name="own").status_code == 409


def test_a_batch_of_the_first_release_can_be_cut_and_its_labels_teach_the_cover_alone(batch):
    """That kept no `pages`, had its labels in the database, and showed one page of a document."""
    path = jobs.find(batch.id).result()
    report = json.loads(path.read_text())
    for document in report["documents"]:
        del document["pages"]
    path.write_text(json.dumps(report))
    with transaction(write=True) as db:
        db.execute("INSERT INTO corrections VALUES (?, 0, 'invoice')", (batch.id,))

    assert batch.call("GET", "/files/0/pages/5").mimetype == "image/jpeg"
    batch.cut(add=4)
    assert batch.parts() == [(1, 3, None), (4, 5, None)]
    batch.cut(remove=4)
    assert batch.parts() == [(1, 5, "invoice")]
    assert batch.taught() == [("invoice", [1])]
