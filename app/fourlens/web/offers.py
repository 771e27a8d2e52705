"""The downloads that a result offers, named after its input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from flask import url_for

from fourlens.store.jobs import Job
from fourlens.web.declarations import Download, Page

REPORT = Download("json", "Report (JSON)", "report")
_LONGEST_STEM = 50  # letters, of up to four bytes each, in a file name of 255 bytes
_SHORTEST_STEM = 3
_UNFIT = re.compile(r'[\x00-\x1f\x7f"*/:<>?\\|]+')  # for a file name, on some system


@dataclass(frozen=True)
class Offer:
    title: str
    name: str
    """Of the file."""
    url: str
    output: str | None = None
    """If it is given, the result's inputs are posted to `url` with it. Otherwise `url` is a link."""


def file_name(inputs: Sequence[str], noun: str, suffix: str) -> str:
    stem = common_stem(inputs)
    return f"{stem}-{noun}{suffix}" if stem else f"{noun}{suffix}"


def common_stem(inputs: Sequence[str]) -> str:
    """What the inputs' names have in common: their folder, or a scene's name before its bands."""
    paths = [PurePosixPath(name) for name in inputs]
    names = [path.parts[0] if len(paths) > 1 and path.parent.name else path.stem for path in paths]
    columns = zip(*(re.split(r"([\W_])", name) for name in names), strict=False)
    shared = "".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    stem = names[0] if names and len(shared) < _SHORTEST_STEM else shared
    return _UNFIT.sub("_", stem)[:_LONGEST_STEM].strip(" ._-")


def of_request(page: Page, inputs: Sequence[str]) -> list[Offer]:
    operation = page.operation
    url = url_for(f"{operation.pipeline}.api_{operation.verb}")
    return [
        Offer(download.title, _name(page, download, inputs), url, download.output)
        for download in (*page.downloads, REPORT)
        if not operation.teaches
    ]


def of_job(page: Page, job: Job, inputs: Sequence[str]) -> list[Offer]:
    """What it made, and what it can still make from its uploads."""
    offers = []
    for download in _downloads_of(page, job):
        title, name = download.title, _name(page, download, inputs)
        if download.output in job.outputs:
            url = url_for("job_pages.download", job_id=job.id, output=download.output)
            offers.append(Offer(title, name, url))
        elif inputs:
            offers.append(
                Offer(title, name, url_for("jobs.api_again", job_id=job.id), download.output)
            )
    return offers


def name_of_output(page: Page, job: Job, output: str, inputs: Sequence[str]) -> str:
    known = (download for download in _downloads_of(page, job) if download.output == output)
    return _name(page, next(known, Download(output, "", output)), inputs)


def _downloads_of(page: Page, job: Job) -> list[Download]:
    """A job that came over REST may have outputs that its page does not offer."""
    offered = {*page.pictures, *(download.output for download in (*page.downloads, REPORT))}
    others = [
        Download(name, page.operation.outputs[name].help.rstrip(".").replace("`", ""), name)
        for name in job.outputs
        if name not in offered
    ]
    return [*page.downloads, *others, REPORT]


def _name(page: Page, download: Download, inputs: Sequence[str]) -> str:
    return file_name(inputs, download.noun, page.operation.outputs[download.output].suffix)
