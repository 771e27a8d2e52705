"""What a person does with a finished batch: correct it, and teach a model from that."""

from dataclasses import dataclass, replace
from typing import Self

from fourlens.documents import api
from fourlens.documents.filing.names import assign_names
from fourlens.documents.filing.sorting import KEPT_WORDS, Filing
from fourlens.documents.options import SortOptions, TrainOptions
from fourlens.documents.reports import Filed, FilingReport
from fourlens.documents.scans.pages import render_upright
from fourlens.errors import Conflict, NotFound
from fourlens.io.folders import gather
from fourlens.io.names import safe_file_name
from fourlens.io.pages import open_pages
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.store import jobs
from fourlens.store.jobs import Job


@dataclass(frozen=True)
class SortedBatch:
    job: Job
    filing: Filing
    """With the corrections in place."""
    doubtful: list[int]

    @classmethod
    def of(cls, job_id: str) -> Self:
        job = jobs.find(job_id, api.SORT.name)
        report = FilingReport.model_validate_json(job.result().read_bytes())
        doubtful = report.awaiting_review()
        for number, label in jobs.corrections(job).items():
            report.documents[number].label = label
            report.documents[number].reviewed = True
        options = SortOptions.parse(job.options)
        assign_names(report.documents, options)
        sources = list(gather(job.files()["file"]))
        return cls(job, Filing(report, sources, options), doubtful)

    def with_words(self) -> Filing:
        """With what the job read, which is large, so that a download does not read it again."""
        kept = self.job.kept_for_review
        return replace(
            self.filing, words=KEPT_WORDS.validate_json(kept.read_bytes()) if kept.exists() else {}
        )

    def correct(self, number: int, label: str) -> None:
        self._document(number)
        jobs.correct(self.job, number, label, self.doubtful)

    def render_cover(self, number: int, side: int) -> Pixels:
        """A document's first printed page, upright."""
        document = self._document(number)
        with open_pages(
            self.filing.sources[document.number], self.filing.options.password
        ) as pages:
            return render_upright(pages, document.cover_page, document.rotation, side)

    def prepare_training(self, name: str) -> tuple[list[Source], TrainOptions]:
        """What to train a model's next version with: the documents that a person labelled."""
        examples = []
        for document in self.filing.report.documents:
            if document.reviewed and document.label and not document.error:
                folder = document.label.replace("/", "∕")  # a look-alike that starts no subfolder
                file = safe_file_name(document.filed_as.rpartition("/")[2])
                examples.append(Source(f"{folder}/{file}", self.filing.original(document).read()))
        if not examples:
            raise Conflict("Nothing has been reviewed yet. Give some documents a type first.")
        return examples, TrainOptions(name=name, add=True, password=self.filing.options.password)

    def _document(self, number: int) -> Filed:
        if number >= len(self.filing.report.documents):
            raise NotFound(f"The batch has no document {number}.")
        return self.filing.report.documents[number]
