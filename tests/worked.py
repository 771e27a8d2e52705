"""Faces jobs that are run in the test's own process."""

from fourlens.core import registry
from fourlens.jobs import submission, worker
from fourlens.store import jobs


def queued(verb, files, outputs=(), **options):
    operation = registry.operation(f"faces/{verb}")
    return submission.submit(operation, files, operation.options.parse(options), outputs)


def done(*request, **options):
    job = queued(*request, **options)
    worker._work(job)
    jobs.move(job.id, ["queued"], "done")
    return jobs.find(job.id)


def result(job):
    kind = registry.operation(job.operation).report
    return kind.model_validate_json(submission.result_path(jobs.find(job.id)).read_bytes())
