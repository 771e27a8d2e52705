import csv
import io
import zipfile

import pytest

import office
from fourlens import documents
from fourlens.documents.filing.names import fill_in
from fourlens.documents.text import ocr
from fourlens.errors import InvalidOption
from fourlens.jobs import worker
from fourlens.store import jobs


def dated(kind, line, name):
    return office.pdf([line, *office.lines_of(kind, 9)], name=name)


@pytest.fixture
def taught():
    documents.train(office.papers(), documents.TrainOptions(name="own"))


def test_names_come_from_the_content(taught):
    batch = [
        dated("invoice", "Invoice date: 4 March 2024", "{type} 1.pdf"),
        dated("lease", "Date: 03/04/2024", "2.pdf"),
        dated("forecast", "Date: 2024-03-04", "3.pdf"),
    ]
    options = documents.SortOptions(model="own", rename="{date} {type} {name}")
    filing = documents.sort(batch, options)
    assert [document.filed_as for document in filing.report.documents] == [
        "invoice/2024-03-04 invoice {type} 1.pdf",
        "lease/lease 2.pdf",
        "_review/2024-03-04 3.pdf",
    ]
    rows = csv.DictReader(filing.table().decode("utf-8-sig").splitlines())
    assert [row["date"] for row in rows] == ["2024-03-04", "", "2024-03-04"]
    assert filing.text().split("\f")[1].startswith("# lease/lease 2.pdf\nDate: 03/04/2024\n")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{date}_{name}", "-a"),
        ("{name} - {date}", "-a"),
        ("{name} ({date}) {type}", "-a b"),
        ("{date}", ""),
    ],
)
def test_a_missing_field_leaves_no_trace(pattern, expected):
    assert fill_in(pattern, {"date": "", "name": "-a", "type": "b"}) == expected


@pytest.mark.parametrize("pattern", ["{year}", "{name.__class__}", "fixed", "../{name}"])
def test_a_wrong_pattern_is_refused(pattern):
    with pytest.raises(InvalidOption, match="use any of"):
        documents.SortOptions.parse({"rename": pattern})


@pytest.mark.skipif(not ocr.is_installed(), reason="Tesseract is not installed")
def test_a_reviewed_batch_is_renamed_and_searchable_without_being_read_again(
    taught, client, monkeypatch
):
    scan = office.scan(dated("forecast", "Date: 4 March 2024", "a.pdf"))
    form = {"model": "own", "searchable": "true", "rename": "{date} {type}"}
    job_id = client.post(
        "/api/v1/documents/sort", data={"file": (io.BytesIO(scan.content), scan.name), **form}
    ).json["id"]
    jobs.move(job_id, ["queued"], "done", to_review=worker._work(jobs.find(job_id)))
    monkeypatch.delattr(ocr, "recognise")
    client.put(f"/api/v1/documents/batches/{job_id}/0", data={"label": "weather"})
    with client.get(f"/api/v1/documents/batches/{job_id}?output=zip") as reply:
        archive = zipfile.ZipFile(io.BytesIO(reply.data))
    assert "4 March 2024" in office.text_in(archive.read("weather/2024-03-04 weather.pdf"))[0]
