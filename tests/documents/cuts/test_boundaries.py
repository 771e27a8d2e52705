import pytest

import made
from fourlens import documents
from fourlens.documents.cuts import boundaries
from fourlens.documents.filing import sorting
from fourlens.documents.reports import PageAnswer
from fourlens.errors import UnreadableFile
from fourlens.io.parts import extract
from paper import back_of, blank


def split(pages, at="separators", duplex=None, chances=None):
    """`_` is blank, `~` a back that shows its front, `|` a patch code, `?` unsure, a letter a type.

    Doubtful documents come back in brackets.
    """
    reviews = {"_": "blank", "~": "blank", "|": "separator", "?": "unsure"}
    answers = [
        PageAnswer(
            page=number,
            label=sign if sign.isalpha() else None,
            review=reviews.get(sign),
            blank=sign in "_~",
            shows_through=sign == "~",
        )
        for number, sign in enumerate(pages, 1)
    ]
    found = boundaries.split_stack(answers, at.split(), duplex, chances)
    texts = {part: pages[part.start : part.stop] for part in found.parts}
    return " ".join(f"({text})" if part in found.doubtful else text for part, text in texts.items())


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ("aa_bb", "aa_ bb"),
        ("aa_bb_", "aa_ bb_"),
        ("a_aaa_a", "a_ aaa_ a"),
        ("a_a_a_a_a", "a_ a_ a_ a_ a"),
        ("a_a|", "a_ a|"),
        ("a_a___b_", "a_a___ b_"),
        ("a_a_|_b_", "a_a_|_ b_"),
        ("a~a_", "a~a_"),
        ("a~a~a", "a~a~a"),
        ("a~bb", "a~bb"),
        ("aaa_", "aaa_"),
        ("___", "___"),
        ("a_a_", "(a_a_)"),
        ("a_bb", "(a_) (bb)"),
        ("a_a__aa_", "(a_a__aa_)"),
        ("aa__a_a_a", "aa__ (a_) (a_) (a)"),
    ],
)
def test_a_stack_is_cut_by_how_it_was_scanned_or_is_doubtful(pages, expected):
    assert split(pages) == expected


@pytest.mark.parametrize(
    ("pages", "at", "duplex", "expected"),
    [
        ("a_a_", "separators", False, "a_ a_"),
        ("a_bb", "separators", True, "a_bb"),
        ("||a|_a_|", "separators", False, "||a|_ a_|"),
        ("a?ab_?a", "types", None, "a?a b_? a"),
        ("a|ab", "types separators", None, "a| a b"),
        ("a_a_", "", None, "a_a_"),
    ],
)
def test_splits_lose_no_page_and_leave_no_empty_document(pages, at, duplex, expected):
    assert split(pages, at, duplex) == expected


def test_a_doubtful_split_goes_to_review_until_show_through_or_the_caller_settles_it():
    documents.train(made.pages(each=6), documents.TrainOptions(name="own"))
    first, second = made.page("table", 50), made.page("table", 51)
    clean = made.stack([first, blank(), second, blank()])
    thin = made.stack([first, back_of(first), second, back_of(second)])
    options = documents.ClassifyOptions(model="own", split="separators")

    answer = documents.classify(clean, options).report
    assert (answer.label, [(d.label, d.review) for d in answer.documents]) == (
        None,
        [(None, "split")],
    )
    rows = documents.sort([clean, thin], options).report.rows()
    assert [(row["filed_as"], row["review"]) for row in rows] == [
        ("_review/stack.pdf", "split"),
        ("table/stack.pdf", None),
    ]
    told = documents.classify(clean, options.model_copy(update={"duplex": False})).report
    assert [document.label for document in told.documents] == ["table", "table"]


def test_a_part_that_cannot_be_taken_out_is_named_and_the_others_are_filed(monkeypatch, tmp_path):
    def all_but_the_first(source, pages, password):
        if pages.start == 0:
            raise UnreadableFile("stack.pdf cannot be taken apart.", "file")
        return extract(source, pages, password)

    monkeypatch.setattr(sorting, "extract", all_but_the_first)
    stack = made.stack([made.page("letter"), blank(), made.page("table")])
    batch = documents.sort(stack, documents.ClassifyOptions(split="separators"))
    batch.write_folder(tmp_path / "out")
    assert [path.name for path in tmp_path.glob("out/*/*")] == ["stack pages 3-3.pdf"]
    assert "cannot be taken apart" in (tmp_path / "out/sorted.csv").read_text()


@pytest.mark.parametrize(
    ("pages", "tenths", "expected"),
    [
        ("aaaa", " 191", "aa aa"),
        ("aaaaaa", " 16919", "(aa) (a) aa a"),
        ("aaaa", " 419", "(aaa) a"),
        ("aaa|aa", " 91 09", "aaa| aa"),
        ("aa_aa", " 1 01", "aa_aa"),
        ("aa_aa", " 1 29", "aa_ a a"),
        ("aa_aa_a", " 8 91 9", "aa_ aa_ a"),
    ],
)
def test_content_cuts_a_stack_unless_its_owner_did(pages, tenths, expected):
    chances = {index: int(sign) / 10 for index, sign in enumerate(tenths) if sign != " "}
    assert split(pages, "auto", False, chances) == expected
