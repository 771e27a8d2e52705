"""The review of a sorted batch: its page and its routes."""

from dataclasses import replace
from typing import Self

from flask import Response, render_template, request, url_for
from pydantic import Field, model_validator

from fourlens.core.options import NewName, Options
from fourlens.core.reports import Report
from fourlens.documents import api
from fourlens.documents.filing.corrections import Span
from fourlens.documents.filing.review import SortedBatch
from fourlens.documents.reports import Filed, FilingReport
from fourlens.io.labels import Label
from fourlens.jobs import submission
from fourlens.jobs.submission import JobReport
from fourlens.web import offers, rest
from fourlens.web.blueprints.documents.pages import SORT, blueprint
from fourlens.web.blueprints.documents.previews import send_page
from fourlens.web.job_pages import input_names
from fourlens.web.offers import Offer
from fourlens.web.rest import route

_BATCH = "/documents/batches/<job_id>"
_FILE = f"{_BATCH}/files/<int:file>"
_LABEL = f"{_FILE}/labels/<int:first_page>-<int:last_page>"
_DOWNLOADS = [".zip", ".csv", ".txt"]


class FilingOptions(Options):
    searchable: bool | None = None
    """Whether the zip holds searchable PDFs. By default, as the job was asked."""


class Correction(Options):
    label: Label
    """The document's type. It may be a new one."""
    shown: int | None = Field(None, ge=0)
    """How many of its pages the person has seen, from its first. Only those teach. By default, all."""


class CutChange(Options):
    add: int | None = Field(None, ge=2)
    """Cut before this page."""
    remove: int | None = Field(None, ge=2)
    """Take away the cut before this page."""

    @model_validator(mode="after")
    def _check_change(self) -> Self:
        if self.add == self.remove:
            raise ValueError("Give `add` or `remove`, or two different pages to move a cut.")
        return self


class PageOptions(Options):
    side: int = Field(1000, ge=16, le=2000)
    """The picture's long side."""


class TeachOptions(Options):
    name: NewName
    """The model to add the reviewed documents to. It is made if need be."""


class FileDocuments(Report):
    documents: list[Filed]
    """All of that file's, as they are now."""


@route(blueprint, f"GET {_BATCH}", answer=FilingReport, options=FilingOptions, suffixes=_DOWNLOADS)
def batch(job_id: str, options: FilingOptions) -> Response:
    """Get a sort job's result with its corrections. `output` may be `json`, `csv`, `zip` or `text`."""
    found, outputs = SortedBatch.of(job_id), api.SORT.chosen(request.values.getlist("output"))
    if options.searchable is not None:
        found = replace(found, options=found.options.model_copy(update=dict(options)))
    (output, *others), inputs = outputs, input_names(found.job)
    name = None if others else offers.name_of_output(SORT, found.job, output, inputs)
    filing = found.filing_with_words() if outputs.keys() & {"zip", "text"} else found.filing()
    return rest.answer(filing, outputs, name)


@route(blueprint, f"PUT {_BATCH}/<int:document>", options=Correction)
def correct(job_id: str, document: int, options: Correction) -> None:
    """Give a document its type, by its place in the batch, from 0. A new cut shifts the later ones."""
    found = SortedBatch.of(job_id)
    found.give_label(Span.of(found.document(document)), options.label, options.shown)


@route(blueprint, f"GET {_BATCH}/<int:document>/page", options=PageOptions, suffixes=[".jpg"])
def cover(job_id: str, document: int, options: PageOptions) -> Response:
    """Draw a document's first printed page."""
    found = SortedBatch.of(job_id)
    filed = found.document(document)
    return send_page(found.render_page(filed.number, filed.cover_page, options.side))


@route(blueprint, f"GET {_FILE}/pages/<int:number>", options=PageOptions, suffixes=[".jpg"])
def page(job_id: str, file: int, number: int, options: PageOptions) -> Response:
    """Draw a page, upright. Files count from 0, and pages from 1."""
    return send_page(SortedBatch.of(job_id).render_page(file, number, options.side))


@route(blueprint, f"PUT {_LABEL}", answer=FileDocuments, options=Correction)
def give_label(job_id: str, options: Correction, **span: int) -> FileDocuments:
    """Give its type to the document of exactly these pages. An unreadable file's are `0-0`."""
    found = SortedBatch.of(job_id)
    found.give_label(Span(**span), options.label, options.shown)
    return FileDocuments(documents=found.documents_of(span["file"]))


@route(blueprint, f"DELETE {_LABEL}", answer=FileDocuments)
def clear_label(job_id: str, **span: int) -> FileDocuments:
    """Take back the type that a person gave, so that the model's answer stands again."""
    found = SortedBatch.of(job_id)
    found.clear_label(Span(**span))
    return FileDocuments(documents=found.documents_of(span["file"]))


@route(blueprint, f"POST {_FILE}/cuts", answer=FileDocuments, options=CutChange)
def change_cuts(job_id: str, file: int, options: CutChange) -> FileDocuments:
    """Add a cut, remove one, or both to move it. The documents that this changes wait for a type."""
    found = SortedBatch.of(job_id)
    found.change_cuts(file, options.add, options.remove)
    return FileDocuments(documents=found.documents_of(file))


@route(blueprint, f"POST {_BATCH}/teach", answer=JobReport, options=TeachOptions, status=202)
def teach(job_id: str, options: TeachOptions) -> Response:
    """Train a model's next version, with the reviewed documents as more examples."""
    examples, chosen = SortedBatch.of(job_id).prepare_training(options.name)
    return rest.accepted(submission.submit(api.TRAIN, examples, chosen))


@blueprint.get(_BATCH)
def review(job_id: str) -> str:
    found = SortedBatch.of(job_id)
    inputs = input_names(found.job)
    return render_template(
        "documents/review.html",
        job=submission.report(found.job),
        inputs=inputs,
        notes=found.original.notes,
        types=found.model_types(),
        offers=_offer_downloads(found, inputs),
    )


def _offer_downloads(found: SortedBatch, inputs: list[str]) -> list[Offer]:
    def offer(output: str, title: str, searchable: str | None = None) -> Offer:
        # What the job made ahead is sent as it is, for as long as nothing is corrected.
        is_made = output in found.job.outputs and not searchable
        view = "job_pages.download" if is_made else ".api_batch"
        url = url_for(view, job_id=found.job.id, output=output, searchable=searchable)
        return Offer(title, offers.name_of_output(SORT, found.job, output, inputs), url)

    main, *others = (offer(one.output, one.title) for one in (*SORT.downloads, offers.REPORT))
    if not found.options.searchable:
        others.insert(0, offer("zip", "All, as searchable PDFs (zip)", searchable="true"))
    return [main, *others]
