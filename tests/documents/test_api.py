import csv
import io
import shutil
import zipfile

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import made
from fourlens import documents
from fourlens.documents.text import ocr
from fourlens.errors import InvalidOption, NotInstalled, UnusableExamples
from fourlens.io.parts import extract
from fourlens.io.sources import Source
from fourlens.store import models

BLANK = np.full((1000, 770), 255, np.uint8)
KINDS = ("letter", "table", "columns")


def teach(files=None, **options):
    """The drawn pages differ in layout alone."""
    options = documents.TrainOptions(**{"name": "own", "text": False} | options)
    return documents.train(files or made.pages(each=6), options).report


def ask(source, **options):
    source = source if isinstance(source, Source) else made.saved(source, "page.png")
    return documents.classify(
        source, documents.ClassifyOptions(**{"model": "own"} | options)
    ).report


def guess(source, **options):
    return ask(source, **options).candidates[0].label


@pytest.mark.parametrize("method", ["content", "features", "codebook", "textbook"])
def test_three_pages_teach_a_type(method):
    saved = teach(made.pages(each=3), method=method, words=32, sample=2000)
    assert [guess(made.page(kind, 50)) for kind in KINDS] == list(KINDS)
    assert saved.scores["calibrated"] is ask(made.page("letter")).calibrated is False
    assert len(ask(BLANK).pages[0].candidates) == 3


@pytest.mark.parametrize("method", ["content", "features", "codebook", "textbook"])
@pytest.mark.parametrize("more", [[], made.pages(["table"], 2, seed=5)])
def test_one_page_teaches_a_type(method, more):
    teach([*made.pages(each=1), *more], method=method, words=32, sample=2000)
    assert guess(made.page("columns", 50)) == "columns"


@pytest.mark.parametrize("method", ["content", "features"])
def test_a_type_that_was_never_seen_goes_to_review(method):
    teach(method=method)
    assert ask(made.page("chart")).label is None
    assert ask(made.page("table", 50)).label == "table"


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_turned_page_is_reported_and_classified_as_if_upright(turns):
    upright = ask(made.page("letter"), model="starter", text=False).pages[0]
    turned = ask(np.rot90(made.page("letter"), turns), model="starter", text=False).pages[0]
    assert (turned.rotation, turned.candidates) == (90 * turns, upright.candidates)


def test_types_and_examples_can_be_added_later():
    teach(made.pages(KINDS[:2]))
    assert teach(made.pages(["chart"]), add=True).data["pages"] == {
        "chart": 3,
        "letter": 3,
        "table": 3,
    }
    assert guess(made.page("chart", 50)) == "chart"
    assert teach(made.pages(["columns"])).labels == ["chart", "columns", "letter", "table"]


def test_a_model_outlives_a_change_of_starter(monkeypatch, tmp_path):
    teach()
    before = ask(made.page("table", 50))
    monkeypatch.setattr(models, "STARTERS", tmp_path)
    models._built.cache_clear()
    assert ask(made.page("table", 50)) == before


def test_strays_and_bad_files_do_not_stop_training():
    strays = [
        Source(name, b"x")
        for name in ("letter/.DS_Store", "table/Thumbs.db", "__MACOSX/letter/._0.png")
    ]
    saved = teach(made.zipped([*made.pages(), *strays, Source("table/notes.png", b"x")]))
    assert saved.data["pages"] == dict.fromkeys(KINDS, 3)
    assert [reason.split()[0] for reason in saved.data["skipped"]] == ["table/notes.png"]


def test_a_failed_training_leaves_the_model_as_it_was():
    teach(made.pages())
    with pytest.raises(UnusableExamples, match="'chart' has no readable page"):
        teach([*made.pages(), Source("chart/1.png", b"")])
    assert ask(made.page("table")).model == "own@1"


def typed(words):
    """A born-digital page. All look alike, so only their text tells them apart."""
    stream = f"BT /F 14 Tf 72 700 Td ({words}) Tj ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 "
        "obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources{font}>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ).encode()


@pytest.fixture(params=["content", "features"])
def wordy(request):
    rng = np.random.default_rng(0)
    words = {
        "bill": "invoice amount payable total overdue remit",
        "lease": "tenant landlord premises rent deposit term",
    }

    def page(kind):
        return typed(" ".join(rng.permutation(words[kind].split())))

    teach(
        [Source(f"{kind}/{n}.pdf", page(kind)) for kind in words for n in range(5)],
        text=True,
        method=request.param,
    )
    return page


