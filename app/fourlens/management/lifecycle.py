"""Listing, rolling back, deleting, exporting and importing models."""

from pathlib import Path

from fourlens.core import registry
from fourlens.core.reports import Report, Saved
from fourlens.errors import Conflict, DamagedModel
from fourlens.io.sources import Source
from fourlens.store import archives, jobs, models, reserve
from fourlens.store.database import transaction


class Listing(Report):
    pipeline: str
    name: str
    versions: list[int]


class Listings(Report):
    models: list[Listing]


class History(Report):
    versions: list[Saved]
    """Newest first. That one answers."""
    damaged: list[int]
    """Earlier versions that cannot be read."""
    personal_data: bool
    """Whether its export holds people's names and faces."""


def listings() -> Listings:
    pairs = ((pipeline, name) for pipeline in registry.PIPELINES for name in models.names(pipeline))
    return Listings(
        models=[
            Listing(pipeline=p, name=n, versions=models.versions(p, n) or [1]) for p, n in pairs
        ]
    )


def history(pipeline: str, reference: str) -> History:
    model = models.find(pipeline, reference)
    numbers = [] if "@" in reference else models.versions(pipeline, model.name)[::-1]
    versions, damaged = [], []
    for number in numbers:
        try:
            versions.append(Saved.of(models.find(pipeline, f"{model.name}@{number}")))
        except DamagedModel:
            damaged.append(number)
    return History(
        versions=versions or [Saved.of(model)],
        damaged=damaged,
        personal_data=registry.load(pipeline).records.is_personal(model.name),
    )


def revision(pipeline: str, reference: str) -> str:
    """Changes whenever the model's answers may."""
    model = models.find(pipeline, reference)
    return f"{model.manifest.created} {registry.load(pipeline).records.revision(model.name)}"


def roll_back(pipeline: str, reference: str) -> models.Model:
    """Save an earlier version again as the newest, with its examples, so that nothing is lost."""
    records = registry.load(pipeline).records
    with models.locked():
        model = models.find(pipeline, reference)
        name = model.name
        if records.is_personal(name) or name == models.STARTER:
            raise Conflict(f"{name} has no earlier versions to go back to.")
        kept = records.read(name, model.version)
        data = model.manifest.data | {
            "rolled_back": {"from": models.versions(pipeline, name)[-1], "to": model.version}
        }
        manifest = model.manifest.model_copy(update={"data": data})
        return records.save(name, manifest, model.files(), kept)


@reserve.released()
def delete(pipeline: str, reference: str) -> None:
    """Delete one version, given `name@3`, or else all of them, with the examples that only they had."""
    records, name = registry.load(pipeline).records, models.plain_name(reference)
    with models.locked():
        version = models.own_folder(pipeline, reference)
        if "@" in reference and len(models.versions(pipeline, name)) > 1:
            models.discard_version(version)
            records.erase(name, sparing=models.versions(pipeline, name))
            return
        records.erase(name)
        models.discard(version.parent)
    for job in jobs.every(*jobs.FINISHED):
        operation = registry.operation(job.operation)
        if operation.teaches and (operation.pipeline, job.model) == (pipeline, name):
            with transaction(write=True) as db:
                jobs.drop_uploads(db, job)  # they are copies of its examples


def export(pipeline: str, reference: str, file: Path) -> bool:
    """Returns whether the file holds personal data."""
    archives.export(records := registry.load(pipeline).records, reference, file)
    return records.is_personal(models.plain_name(reference))


def import_model(source: Source, name: str | None) -> models.Model:
    def try_out(model: models.Model) -> None:
        if (check := registry.load(model.manifest.pipeline).try_out) is None:
            raise LookupError("that pipeline has no models")
        check(model)

    return archives.imported(source, name, lambda p: registry.load(p).records, try_out)
