import cv2
import numpy as np
import pytest

import made
from fourlens.documents import calibration, sheets, splitting
from fourlens.documents.reports import PageAnswer


def test_a_dirty_back_is_blank_and_a_two_line_email_is_not():
    sheet = np.full((1000, 770), 250, np.uint8)
    sheet[:, :12], sheet[333:335], sheet[::97, ::83] = 40, 120, 0
    for y in (200, 500, 800):
        cv2.circle(sheet, (45, y), 12, (0,), -1)
    assert sheets.is_blank(np.minimum(sheet, made.page("letter")[:, ::-1] // 6 + 210))
    for y, words in ((80, "To: Sam"), (100, "Thanks, yes.")):
        cv2.putText(sheet, words, (90, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (0,), 1, cv2.LINE_AA)
    assert not sheets.is_blank(sheet)


def test_grey_paper_is_made_white():
    assert np.median(sheets.whitened((made.page("letter") * 0.7).astype(np.uint8))) == 255


def test_a_patch_code_is_a_separator_and_a_table_is_not():
    sheet = np.full((1000, 770), 255, np.uint8)
    for left, width in ((300, 18), (326, 8), (342, 8), (358, 18)):
        sheet[100:900, left : left + width] = 0
    assert sheets.is_patch_sheet(sheet)
    assert sheets.is_patch_sheet(sheet.T)
    assert not any(sheets.is_patch_sheet(made.page(kind)) for kind in ("table", "chart", "columns"))


@pytest.mark.parametrize(
    ("pages", "at", "duplex", "expected"),
    [
        ("aa_bb", "separators", None, "aa_ bb"),
        ("a_a___b_", "separators", None, "a_a___ b_"),
        ("a_bb", "separators", None, "a_ bb"),
        ("a_a_a", "separators", None, "a_a_a"),
        ("a_a_", "separators", None, "a_a_"),
        ("a_a_", "separators", False, "a_ a_"),
        ("aa_bb_", "separators", None, "aa_ bb_"),
        ("||a|_a_|", "separators", None, "||a|_ a_|"),
        ("a?ab_?a", "types", None, "a?a b_? a"),
        ("a|ab", "types separators", None, "a| a b"),
        ("___", "separators", None, "___"),
    ],
)
def test_splits_lose_no_page_and_leave_no_empty_document(pages, at, duplex, expected):
    """`_` is blank, `|` a patch code, `?` unsure, and a letter a type."""
    reviews = {"_": "blank", "|": "separator", "?": "unsure"}
    answers = [
        PageAnswer(page=n, label=c if c.isalpha() else None, review=reviews.get(c), blank=c == "_")
        for n, c in enumerate(pages, 1)
    ]
    assert [
        pages[r.start : r.stop]
        for r in splitting.ranges(
            answers, at.split(), splitting.looks_duplex(answers) if duplex is None else duplex
        )
    ] == expected.split()


def test_overconfident_scores_are_calibrated():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, (6000, 4))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    found = calibration.fit({"network": 2 * logits[:3000]}, {"network": 1}, labels[:3000], 0.95)
    assert found.weights["network"] == pytest.approx(0.5, abs=0.04)
    chances = found.probabilities({"network": 2 * logits[3000:]})
    sure = chances.max(axis=1) >= found.threshold
    assert 0.94 < np.mean(chances.argmax(axis=1)[sure] == labels[3000:][sure]) < 0.97
