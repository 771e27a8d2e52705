"""Looking after saved models, for the web and the CLI alike."""

from fourlens import pipelines
from fourlens.errors import Conflict, DamagedModel
from fourlens.options import Report
from fourlens.sources import Source
from fourlens.store import archives, jobs, models


class Listing(Report):
    pipeline: str
    name: str
    versions: list[int]


class Listings(Report):
    models: list[Listing]


class History(Report):
    versions: list[models.Saved]
    """Newest first. That one answers."""
    damaged: list[int]
    """Earlier versions that cannot be read."""
    personal_data: bool
    """Whether its export holds people's names and faces."""


def listings() -> Listings:
    pairs = (
        (pipeline, name) for pipeline in pipelines.PIPELINES for name in models.names(pipeline)
    )
    return Listings(
        models=[
            Listing(pipeline=p, name=n, versions=models.versions(p, n) or [1]) for p, n in pairs
        ]
    )


def history(pipeline: str, reference: str) -> History:
    model = models.find(pipeline, reference)
    numbers = [] if "@" in reference else models.versions(pipeline, model.report.name)[::-1]
    versions, damaged = [], []
    for number in numbers:
        try:
            versions.append(models.find(pipeline, f"{model.report.name}@{number}").report)
        except DamagedModel:
            damaged.append(number)
    return History(
        versions=versions or [model.report],
        damaged=damaged,
        personal_data=archives.is_personal(model),
    )


def roll_back(pipeline: str, reference: str) -> models.Model:
    """Save an earlier version again as the newest, so that nothing is lost."""
    model = models.find(pipeline, reference)
    if archives.is_personal(model) or model.report.name == models.STARTER:
        raise Conflict(f"{model.report.name} has no earlier versions to go back to.")
    return models.save(
        model.report.name, model.report, {name: model.read(name) for name in model.report.files}
    )


def delete(pipeline: str, reference: str) -> None:
    models.delete(pipeline, reference)
    name = models.plain_name(reference)
    if not models.versions(pipeline, name):
        jobs.forget(pipeline, name)


def import_model(source: Source, name: str | None) -> models.Model:
    def try_out(model: models.Model) -> None:
        if not hasattr(
            package := pipelines.package(pipelines.known(model.report.pipeline)), "try_out"
        ):
            raise LookupError("that pipeline has no models")
        package.try_out(model)

    return archives.imported(source, name, try_out)
