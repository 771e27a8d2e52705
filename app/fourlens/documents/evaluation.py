"""How well a model does on labelled documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourlens.core.scores import Candidate, agreement, measure_share
from fourlens.documents.answering import PageClassifier
from fourlens.documents.classification import THUMBNAIL_SIDE, classify_file
from fourlens.documents.options import ClassifyOptions, EvaluateOptions
from fourlens.documents.reports import (
    Duplicate,
    Judgement,
    Mistake,
    ReviewStep,
    find_cover,
)
from fourlens.documents.scans.pages import render_upright
from fourlens.errors import TooLarge, UnreadableFile, UnusableExamples
from fourlens.io import charts
from fourlens.io.drawing import contact_sheet
from fourlens.io.pages import open_pages
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Mask, Pixels
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map

_SHOWN_MISTAKES = 18  # three rows of a contact sheet
_CURVE_STEPS = 20  # one for each 5% of the documents


@dataclass(frozen=True)
class Evaluation:
    report: Judgement
    thumbnails: list[Pixels]

    def chart(self) -> bytes:
        reviewed = [100 * step.share_reviewed for step in self.report.review_curve]
        accuracy = [100 * step.accuracy for step in self.report.review_curve]
        titles = "least sure documents sent to review, %", "accuracy of the rest, %"
        return charts.line_chart({"model": (reviewed, accuracy)}, *titles)

    def mistakes(self) -> Pixels:
        captions = [f"{m.label}\nas {m.taken_for}" for m in self.report.worst_mistakes]
        return contact_sheet(self.thumbnails, captions)


@dataclass(frozen=True)
class _Tested:
    truth: str
    file: str
    cover: int
    best: Candidate
    is_labelled: bool
    duplicate_of: str | None
    thumbnail: Pixels | None
    """Only of a mistake."""


def evaluate_model(files: Mapping[str, Sequence[Source]], options: EvaluateOptions) -> Evaluation:
    """Each file is one document."""
    asked = ClassifyOptions(**dict(options))
    labels = PageClassifier.load(asked).model.labels
    items = [(label, source) for label, sources in files.items() for source in sources]
    results = list(
        track(parallel_map(lambda item: _test(*item, asked), items), "Files", len(items))
    )
    tests = [result for result in results if isinstance(result, _Tested)]
    skipped = [result for result in results if isinstance(result, str)]
    known = [test for test in tests if test.truth in labels]
    if not known:
        listed = ", ".join(labels)
        message = f"No folder with a readable page is named after one of the types: {listed}."
        raise UnusableExamples(message, "file")
    known.sort(key=lambda test: test.best.score, reverse=True)
    truth = np.array([labels.index(test.truth) for test in known])
    predicted = np.array([labels.index(test.best.label) for test in known])
    right = truth == predicted
    labelled = np.array([test.is_labelled for test in known])
    unknown_reviewed = [not test.is_labelled for test in tests if test.truth not in labels]
    worst = [test for test in known if test.best.label != test.truth][:_SHOWN_MISTAKES]
    report = Judgement(
        **dict(agreement(truth, predicted, labels)),
        share_labelled=measure_share(labelled),
        accuracy_of_labelled=measure_share(right[labelled]) if labelled.any() else None,
        review_curve=_trace_review_curve(right),
        worst_mistakes=[_describe_mistake(test) for test in worst],
        duplicates=_list_duplicates(tests),
        unknown_types=sorted(set(files) - set(labels)),
        unknown_share_reviewed=measure_share(unknown_reviewed) if unknown_reviewed else None,
        skipped=skipped,
    )
    return Evaluation(report, [test.thumbnail for test in worst if test.thumbnail is not None])


def _test(truth: str, source: Source, options: ClassifyOptions) -> _Tested | str:
    """Or why it was skipped."""
    try:
        result = classify_file(source, options)
    except (UnreadableFile, TooLarge) as error:
        return str(error)
    answer = result.report
    cover = find_cover(answer.pages)
    if cover.error:
        return cover.error
    best, thumbnail = (answer.candidates or cover.candidates)[0], None
    if best.label != truth:
        with open_pages(source, options.password) as pages:
            thumbnail = render_upright(pages, cover.page, cover.rotation, THUMBNAIL_SIDE)
    duplicate_of = result.verdict.duplicate_of if result.verdict else None
    return _Tested(
        truth, source.name, cover.page, best, answer.label is not None, duplicate_of, thumbnail
    )


def _trace_review_curve(right: Mask) -> list[ReviewStep]:
    """`right` has the surest document first."""
    curve = []
    for step in range(_CURVE_STEPS - 1):  # the last would rest on too few documents
        left = len(right) - len(right) * step // _CURVE_STEPS
        accuracy = measure_share(right[:left])
        curve.append(ReviewStep(share_reviewed=step / _CURVE_STEPS, accuracy=accuracy))
    return curve


def _describe_mistake(test: _Tested) -> Mistake:
    return Mistake(
        file=test.file,
        page=test.cover,
        label=test.truth,
        taken_for=test.best.label,
        probability=test.best.score,
    )


def _list_duplicates(tests: Sequence[_Tested]) -> list[Duplicate]:
    return [
        Duplicate(file=test.file, page=test.cover, training_file=test.duplicate_of)
        for test in tests
        if test.duplicate_of
    ]
