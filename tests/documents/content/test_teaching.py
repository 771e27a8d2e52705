import pytest

import made
import office
from fourlens import documents
from fourlens.documents.model import load_model
from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.io.sources import Source

LINES = {
    "invoice": "a bill with the amount due and tax",
    "recipe": "how to bake with flour, eggs and an oven",
}


def teach(files=(), **options):
    return documents.train(files, documents.TrainOptions(name="own", **options)).report


def ask(source, **options):
    return documents.classify(source, documents.ClassifyOptions(model="own", **options)).report


def described(encoding="utf-8", name="description.txt"):
    return [
        Source(f"{label}/{name}", f"{line}\r\n".encode(encoding)) for label, line in LINES.items()
    ]


def test_words_tell_apart_what_looks_alike_from_one_example_each():
    saved = teach(office.papers(each=1))
    answers = [ask(office.paper(kind, 9)) for kind in saved.labels]
    assert [answer.label for answer in answers] == ["invoice", "lease", "recipe"]
    assert {answer.pages[0].read for answer in answers} == {"file"}
    assert "words and layout alone" in saved.data["notes"][0]


def test_a_type_that_was_never_taught_goes_to_review():
    teach(office.papers())
    assert [ask(office.paper("forecast", seed)).label for seed in range(5)] == [None] * 5


def test_a_document_is_taught_and_judged_whole():
    def behind_a_cover(kind, seed):
        return office.pdf(
            [f"Scanned copy number {seed} follows this sheet"],
            office.lines_of(kind, seed),
            name=f"{kind}/{seed}.pdf",
        )

    saved = teach(
        [behind_a_cover(kind, 10 * n + seed) for n, kind in enumerate(LINES) for seed in range(3)]
    )
    assert (saved.scores["held_back_documents"], saved.data["pages"]["invoice"]) == (6, 6)
    answers = [ask(behind_a_cover(kind, 99)) for kind in LINES]
    assert [answer.candidates[0].label for answer in answers] == list(LINES)
    assert [answer.pages[0].label for answer in answers] == [None, None]


def test_files_of_one_name_stay_documents_of_their_own():
    for seed in range(3):
        saved = teach([office.paper(kind, seed, f"{kind}/scan.pdf") for kind in LINES])
    assert saved.scores["held_back_documents"] == 6
    assert (
        teach([office.paper("invoice", 1, "invoice/renamed.pdf")]).scores["held_back_documents"]
        == 6
    )


@pytest.mark.parametrize(
    "files",
    [
        described(),
        described("utf-8-sig"),
        described("utf-16", "Description.TXT.txt"),
        [made.zipped(described())],
    ],
)
def test_lines_alone_teach_types(files):
    saved = teach(files)
    assert (saved.data["descriptions"], saved.data["skipped"]) == (LINES, [])
    assert [ask(office.paper(kind)).label for kind in LINES] == list(LINES)
    assert ask(office.paper("invoice"), text=False).label is None


def test_ready_made_and_typed_lines_need_no_file(cli):
    cli(
        "documents",
        "train",
        "--name",
        "own",
        "--everyday",
        "invoice,CV",
        "--describe",
        f"recipe: {LINES['recipe']}",
    )
    assert [ask(office.paper(kind)).candidates[0].label for kind in LINES] == list(LINES)


def test_lines_are_kept_until_they_are_dropped_or_replaced():
    teach(described())
    assert teach(office.papers(["lease"], 1)).labels == ["invoice", "lease", "recipe"]
    for kind in ("invoice", "lease"):
        assert ask(office.paper(kind, 9)).candidates[0].label == kind
    assert teach(drop=["recipe"]).labels == ["invoice", "lease"]
    assert teach(everyday=["CV", "ticket"], replace=True).labels == ["CV", "ticket"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        ("счёт на оплату".encode("cp1251"), "UTF-8"),
        ("opłata za usługi".encode("cp1250"), "UTF-8"),
        (b"word " * 999, "too long"),
        (b"{\\rtf1 a bill}", "formatted"),
    ],
)
def test_a_description_that_says_nothing_usable_is_refused(content, cause):
    with pytest.raises(UnusableExamples, match=f"a/description.txt .*{cause}"):
        teach([*described(), Source("a/description.txt", content)])


def test_what_cannot_teach_two_types_is_refused():
    with pytest.raises(UnusableExamples, match="at least two types"):
        teach()
    with pytest.raises(InvalidOption, match="a type, a colon and a line"):
        teach(describe=["a bill"])
    with pytest.raises(InvalidOption, match="'invoice' has a description and no example"):
        teach(described(), method="features")


def test_judging_takes_no_description_for_a_document():
    teach(office.papers())
    report = documents.evaluate(
        [*office.papers(each=1), *described()], documents.EvaluateOptions(model="own")
    ).report
    assert (report.accuracy, report.skipped, len(report.duplicates)) == (1, [], 3)


def test_a_few_easy_corrections_do_not_raise_the_bar_for_the_other_types():
    teach(described())
    teach(office.papers(["lease"]), add=True)
    assert load_model("own").tuning.with_text.calibration.threshold == 0.8


def test_a_line_joins_the_folder_that_is_spelled_like_its_type():
    folders = [
        office.paper("invoice", 0, "Invoice/a.pdf"),
        office.paper("lease", 0, "bank_statement/a.pdf"),
    ]
    saved = teach(folders, everyday="invoice,Bank-statement,cv")
    assert saved.labels == sorted(saved.data["descriptions"]) == ["CV", "Invoice", "bank_statement"]


def test_a_page_that_two_documents_share_joins_neither_to_the_other():
    terms = office.lines_of("forecast")
    for kind in ("invoice", "lease"):
        teach(
            [
                *described(),
                *(
                    office.pdf(terms, office.lines_of(kind, n), name=f"{kind}/{n}.pdf")
                    for n in range(2)
                ),
            ]
        )
    assert load_model("own").tuning.examples == [
        "invoice/0.pdf",
        "invoice/1.pdf",
        "lease/0.pdf",
        "lease/1.pdf",
    ]
    with pytest.raises(UnusableExamples, match=r"a/1.pdf and b/1.pdf are the same document"):
        teach([office.paper("recipe", 0, f"{label}/1.pdf") for label in "ab"])