def test_a_pdfs_own_text_needs_no_tesseract(wordy, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert [
        ask(Source("new.pdf", wordy(kind))).candidates[0].label for kind in ("bill", "lease")
    ] == ["bill", "lease"]
    with pytest.raises(NotInstalled, match="Tesseract, which is not installed"):
        ask(made.page("letter"), text=True)
    unread = ask(made.page("letter"))
    assert unread.candidates == ask(made.page("letter"), text=False).candidates
    assert unread.pages[0].read is None
    assert "Tesseract is not installed, so 1 of the pages" in unread.notes[0]


@pytest.mark.skipif(not ocr.is_installed(), reason="Tesseract is not installed")
def test_a_scan_is_read_by_tesseract(wordy):
    with pypdfium2.PdfDocument(wordy("lease")) as document:
        scan = made.saved(document[0].render(3).to_pil(), "scan.png")
    with_text, without = (ask(scan, text=choice).candidates for choice in (True, False))
    assert with_text[0].label == "lease"
    assert with_text[0].score > next(c.score for c in without if c.label == "lease")


def test_text_needs_a_model_that_learned_it():
    teach(made.pages())
    with pytest.raises(InvalidOption, match="has not learned text"):
        ask(BLANK, text=True)


@pytest.mark.parametrize("name", ["stack.pdf", "stack.tif"])
def test_a_stack_is_filed_whole_unless_a_split_is_asked_for(name):
    teach()
    sheets = [
        made.page("letter", 50),
        made.page("letter", 51),
        BLANK,
        made.page("table", 50),
        made.page("table", 51),
    ]
    stack = made.stack(sheets, name)
    whole = ask(stack)
    assert [page.blank for page in whole.pages] == [False, False, True, False, False]
    assert (whole.label, len(whole.documents)) == (None, 1)

    filing = documents.sort(stack, documents.ClassifyOptions(model="own", split="separators"))
    suffix = name[-4:]
    files = dict(filing._files())
    assert list(files) == [
        f"letter/stack pages 1-3{suffix}",
        f"table/stack pages 4-5{suffix}",
        "sorted.csv",
    ]
    second = files[f"table/stack pages 4-5{suffix}"]
    if suffix == ".tif":
        with Image.open(io.BytesIO(second)) as tiff:
            assert tiff.n_frames == 2
            assert (np.asarray(tiff) == sheets[3]).all()
    else:
        with pypdfium2.PdfDocument(second) as part:
            assert len(part) == 2
            assert bytes(next(part[0].get_objects()).get_data()) in stack.content


def test_one_bad_page_is_named_and_the_others_are_read(configure):
    teach(made.pages())
    configure(max_megapixels=1)
    answer = ask(
        made.stack([made.page("table"), np.zeros((1100, 1100), "B"), made.page("table")], "s.tif")
    )
    assert [page.review == "unreadable" for page in answer.pages] == [False, True, False]
    assert answer.pages[1].error.startswith("Page 2 of s.tif")
    assert answer.label is None


def test_filing_loses_and_overwrites_nothing(tmp_path):
    teach()
    batch = [made.saved(made.page("table", 50 + n), f"{n}/scan.png") for n in range(2)]
    batch += [Source("=cmd.pdf", b"%PDF-1.4 cut"), made.saved(made.page("chart"), "../../odd.png")]
    out = made.written([Source("table/scan.png", b"earlier")], tmp_path / "out")
    for _ in range(2):
        filing = documents.sort(batch, documents.ClassifyOptions(model="own"))
        filing.write_folder(out)
    filed = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.glob("*/*")}
    assert sorted(filed.values()) == sorted([b"earlier", *(source.content for source in batch)])
    rows = list(csv.DictReader((out / "sorted.csv").read_text("utf-8-sig").splitlines()))
    assert [filed[row["filed_as"]] for row in rows] == [source.content for source in batch]
    assert (rows[2]["file"], rows[3]["filed_as"]) == ("'=cmd.pdf", "_review/odd.png")
    assert "damaged PDF" in rows[2]["error"]
    filing.write_zip(tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert len(set(archive.namelist())) == 5


@pytest.mark.parametrize("method", ["content", "features"])
def test_evaluation_reports_mistakes_duplicates_and_unknown_types(method):
    teach(method=method)
    tests = [*made.pages(each=2, seed=50), *made.pages(["chart"], 2)]
    tests += [
        made.saved(made.page("letter", 2), "letter/again.jpg", quality=95),
        made.saved(made.page("table", 60), "letter/wrong.png"),
    ]
    judged = documents.evaluate(tests, documents.EvaluateOptions(model="own"))
    assert judged.report.confusion == [[2, 0, 0], [0, 3, 1], [0, 0, 2]]
    assert [(m.file, m.taken_for) for m in judged.report.worst_mistakes] == [
        ("letter/wrong.png", "table")
    ]
    assert [(d.file, d.training_file) for d in judged.report.duplicates] == [
        ("letter/again.jpg", "letter/2.png")
    ]
    assert (judged.report.unknown_types, judged.report.unknown_share_reviewed) == (["chart"], 1)
    assert judged.mistakes().shape[0] > 260


def test_classifiers_are_compared_on_pages_set_aside():
    report = documents.compare(
        made.pages(each=8), documents.CompareOptions(words=24, sample=1500)
    ).report
    assert (report.training_pages, report.test_pages, report.words, len(report.accuracy)) == (
        18,
        6,
        24,
        8,
    )
    assert max(report.accuracy.values()) == 1


def test_an_added_type_can_be_dropped():
    teach(made.pages())
    teach(made.pages(["chart"]), add=True)
    teach(made.pages(), drop=["chart"])
    assert teach(made.pages()).labels == sorted(KINDS)


def test_a_bad_zip_is_one_row_and_a_second_run_files_no_part_twice(tmp_path):
    batch = [
        made.stack([made.page("letter"), BLANK, made.page("table")]),
        Source("old.zip", b"PK cut"),
    ]
    for _ in range(2):
        filing = documents.sort(batch, documents.ClassifyOptions(split="separators"))
        filing.write_folder(tmp_path / "out")
    assert [bool(document.error) for document in filing.report.documents] == [False, False, True]
    assert len(list(tmp_path.glob("out/*/*"))) == 3


def test_a_split_keeps_a_hidden_layer_hidden():
    layer = b"/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>>>endobj\n5 0 obj<</Type/OCG/Name(x)>>endobj"
    content = typed(") Tj ET /OC /L BDC 0 0 600 700 re f EMC BT (").replace(
        b"/Pages 2 0 R>>endobj", b"/Pages 2 0 R" + layer
    )
    source = Source(
        "a.pdf", content.replace(b"/Resources<<", b"/Resources<</Properties<</L 5 0 R>>")
    )
    assert [
        ask(s, model="starter").pages[0].blank
        for s in (source, Source("b.pdf", extract(source, range(1), None)))
    ] == [True, True]
