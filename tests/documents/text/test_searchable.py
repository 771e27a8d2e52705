import io

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image

import made
import office
from fourlens import documents
from fourlens.documents.text import ocr
from fourlens.errors import NotInstalled, UnreadableFile
from fourlens.io.pages import as_pdf
from fourlens.io.sources import Source

LETTER = office.pdf([*office.lines_of("lease", count=14), (120, "Yours faithfully")])
needs_tesseract = pytest.mark.skipif(not ocr.is_installed(), reason="Tesseract is not installed")


def classify(source, **options):
    return documents.classify(source, documents.ClassifyOptions(**options))


def place_of(word, content):
    """The middle of a word on the first page as it is shown, as shares of its width and height."""
    with pypdfium2.PdfDocument(content) as document:
        page = document[0]
        text = page.get_textpage()
        start, count = text.search(word).get_next()
        left, bottom, right, top = text.get_charbox(start + count // 2)
        shown = pypdfium2.PdfPosConv(page, (0, 0, 1000, 1000, 0))
        return np.divide(shown.to_bitmap((left + right) / 2, (bottom + top) / 2), 1000)


def picture_in(content):
    with pikepdf.open(io.BytesIO(content)) as document:
        (picture,) = document.pages[0].get_images().values()
        return picture.read_raw_bytes(), np.asarray(pikepdf.PdfImage(picture).as_pil_image())


@pytest.fixture
def readings(monkeypatch):
    calls, recognise = [], ocr.recognise
    monkeypatch.setattr(ocr, "recognise", lambda *given: calls.append(given) or recognise(*given))
    return calls


@needs_tesseract
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_scan_comes_back_upright_with_each_word_in_its_place(turns):
    scan = office.scan(LETTER, turns=turns)
    result = classify(scan)
    pdf = result.searchable_pdf()
    assert (result.report.pages[0].read, result.report.pages[0].rotation) == ("ocr", 90 * turns)
    assert place_of("faithfully", pdf) == pytest.approx(
        place_of("faithfully", LETTER.content), abs=0.015
    )
    assert (picture_in(pdf)[1] == np.rot90(office.drawn(LETTER), turns)).all()


@needs_tesseract
def test_a_locked_and_rotated_pdf_scan_keeps_its_picture_and_its_lock():
    jpeg = office.scan(LETTER, "scan.jpg", turns=2)
    with pikepdf.open(io.BytesIO(as_pdf(jpeg))) as document:
        document.pages[0].Rotate = 90
        document.save(
            file := io.BytesIO(), encryption=pikepdf.Encryption(user="key", owner="other")
        )
    locked = classify(Source("scan.pdf", file.getvalue()), password="key").searchable_pdf()
    with pikepdf.open(io.BytesIO(locked), password="key") as document:
        assert document.is_encrypted
        document.save(file := io.BytesIO())
    assert picture_in(file.getvalue())[0] == jpeg.content
    assert place_of("faithfully", file.getvalue()) == pytest.approx(
        place_of("faithfully", LETTER.content), abs=0.015
    )


@needs_tesseract
def test_a_phone_photo_is_read_flat_and_kept_as_it_is():
    corners = [(0.14, 0.1), (0.85, 0.13), (0.9, 0.9), (0.08, 0.87)]
    photo = made.saved(office.photographed(office.drawn(LETTER), corners), "photo.jpg", quality=90)
    result = classify(photo)
    assert set(office.text_in(LETTER.content)[0].split()) <= set(result.text().split())
    assert picture_in(result.searchable_pdf())[0] == photo.content
    assert place_of("faithfully", result.searchable_pdf()) == pytest.approx((0.26, 0.75), abs=0.04)


@needs_tesseract
@pytest.mark.parametrize("text", [None, False])
def test_each_page_is_read_once_for_all_outputs(readings, text):
    pages = [
        office.drawn(LETTER),
        np.full((1584, 1224), 255, np.uint8),
        office.drawn(office.paper("recipe")),
    ]
    result = classify(made.stack(pages, "stack.tif"), text=text, split="auto")
    words, layers = result.text().split("\f"), office.text_in(result.searchable_pdf())
    assert len(readings) == 2
    assert [page.split() for page in words[:-1]] == [page.split() for page in layers]
    assert ("faithfully" in words[0], words[1].strip(), "oven" in words[2]) == (True, "", True)


@needs_tesseract
def test_a_garbled_layer_counts_as_none():
    with pikepdf.open(io.BytesIO(LETTER.content)) as document:
        shifted = b"1 beginbfrange <20> <7E> <E020> endbfrange"
        document.pages[0].Resources.Font.F.ToUnicode = document.make_stream(shifted)
        document.save(file := io.BytesIO())
    result = classify(Source("odd.pdf", file.getvalue()))
    assert (result.report.pages[0].read, "faithfully" in result.text()) == ("ocr", True)


@needs_tesseract
def test_a_language_is_passed_on_and_a_missing_one_is_named(readings, monkeypatch):
    with pytest.raises(NotInstalled, match=r"no language 'xyz_abc'.*tesseract-ocr-xyz-abc"):
        classify(LETTER, language="eng, xyz_abc")
    documents.train(office.papers(), documents.TrainOptions(name="own", language="eng+eng"))
    classify(office.scan(LETTER), model="own")
    assert [language for _, language, _ in readings] == ["eng+eng"]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_a_pdfs_own_text_says_which_way_up_it_is(rotate, readings):
    source = office.pdf(office.lines_of("invoice"), rotate=rotate)
    result = classify(source)
    assert (result.report.pages[0].rotation, readings) == (-rotate % 360, [])
    assert result.text() == "\n".join(office.lines_of("invoice")) + "\n\f"
    with pypdfium2.PdfDocument(result.searchable_pdf()) as document:
        assert document[0].get_rotation() == 0
    assert (result.searchable_pdf() == source.content) is (rotate == 0)


def test_without_tesseract_no_output_passes_for_a_scans_words(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    result = classify(office.scan(LETTER))
    for output in (result.text, result.searchable_pdf):
        with pytest.raises(NotInstalled, match="apt install tesseract-ocr"):
            output()
    assert "faithfully" in classify(LETTER).text()


@pytest.mark.parametrize(
    ("mode", "name", "options", "size"),
    [
        ("1", "fax.tif", {"dpi": (204, 98), "compression": "group4"}, (432, 1164)),
        ("L", "scan.png", {"dpi": (144, 144)}, (612, 792)),
        ("RGBA", "shot.webp", {"lossless": True}, (651, 842)),
        ("RGB", "photo.jpg", {"dpi": (72, 72)}, (651, 842)),
    ],
)
def test_a_picture_becomes_a_page_of_its_papers_size(mode, name, options, size):
    picture = Image.fromarray(office.drawn(LETTER)).convert(mode)
    with pypdfium2.PdfDocument(as_pdf(made.saved(picture, name, **options))) as document:
        assert document[0].get_size() == pytest.approx(size, abs=1)


@pytest.mark.parametrize(
    "options", [{"dpi": (300, 1)}, {"exif": b"Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1" + bytes(11)}]
)
def test_a_jpeg_with_a_meaningless_tag_becomes_a_page(options):
    with pypdfium2.PdfDocument(as_pdf(office.scan(LETTER, "a.jpg", **options))) as document:
        assert np.divide(*document[0].get_size()) == pytest.approx(612 / 792, abs=0.01)


@needs_tesseract
def test_white_print_on_a_dark_bar_is_read():
    page = office.drawn(office.pdf([*office.lines_of("lease"), (300, "Total amount due 1284 EUR")]))
    page[950:1000, 120:700] = ~page[950:1000, 120:700]
    assert "amount due 1284" in classify(made.saved(page, "bar.png")).text()


@needs_tesseract
def test_no_word_is_laid_over_itself():
    divider = office.pdf(["Appendix A"])
    assert classify(divider).searchable_pdf() == divider.content
    once = classify(office.scan(office.pdf(office.lines_of("invoice", count=2)))).searchable_pdf()
    assert classify(Source("again.pdf", once)).searchable_pdf() == once


@needs_tesseract
def test_a_page_that_tesseract_fails_on_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(UnreadableFile, match=r"Page 1 of scan\.png: Tesseract failed"):
        classify(office.scan(LETTER))
