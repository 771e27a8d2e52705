import io

import numpy as np
import pypdfium2
import pytest
import zxingcpp

import made
import office
from fourlens import documents
from fourlens.documents.cuts.page_numbers import read_page_number
from fourlens.documents.text import ocr


def spans(source, **options):
    report = documents.classify(
        source, documents.ClassifyOptions(**{"split": "auto"} | options)
    ).report
    return [(document.first_page, document.last_page) for document in report.documents]


def invoice(number, pages):
    head = [(740, "Example Supplies Ltd"), (720, f"INVOICE {number}"), (700, "Date: 4 March 2024")]
    return [
        [
            *(head if page == 1 else []),
            *office.lines_of("invoice", number + page, 22),
            (40, f"Page {page} of {pages}"),
        ]
        for page in range(1, pages + 1)
    ]


STACK = office.pdf(*invoice(10, 2), *invoice(20, 1), *invoice(30, 1), *invoice(40, 3))
SPANS = [(1, 2), (3, 3), (4, 4), (5, 7)]


@pytest.mark.parametrize("method", ["content", "codebook"])
def test_one_vendors_invoices_are_cut_apart_with_any_model(method):
    documents.train(
        made.pages(),
        documents.TrainOptions(name="own", method=method, text=False, words=32, sample=2000),
    )
    assert spans(STACK) == spans(STACK, model="own") == SPANS


@pytest.mark.skipif(not ocr.is_installed(), reason="Tesseract is not installed")
def test_a_scanned_stack_is_cut_as_its_file_is():
    assert spans(made.stack([office.drawn(STACK, n) for n in range(4)], "stack.pdf")) == SPANS[:3]


def with_code(page, text, kind):
    code = np.array(
        zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind)).to_image(scale=4)
    )
    page[780 : 780 + min(len(code), 200), 100 : 100 + code.shape[1]] = code[:200]
    return page


@pytest.mark.parametrize(
    ("text", "kind"), [("next please", "QRCode"), ("PATCHT", "Code128"), ("0017", "Code39")]
)
def test_a_coded_sheet_separates_and_a_page_with_a_code_does_not(text, kind):
    sheet = with_code(np.full((1000, 770), 255, np.uint8), text, kind)
    pages = [
        made.page("letter"),
        made.page("table"),
        sheet,
        made.page("chart"),
        with_code(made.page("letter"), "pay 12", kind),
    ]
    for split in ("auto", "separators"):
        assert spans(made.stack(pages, "stack.tif"), split=split, text=False) == [(1, 3), (4, 5)]


@pytest.mark.parametrize(
    ("margins", "expected"),
    [
        ("Example Ltd  Page 2 of 5", (2, 5)),
        ("Seite 3 von 3", (3, 3)),
        ("Report 2/7", (2, 7)),
        ("- 4 -", (4, None)),
        ("第 2 页", (2, None)),
        ("iii", (3, None)),
        ("printed 1/2/2024 at 10:30", (None, None)),
        ("Tel. 0123 456", (None, None)),
    ],
)
def test_page_numbers_are_read(margins, expected):
    number = read_page_number(margins)
    assert (number.stated, number.total) == expected
    assert number.total == number.stated or number.total not in number.possible


@pytest.mark.parametrize(
    ("text", "expected"),
    [("pay 12", [(1, 3), (4, 4), (5, 5), (6, 6), (7, 7)]), ("PATCHT", [(1, 3), (4, 7)])],
)
def test_one_page_to_pay_by_does_not_overrule_all_other_cuts(text, expected):
    sheet = made.stack([with_code(np.full((1000, 770), 255, np.uint8), text, "QRCode")], "code.pdf")
    stack = office.pdf(*invoice(10, 2), *(invoice(number, 1)[0] for number in (20, 30, 40, 50)))
    with (
        pypdfium2.PdfDocument(stack.content) as joined,
        pypdfium2.PdfDocument(sheet.content) as code,
    ):
        joined.import_pages(code, index=2)
        joined.save(file := io.BytesIO())
    assert spans(file.getvalue()) == expected
