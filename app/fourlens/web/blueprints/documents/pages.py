"""The page of each documents operation."""

from fourlens.documents import api
from fourlens.documents.content.everyday import EVERYDAY_TYPES
from fourlens.documents.filing.review import SortedBatch
from fourlens.documents.filing.sorting import Filing
from fourlens.documents.versions import types_of
from fourlens.store import models
from fourlens.store.jobs import Job
from fourlens.training.launcher import can_train_networks
from fourlens.web.blueprints.documents.controls import COMPARING, CONTROLS, TEACHING
from fourlens.web.blueprints.documents.previews import draw_pages, has_locked_file, job_page
from fourlens.web.blueprints.documents.wording import BRIEF_REASONS, PAGE_NOTES, REASONS
from fourlens.web.declarations import Control, Download, Example, Page
from fourlens.web.pages import pipeline_blueprint

_ZIP = Download("zip", "All (zip)", "sorted")
_TEXT = Download("text", "The words (text)", "words")


def _corrected(job: Job) -> Filing | None:
    batch = SortedBatch.of(job.id)
    return batch.filing_with_words() if batch.corrections.labels or batch.corrections.cuts else None


def _own_types() -> dict[str, list[str]]:
    """Of each model that was taught here."""
    return {name: types_of(name) for name in models.names("documents") if name != models.STARTER}


CLASSIFY = Page(
    api.CLASSIFY,
    "Classify",
    "Tell the types",
    lead="See what a PDF or a scan is, and which of its pages make each document.",
    first_fields=["model", "split"],
    controls={"file": Control("PDF, scan or photo of a page", "")},
    draw=draw_pages,
    downloads=[
        _ZIP,
        Download("pdf", "One searchable PDF", "searchable"),
        _TEXT,
        Download("csv", "Table of the pages (CSV)", "pages"),
    ],
    example=Example({"file": ["office-post.pdf"]}, "Made for this example", {"split": "auto"}),
    live=True,
)
SORT = Page(
    api.SORT,
    "Sort a batch",
    "Sort",
    lead="File a whole inbox into a folder for each type. You then review what the model is unsure of.",
    first_fields=["model", "split", "searchable", "rename"],
    controls={"file": Control("PDFs, scans and photos", "Files, folders or a zip.")},
    downloads=[_ZIP, Download("csv", "Table (CSV)", "sorted", ahead=True), _TEXT],
    review="review",
    corrected=_corrected,
)
TRAIN = Page(
    api.TRAIN,
    "Teach your types",
    "Teach",
    lead="A type needs a line that says what it is, or an example. It does best with both.",
    left_out=["name", "everyday", "describe"],
    controls=TEACHING,
    missing_methods=lambda: () if can_train_networks() else ("cnn",),
)
EVALUATE = Page(
    api.EVALUATE,
    "Judge a model",
    "Judge",
    lead="See how often a model is right, on documents that it has not learned from.",
    first_fields=["model"],
    pictures=["chart", "mistakes"],
)
COMPARE = Page(
    api.COMPARE,
    "Compare classifiers",
    "Compare",
    lead="See how eight classical classifiers do on the look of your pages. No model is saved.",
    first_fields=["method", "words"],
    controls=COMPARING,
)

blueprint = pipeline_blueprint("documents", [CLASSIFY, SORT, TRAIN, EVALUATE, COMPARE], CONTROLS)
blueprint.get("/documents/jobs/<job_id>/pages/<int:number>")(job_page)
# A job's page belongs to no pipeline's blueprint, and needs these too.
blueprint.app_context_processor(
    lambda: {"review_reasons": REASONS, "brief_reasons": BRIEF_REASONS, "page_notes": PAGE_NOTES}
)
blueprint.add_app_template_global(has_locked_file)
blueprint.context_processor(lambda: {"everyday_types": EVERYDAY_TYPES, "own_types": _own_types})
