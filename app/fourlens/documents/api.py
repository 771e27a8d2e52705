"""What the documents pipeline offers to web, CLI and Python callers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fourlens.core.operation import TABLE, Operation, Output, Plain
from fourlens.core.pipeline import Pipeline
from fourlens.core.reports import Saved
from fourlens.documents.algorithms.k_medoids import find_medoids
from fourlens.documents.answering import PageClassifier
from fourlens.documents.classification import Classification, classify_file
from fourlens.documents.content.descriptions import without_descriptions
from fourlens.documents.evaluation import Evaluation, evaluate_model
from fourlens.documents.filing import watching
from fourlens.documents.filing.sorting import KEPT_WORDS, Filing, file_classified, sort_files
from fourlens.documents.options import (
    ClassifyOptions,
    CompareOptions,
    EvaluateOptions,
    SortOptions,
    TrainOptions,
)
from fourlens.documents.pagewise.comparison import compare_classifiers
from fourlens.documents.reports import ComparisonReport, FileAnswer, FilingReport, Judgement
from fourlens.documents.scans.pages import ScannedPage
from fourlens.documents.versions import RECORDS, train_version
from fourlens.errors import UnreadableFile
from fourlens.io.encoding import encode_jpeg, encode_png
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.io.sources import FileLike, FilesLike, Source, as_sources
from fourlens.store import models


def classify(file: FileLike, options: ClassifyOptions | None = None) -> Classification:
    """Tell the type of a scan or PDF, and of each of its pages and documents."""
    return classify_file(Source.of(file), options or ClassifyOptions())


def sort(files: FilesLike, options: ClassifyOptions | None = None) -> Filing:
    """File a batch into a folder for each type, and one for review."""
    if not (sources := list(gather(files))):
        raise UnreadableFile("There are no files to sort. Give scans, a folder or a zip.", "file")
    return sort_files(sources, SORT.pinned(SortOptions(**dict(options or {}))))


def train(files: FilesLike, options: TrainOptions) -> Plain[Saved]:
    """Learn your own types from examples, a line about each, or both, beside those that the model has."""
    sources = as_sources(files)
    return Plain(Saved.of(train_version(group_by_label(sources) if sources else {}, options)))


def evaluate(files: FilesLike, options: EvaluateOptions | None = None) -> Evaluation:
    """Score a model on a folder of test scans for each type."""
    return evaluate_model(without_descriptions(group_by_label(files)), options or EvaluateOptions())


def compare(files: FilesLike, options: CompareOptions | None = None) -> Plain[ComparisonReport]:
    """Compare classical classifiers on the visual words of a folder of scans for each type."""
    return Plain(
        compare_classifiers(
            without_descriptions(group_by_label(files)), options or CompareOptions()
        )
    )


def warm_up() -> None:
    noise = np.random.default_rng(0).integers(256, size=(64, 32), dtype=np.uint8)
    find_medoids(noise, 2)
    try_out(models.find("documents", models.STARTER))


def try_out(model: models.Model) -> None:
    """Raises unless the model answers."""
    stripes = np.tile(np.uint8(255) * np.eye(8, dtype=np.uint8), (12, 9))
    page = ScannedPage(1, stripes, TextLayer("A few words to try it on."))
    classifier = PageClassifier.load(ClassifyOptions(model=model.reference, text=False))
    replace(classifier, with_text=True).classify(page)


def _encode_text(result: Classification | Filing) -> bytes:
    return result.text().encode()


def _encode_words(result: Filing) -> bytes:
    return KEPT_WORDS.dump_json(result.words)


def _write_documents(result: Classification, path: Path) -> None:
    file_classified(result).write_zip(path)


def _encode_preview(result: Classification) -> bytes:
    return encode_jpeg(result.preview())


def _encode_mistakes(result: Evaluation) -> bytes:
    return encode_png(result.mistakes())


_EXAMPLES = "A folder of scans for each type, named after it; or a zip of those."

CLASSIFY = Operation(
    "documents/classify",
    classify,
    ClassifyOptions,
    FileAnswer,
    "file",
    "A PDF, a TIFF or a picture of a page.",
    {
        "csv": TABLE,
        "preview": Output(".jpg", "The first pages, captioned.", _encode_preview),
        "text": Output(".txt", "The words, with a form feed after each page.", _encode_text),
        "pdf": Output(".pdf", "A searchable PDF, upright.", Classification.searchable_pdf),
        "zip": Output(".zip", "Its documents, in a folder for each type.", write=_write_documents),
    },
    scope="predict",
    always_job=False,
)
SORT = Operation(
    "documents/sort",
    sort,
    SortOptions,
    FilingReport,
    "folder",
    "Scans and PDFs: files, a folder or a zip.",
    {
        "zip": Output(".zip", "A folder for each type, with a CSV.", write=Filing.write_zip),
        "csv": TABLE,
        "text": Output(".txt", "The words of each document, under its name.", _encode_text),
    },
    write_folder=Filing.write_folder,
    scope="predict",
    always_job=True,
    awaiting_review=FilingReport.awaiting_review,
    kept_for_review=_encode_words,
    watch=watching.watch,
)
TRAIN = Operation(
    "documents/train",
    train,
    TrainOptions,
    Saved,
    "folder",
    f"{_EXAMPLES} A `description.txt` in a folder says in a line what its type is.",
    scope="full",
    always_job=True,
    teaches=True,
    needs_files=False,
)
EVALUATE = Operation(
    "documents/evaluate",
    evaluate,
    EvaluateOptions,
    Judgement,
    "folder",
    _EXAMPLES,
    {
        "chart": Output(".svg", "Accuracy against the share reviewed.", Evaluation.chart),
        "mistakes": Output(".png", "The worst mistakes.", _encode_mistakes),
    },
    scope="full",
    always_job=True,
)
COMPARE = Operation(
    "documents/compare",
    compare,
    CompareOptions,
    ComparisonReport,
    "folder",
    _EXAMPLES,
    scope="full",
    always_job=True,
)
PIPELINE = Pipeline((CLASSIFY, SORT, TRAIN, EVALUATE, COMPARE), RECORDS, warm_up, try_out)
