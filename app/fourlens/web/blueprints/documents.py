"""Documents: its operations, and the review of a sorted batch."""

from flask import Response, render_template, request
from pydantic import Field

from fourlens.core.options import NewName, Options
from fourlens.documents import api
from fourlens.documents.filing.review import SortedBatch
from fourlens.documents.reports import FilingReport
from fourlens.documents.synthetic import draw_stack
from fourlens.io.encoding import encode_jpeg
from fourlens.io.labels import Label
from fourlens.jobs.submission import JobReport, submit
from fourlens.training.launcher import can_train_networks
from fourlens.web import rest
from fourlens.web.access import needs
from fourlens.web.declarations import Control, Download, Page
from fourlens.web.pages import pipeline_blueprint
from fourlens.web.rest import route

_CONTROLS = {
    name: Control(name.replace("_", " ").capitalize())
    for operation in api.PIPELINE.operations
    for name in ("file", *operation.options.model_fields)
}
blueprint = pipeline_blueprint(
    "documents",
    [
        Page(
            api.CLASSIFY,
            "Classify",
            "Tell the types",
            first_fields=["model", "split"],
            pictures=["preview"],
            downloads=[Download("csv", "Table (CSV)", "types")],
        ),
        Page(
            api.SORT,
            "Sort a batch",
            "Sort",
            first_fields=["model", "split", "searchable", "rename"],
        ),
        Page(
            api.TRAIN,
            "Teach your types",
            "Train",
            first_fields=["everyday", "describe", "name"],
            missing_methods=lambda: () if can_train_networks() else ("cnn",),
        ),
        Page(
            api.EVALUATE,
            "Judge a model",
            "Judge",
            first_fields=["model"],
            pictures=["chart", "mistakes"],
        ),
        Page(api.COMPARE, "Compare classifiers", "Compare", first_fields=["method", "words"]),
    ],
    _CONTROLS,
)

_BATCH = "/documents/batches/<job_id>"


class Correction(Options):
    label: Label
    """The document's type. It may be a new one."""


class PageOptions(Options):
    side: int = Field(1000, ge=16, le=2000)
    """The picture's long side."""


class TeachOptions(Options):
    name: NewName
    """The model to add the reviewed documents to. It is made if need be."""


@route(blueprint, f"GET {_BATCH}", answer=FilingReport, suffixes=[".zip", ".csv", ".txt"])
def batch(job_id: str) -> Response:
    """Get a sort job's result with its corrections. `output` may be `json`, `csv`, `zip` or `text`."""
    filing = SortedBatch.of(job_id).with_words()
    return rest.answer(filing, api.SORT.chosen(request.values.getlist("output")))


@route(blueprint, f"PUT {_BATCH}/<int:document>", options=Correction)
def correct(job_id: str, document: int, options: Correction) -> None:
    """Give a document its type. Documents count from 0."""
    SortedBatch.of(job_id).correct(document, options.label)


@route(blueprint, f"GET {_BATCH}/<int:document>/page", options=PageOptions, suffixes=[".jpg"])
def cover(job_id: str, document: int, options: PageOptions) -> Response:
    """Draw a document's first printed page."""
    page = SortedBatch.of(job_id).render_cover(document, options.side)
    return rest.content(encode_jpeg(page.copy()), "page.jpg")


@route(blueprint, f"POST {_BATCH}/teach", answer=JobReport, options=TeachOptions, status=202)
def teach(job_id: str, options: TeachOptions) -> Response:
    """Train a model's next version, with the reviewed documents as more examples."""
    return rest.accepted(submit(api.TRAIN, *SortedBatch.of(job_id).prepare_training(options.name)))


@blueprint.get(_BATCH)
def review(job_id: str) -> str:
    found = SortedBatch.of(job_id)
    documents = found.filing.report.documents
    types = sorted({candidate.label for document in documents for candidate in document.candidates})
    return render_template("documents/review.html", job=found.job, types=types)


@blueprint.get("/documents/synthetic-example.pdf")
@needs("predict")
def example() -> Response:
    return Response(draw_stack(), mimetype="application/pdf")
